package routine

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// fieldName is a name, with its place in the type of row in which it was last found.
type fieldName struct {
	name   string
	within *types.Type
	index  int
	field  *types.Field
}

// findField looks for the target's field among those that its variable has now.
func (f *frame) findField(to target) error {
	n, t, variable := to.field, f.values[to.slot].Type, f.variables[to.slot].name
	if n.within == t {
		return nil
	}
	fields := t.Underlying().Fields
	i := slices.IndexFunc(fields, func(field types.Field) bool { return field.Name == n.name })
	switch {
	case fields == nil && t.Is(types.Record):
		return notAssignedYet(variable)
	case i < 0:
		return pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, variable, n.name)
	}
	n.within, n.index, n.field = t, i, &fields[i]
	return nil
}

// isIn reports whether the name has been found in the type of a variable that holds a plain row.
func (n *fieldName) isIn(variable *types.Column) bool {
	return n.within == variable.Type && variable.Type.Base == nil && !variable.IsNull(0)
}

func notAssignedYet(variable string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, variable).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

func (f *frame) assignField(t target, value *types.Column) (err error) {
	if err := f.findField(t); err != nil {
		return err
	}
	if !fits(value, t.field.field) {
		if value, err = f.convert(value, *t.field.field); err != nil {
			return err
		}
	}
	return f.setField(t, value)
}

// setField is assignField for a value that has been converted. That may have called this routine, and
// found the name in another type.
func (f *frame) setField(t target, value *types.Column) error {
	if err := f.findField(t); err != nil {
		return err
	}
	current, i := f.values[t.slot], t.field.index
	if current.Type.Base != nil {
		return f.assignDomainField(t.slot, i, value)
	}
	row := &types.Values[types.Row](current)[0]
	if current.IsNull(0) {
		overwrite(current, f.nullRow(current.Type))
	}
	return f.sole[t.slot].SetField(row, i, value)
}

// assignDomainField changes a copy of the row, which the variable's domain may refuse.
func (f *frame) assignDomainField(slot, field int, value *types.Column) error {
	current := f.values[slot]
	row := nullFields(current.Type.Underlying())
	if !current.IsNull(0) {
		old := types.Values[types.Row](current)[0]
		row.Columns, row.Index = old.Columns, old.Index
	}
	if err := new(eval.Sole).SetField(&row, field, value); err != nil {
		return err
	}
	return f.assign(target{slot: slot}, rowValue(row))
}
