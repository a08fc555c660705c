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
	// elements is the column of an array to which nothing refers but the variable. If it continues another,
	// whose memory it shares, it may only be appended to.
	elements  *types.Column
	continues bool
	// fields is the same for a row. Only its columns in written are the row's alone, and cannot deepen it.
	fields  []*types.Column
	written uint64
	// chain is the operation that they all use, as one that chains adds to its own last result.
	chain operation
}

// Release must be called before anything else may come to refer to the array or row.
func (s *Sole) Release() {
	if s.Held() {
		s.elements, s.fields = nil, nil
	}
}

// Held reports whether s names an array or a row.
func (s *Sole) Held() bool { return s.elements != nil || s.fields != nil }

// Field returns the column of a field of the variable's row if that may be overwritten, or else nil.
func (s *Sole) Field(row *types.Row, field int) *types.Column {
	if s.holds(row) && s.written>>uint(field)&1 != 0 {
		return s.fields[field]
	}
	return nil
}

func (s *Sole) holds(row *types.Row) bool {
	return len(s.fields) > 0 && len(row.Columns) > 0 && &s.fields[0] == &row.Columns[0]
}

// SetField sets a field of the variable's row to the one row of value.
func (s *Sole) SetField(row *types.Row, field int, value *types.Column) error {
	if own := s.Field(row, field); own != nil && own.Type == value.Type {
		own.Set(0, value, 0)
		return nil
	}
	isHeld := s.holds(row)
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
	if err := changed.Measure(); err != nil {
		return err
	}
	if *row, s.fields = changed, changed.Columns; !nests(value.Type) {
		s.written |= 1 << field
	}
	return nil
}

func isBuiltin(e *expr.Expr, names ...string) bool {
	return e.Kind == expr.Call && e.Func.OID == 0 && slices.Contains(names, e.Func.Name)
}

// isUpdateOf reports whether e is the variable v with something changed or added.
func isUpdateOf(e, v *expr.Expr) bool {
	if e.Kind == expr.Call && builtin.Of(e.Func).Chains {
		return slices.Contains(chained(e).Args, v)
	}
	return (e.Kind == expr.SetElement || isBuiltin(e, "array_append", "array_cat")) && e.Args[0] == v && e.Type.Is(v.Type)
}

// update makes the instruction of such an update spare the copy where it can.
func (s *Sole) update(e *expr.Expr, in *instruction) {
	switch {
	case e.Kind == expr.SetElement:
		s.changeArray(in, s.setInPlace)
	case isBuiltin(e, "array_append"):
		s.changeArray(in, appendInPlace)
	case isBuiltin(e, "array_cat"):
		s.changeArray(in, concatenateInPlace)
	default:
		if s.chain.kernel == nil {
			s.chain = in.operation
		}
		if in.kernel = s.chain.kernel; in.direct != nil {
			in.direct = s.chain.newDirect(in.args, in.out)
		}
	}
}

// An arrayChange updates an array whose column and shape nobody shares, if it can do so within that.
type arrayChange func(array types.Array, args []*types.Column) (changed types.Array, done bool, err error)

func columnOf(array types.Array) *types.Column {
	c, _, _ := array.Span()
	return c
}

//go:noinline
func (s *Sole) changeArray(in *instruction, inPlace arrayChange) {
	copying, array, after := in.kernel, &types.Values[types.Array](in.args[0])[0], &types.Values[types.Array](in.out)[0]
	in.kernel = func(args []*types.Column, row types.Selection, out *types.Column) error {
		if columnOf(*array) == s.elements && s.elements != nil && !args[0].IsNull(0) {
			if changed, done, err := inPlace(*array, args); done {
				*after = changed
				return err
			}
		}
		before := columnOf(arrayAt(args[0], 0))
		wasExtensible := before.Extensible()
		if err := copying(args, row, out); err != nil || out.IsNull(0) {
			return err
		}
		elements := columnOf(*after)
		isNew := elements != before
		if args[1].Type.Is(out.Type) { // the result of array_cat may be its second operand, or lie around that
			isNew = isNew && elements.Extensible() && elements != columnOf(arrayAt(args[1], 0))
		}
		if s.Release(); isNew {
			s.elements, s.continues = elements, before.Extensible() != wasExtensible
			*after = after.Shaped(after.Dims()...)
		}
		return nil
	}
}

func (s *Sole) setInPlace(array types.Array, args []*types.Column) (changed types.Array, done bool, err error) {
	if types.AnyNull(args[2:], 0) {
		return array, false, nil
	}
	list := types.Values[int32](args[2])[:1]
	if len(args) > 3 {
		list = new(subscripts).read(args[2:], 0)
	}
	if at, found := array.Find(list); found && !s.continues {
		columnOf(array).Set(at, args[1], 0)
		return array, true, nil
	}
	if done = follows(array, list); done {
		changed, err = lengthened(array, gapBefore(array, list[0]), args[1], 0, 1)
	}
	return changed, done, err
}

func appendInPlace(array types.Array, args []*types.Column) (changed types.Array, done bool, err error) {
	if done = array.Rank() == 1; done {
		changed, err = lengthened(array, 0, args[1], 0, 1)
	}
	return changed, done, err
}

func concatenateInPlace(array types.Array, args []*types.Column) (changed types.Array, done bool, err error) {
	added := arrayAt(args[1], 0)
	if done = array.Rank() == 1 && added.Rank() == 1; done {
		values, lo, hi := added.Span()
		changed, err = lengthened(array, 0, values, lo, hi)
	}
	return changed, done, err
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
