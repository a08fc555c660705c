package eval

import "github.com/pgflat/pgflat/internal/types"

// invariant is a subtree that has one value for all rows.
type invariant struct {
	compute  Step // nil for a constant or variable
	watch    Watch
	variable *Variable // set if the subtree is just that

	value *types.Column
	err   error
	// generation counts the values computed, so that what is derived from one can be kept.
	generation int
	repeated   *types.Column
}

func newInvariant(t *types.Type, v *invariant) *Expr {
	return &Expr{Type: t, step: v.repeat, firstInput: noInput, invariant: v, first: v.value}
}

func constant(t *types.Type, value *types.Column) *Expr {
	return newInvariant(t, &invariant{value: value})
}

// Outer returns the outer variable that e merely reads, or nil.
func (e *Expr) Outer() *Variable {
	if e.invariant == nil {
		return nil
	}
	return e.invariant.variable
}

// get returns a column with the value in row 0.
func (v *invariant) get() (*types.Column, error) {
	if v.watch.Stale() {
		if v.compute != nil {
			v.value, v.err = v.compute(nil, types.FirstRows(1))
		}
		if v.repeated != nil {
			v.repeated.Reset(0)
		}
		v.generation++
		v.watch.Refresh()
	}
	return v.value, v.err
}

func (v *invariant) repeat(_ []*types.Column, rows types.Selection) (*types.Column, error) {
	value, err := v.get()
	n := rows.Extent()
	if err != nil || n == 1 {
		return value, err
	}
	if v.repeated == nil {
		v.repeated = value.Type.NewColumn(n)
	}
	if v.repeated.Len() < n {
		v.repeated.Fill(n, value, 0)
	}
	return v.repeated, nil
}
