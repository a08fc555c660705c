package routine

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
)

// tape is an expression as one frame evaluates it.
type tape struct {
	*eval.Tape     // nil if the expression needs a plan
	epoch      int // at which that was last found to be so
	layout     int // the frame's, when the tape was last found to read its variables
	// conversion, if set, reads the result.
	conversion *conversion
	// move is the last assignment of the value, from one column to another.
	move     func() error
	from, to *types.Column
}

func (t *tape) suits(f *frame) bool {
	return t.epoch == f.epoch && t.layout == f.layout && t.Tape != nil
}

func (t *tape) mover(from, to *types.Column) func() error {
	if t.from != from || t.to != to {
		t.from, t.to, t.move = from, to, to.Mover(from)
	}
	return t.move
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
	result *types.Type
	typmod types.Typmod
	isDone bool // its result stands for the epoch, as its input is a constant
}

func newConversion(input *types.Column, to *types.Field) *conversion {
	return &conversion{input: []*types.Column{input}, result: to.Type, typmod: to.Typmod}
}

func (c *conversion) leadsTo(to *types.Field) bool {
	return c.result == to.Type && c.typmod == to.Typmod
}

// apply converts the input. The result lasts until the next time.
func (c *conversion) apply(f *frame) (*types.Column, error) {
	if c.epoch != f.now() {
		formula, err := f.host.Conversion(c.input[0].Type, types.Field{Type: c.result, Typmod: c.typmod})
		if err != nil {
			return nil, err
		}
		if c.Tape == nil || !c.Serves(formula, c.input) {
			c.Tape = formula.Record(eval.Variables{Columns: c.input}, -1)
		}
		c.epoch, c.isDone = f.epoch, false
	}
	if c.isDone {
		return c.Result, nil
	}
	return c.run(f)
}

// cast is frame.cast for the result of the tape, which is no row.
func (t *tape) cast(f *frame, to *types.Field) (*types.Column, error) {
	if needsNoCast(t.Result.Type, *to) {
		return t.Result, nil
	}
	c := t.conversion
	if c == nil || c.input[0] != t.Result || !c.leadsTo(to) {
		c = newConversion(t.Result, to)
		t.conversion = c
	}
	value, err := c.apply(f)
	c.isDone = c.isDone || t.IsConstant && err == nil && !c.Acts && (!f.host.OutlivesTransaction() || !mayNameTime(t.Result))
	return value, err
}

// mayNameTime reports whether a constant may convert to something else after a COMMIT, as the text 'now' does.
func mayNameTime(constant *types.Column) bool {
	switch {
	case constant.IsNull(0) || constant.Type.Category == types.NumericCategory:
		return false
	case constant.Type.Is(types.Text):
		return strings.ContainsFunc(types.Values[string](constant)[0], unicode.IsLetter)
	}
	return true
}

// cast converts a value as on assignment. The result lasts until the next such conversion.
func (f *frame) cast(value *types.Column, to types.Field) (*types.Column, error) {
	if needsNoCast(value.Type, to) {
		return value, nil
	}
	return f.castRow(value, 0, &to)
}

// castRow is cast for one row of a column that needs it.
func (f *frame) castRow(values *types.Column, row int, to *types.Field) (*types.Column, error) {
	i := slices.IndexFunc(f.conversions, func(c *conversion) bool { return c.input[0].Type == values.Type && c.leadsTo(to) })
	if i < 0 {
		const most = 64 // types come and go
		i = len(f.conversions) % most
		f.conversions = append(f.conversions[:i], newConversion(values.Type.Null(), to))
	}
	c := f.conversions[i]
	c.input[0].ClearNulls()
	c.input[0].Set(0, values, row)
	return c.apply(f)
}

func needsNoCast(from *types.Type, to types.Field) bool {
	return from.OID == to.Type.OID && to.Typmod == types.NoTypmod && to.Type.Base == nil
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
