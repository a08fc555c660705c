package eval

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Sole is what lets the assignments to one variable change its value without copying it.
type Sole struct {
	// elements is those of an array to which nothing refers but the variable. Only a copy becomes that.
	elements *types.Column
	// fields is the same for a row. Of its columns only those in written are the row's alone.
	fields  []*types.Column
	written uint64
	// chain is the kernel that they all use, as one that chains appends to its own last result.
	chain functions.Kernel
}

// Release must be called before anything else may come to refer to the array or row.
func (s *Sole) Release() {
	if s.Held() {
		s.elements, s.fields = nil, nil
	}
}

// Held reports whether s names an array or a row.
func (s *Sole) Held() bool { return s.elements != nil || s.fields != nil }

// SetField sets a field of the variable's row to the one row of value.
func (s *Sole) SetField(row *types.Row, field int, value *types.Column) error {
	isHeld, bit := s.fields != nil && &s.fields[0] == &row.Columns[0], uint64(1)<<field
	if isHeld && s.written&bit != 0 && s.fields[field].Type == value.Type && !nests(value.Type) {
		s.fields[field].Set(0, value, 0)
		return nil
	}
	if !isHeld {
		s.written = 0
	}
	changed := types.Row{Type: row.Type, Columns: row.Columns}
	if !isHeld || nests(value.Type) { // which may be too deep
		changed.Columns = slices.Clone(row.Columns)
	}
	for i := 0; !isHeld && i < len(changed.Columns); i++ {
		if c := changed.Columns[i]; i != field && c.Len() > 1 {
			changed.Columns[i] = c.Slice(row.Index, row.Index+1)
		}
	}
	changed.Columns[field] = value.Clone(0, 1)
	err := changed.Measure()
	if err == nil {
		*row, s.fields, s.written = changed, changed.Columns, s.written|bit
	}
	return err
}

func isBuiltin(e *expr.Expr, names ...string) bool {
	return e.Kind == expr.Call && e.Func.OID == 0 && slices.Contains(names, e.Func.Name)
}

// isUpdateOf reports whether e is the variable v with something changed or added.
func isUpdateOf(e, v *expr.Expr) bool {
	if e.Kind == expr.Call && builtin.Of(e.Func).Chains {
		return chained(e).Args[0] == v
	}
	return (e.Kind == expr.SetElement || isBuiltin(e, "array_append", "array_cat")) && e.Args[0] == v && e.Type.Is(v.Type)
}

// updating returns the kernel for one row of such an update, given that which copies.
func (s *Sole) updating(e *expr.Expr, kernel functions.Kernel) functions.Kernel {
	inPlace := appendInPlace
	switch {
	case e.Kind == expr.SetElement:
		inPlace = setInPlace
	case isBuiltin(e, "array_cat"):
		inPlace = concatenateInPlace
	case !isBuiltin(e, "array_append"):
		if s.chain == nil {
			s.chain = kernel
		}
		return s.chain
	}
	return func(args []*types.Column, row types.Selection, out *types.Column) error {
		before, after := arrayAt(args[0], 0), &types.Values[types.Array](out)[0]
		if before.Elements == s.elements {
			if done, err := inPlace(before, args); done {
				*after = before
				return err
			}
		}
		wasExtensible := before.Elements.Extensible()
		if err := kernel(args, row, out); err != nil || out.IsNull(0) {
			return err
		}
		continues := wasExtensible && !before.Elements.Extensible()
		isOperand := after.Elements == before.Elements || isBuiltin(e, "array_cat") && after.Elements == arrayAt(args[1], 0).Elements
		if s.Release(); !continues && !isOperand {
			s.elements, after.Dims = after.Elements, slices.Clone(after.Dims)
		}
		return nil
	}
}

func setInPlace(array types.Array, args []*types.Column) (done bool, err error) {
	if types.AnyNull(args[2:], 0) {
		return false, nil
	}
	var buffer subscripts
	list := buffer.read(args[2:], 0)
	if at, found := array.Find(list); found {
		array.Elements.Set(at, args[1], 0)
		return true, nil
	}
	if !follows(array.Dims, list) {
		return false, nil
	}
	return true, lengthen(array, gapBefore(array, list[0]), args[1], 0, 1)
}

func appendInPlace(array types.Array, args []*types.Column) (done bool, err error) {
	if len(array.Dims) != 1 {
		return false, nil
	}
	return true, lengthen(array, 0, args[1], 0, 1)
}

func concatenateInPlace(array types.Array, args []*types.Column) (done bool, err error) {
	added := arrayAt(args[1], 0)
	if len(array.Dims) != 1 || len(added.Dims) != 1 {
		return false, nil
	}
	return true, lengthen(array, 0, added.Elements, 0, added.Elements.Len())
}

// Inspected returns the argument to which the result of e cannot refer, as it reads only an element, a
// bound or a field of that, or -1.
func Inspected(e *expr.Expr) int {
	switch {
	case e.Kind == expr.Element || e.Kind == expr.Field || isBuiltin(e, measuresOfShape...):
		return 0
	case e.Kind == expr.AnyOf || e.Kind == expr.AllOf:
		return 1
	}
	return -1
}

// borrows reports whether e calls a user's function that can keep an argument only by running a statement.
func borrows(e *expr.Expr) bool { return e.Kind == expr.Call && e.Func.OID != 0 && !nests(e.Type) }

// lending returns the kernel of such a call, which releases s if that has happened.
func (s *Sole) lending(kernel functions.Kernel, statements func() int) functions.Kernel {
	return func(args []*types.Column, row types.Selection, out *types.Column) error {
		before := statements()
		err := kernel(args, row, out)
		if statements() != before {
			s.Release()
		}
		return err
	}
}

// sharedParams lists the arrays and rows that e does more with than inspect them, lend them, or update
// the variable updated, which may be nil.
func (f *Formula) sharedParams(e, updated *expr.Expr) (params []int) {
	if e.Kind == expr.Var || e.Kind == expr.MapArray {
		e.FreeVars(func(v *expr.Expr) {
			if k := Position(f.layout, v); k >= 0 && nests(v.Type) {
				params = append(params, f.params[k])
			}
		})
		return params
	}
	spared := Inspected(e)
	if updated != nil && isUpdateOf(e, updated) {
		spared = 0
	}
	for i, arg := range e.Args {
		if arg.Kind != expr.Var || i != spared && !borrows(e) {
			params = append(params, f.sharedParams(arg, nil)...)
		}
	}
	return params
}

var measuresOfShape = []string{"array_length", "array_lower", "array_upper", "array_ndims", "cardinality"}
