package eval

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Sole names the elements of an array to which nothing refers but one variable, so that an
// assignment to one of them may overwrite it. Only Formula.Update, having made a copy, sets it.
type Sole struct{ elements *types.Column }

// Release must be called before anything else may come to refer to the array.
func (s *Sole) Release() { s.elements = nil }

// Held reports whether s names any elements.
func (s *Sole) Held() bool { return s.elements != nil }

// Update is Apply for one row. Unless sole is nil, the result is to replace the variable that it belongs to.
func (f *Formula) Update(params []*types.Column, sole *Sole, use func(*types.Column)) error {
	return f.apply(params, types.FirstRows(1), sole, use)
}

// Shares reports whether the result, or the state of a function, may come to refer to the array in a parameter.
func (f *Formula) Shares(param int) bool {
	k := slices.Index(f.params, param)
	return k >= 0 && f.shared[k]
}

// noteShared marks the parameters that e does more with than read an element or a bound.
func (f *Formula) noteShared(e *expr.Expr) {
	if k := Position(f.layout, e); k >= 0 {
		f.shared[k] = true
	}
	inspects := e.Kind == expr.Element || e.Kind == expr.SetElement && e == f.Expr ||
		e.Kind == expr.Call && e.Func.OID == 0 && slices.Contains(measuresOfShape, e.Func.Name)
	for i, arg := range e.Args {
		if i > 0 || !inspects || arg.Kind != expr.Var {
			f.noteShared(arg)
		}
	}
}

var measuresOfShape = []string{"array_length", "array_lower", "array_upper", "array_ndims", "cardinality"}
