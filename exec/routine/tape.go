package routine

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
)

// tape is an expression as one frame evaluates it.
type tape struct {
	*eval.Tape     // nil if the expression needs a plan
	epoch      int // at which that was last found to be so
	layout     int // the frame's, when the tape was last found to read its variables
}

func (t *tape) suits(f *frame) bool {
	return t.epoch == f.epoch && t.layout == f.layout && t.Tape != nil
}

// tape brings the frame's tape of an expression up to date.
func (q *query) tape(f *frame) (*tape, error) {
	t, epoch := &f.tapes[q.number], f.now()
	if t.suits(f) || t.Tape != nil && t.epoch == epoch && t.Reads(f.values) {
		t.layout = f.layout
		return t, nil
	}
	formula, err := q.prepare(f).Formula(&f.resolver, f.values)
	switch {
	case err != nil || formula == nil:
		*t = tape{}
		return t, err
	case t.Tape == nil || !t.Serves(formula, f.values):
		t.Tape = formula.Record(eval.Variables{Columns: f.values, Soles: f.sole, Statements: f.host.Statements}, q.target(f))
	}
	t.epoch, t.layout = epoch, f.layout
	return t, nil
}

// target returns the variable that the expression may update in place, or -1. It is one to which the
// assignment cannot fail afterwards.
func (q *query) target(f *frame) int {
	if q.updates == nil {
		return -1
	}
	declared, isPart := f.types[*q.updates], q.node.GetResTarget() != nil
	if declared.Type.Base != nil || declared.Typmod != types.NoTypmod && !isPart {
		return -1
	}
	return *q.updates
}

func (t *tape) run(f *frame) (*types.Column, error) {
	err := t.Run()
	if t.Acts {
		f.afterCall(t.Result, err)
	}
	return t.Result, err
}

func (f *frame) afterCall(result *types.Column, err error) {
	if f.unsettle(); err == nil && f.host.OutlivesTransaction() {
		result.Own(0) // any other value comes from variables, which own theirs
	}
}

// conversion is a change of type as one frame makes it.
type conversion struct {
	tape
	input  []*types.Column
	to     *types.Type
	typmod types.Typmod
}

// cast converts a value as on assignment. The result lasts until the next such conversion.
func (f *frame) cast(value *types.Column, to types.Field) (*types.Column, error) {
	if needsNoCast(value.Type, to) {
		return value, nil
	}
	c := f.conversion(value.Type, to)
	if c.epoch != f.now() {
		formula, err := f.host.Conversion(value.Type, to)
		if err != nil {
			return nil, err
		}
		if c.Tape == nil || !c.Serves(formula, c.input) {
			c.Tape = formula.Record(eval.Variables{Columns: c.input}, -1)
		}
		c.epoch = f.epoch
	}
	c.input[0].Set(0, value, 0)
	return c.run(f)
}

func needsNoCast(from *types.Type, to types.Field) bool {
	return from.OID == to.Type.OID && to.Typmod == types.NoTypmod && to.Type.Base == nil
}

func (f *frame) conversion(from *types.Type, to types.Field) *conversion {
	for _, c := range f.conversions {
		if c.input[0].Type == from && c.to == to.Type && c.typmod == to.Typmod {
			return c
		}
	}
	const most = 64 // types come and go
	c := &conversion{input: []*types.Column{from.Null()}, to: to.Type, typmod: to.Typmod}
	f.conversions = append(f.conversions[:len(f.conversions)%most], c)
	return c
}

// castAll is cast for every row of a column.
func (f *frame) castAll(values *types.Column, to types.Field) (*types.Column, error) {
	if needsNoCast(values.Type, to) {
		return values, nil
	}
	defer f.unsettle()
	formula, err := f.host.Conversion(values.Type, to)
	converted := to.Type.NewColumn(values.Len())
	for lo := 0; err == nil && lo < values.Len(); lo += types.BatchSize {
		hi := min(lo+types.BatchSize, values.Len())
		err = formula.Apply([]*types.Column{values.Slice(lo, hi)}, types.FirstRows(hi-lo), func(result *types.Column) {
			converted.AppendRange(result, 0, hi-lo)
		})
	}
	return converted, err
}
