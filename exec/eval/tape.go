package eval

import (
	"errors"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Tape is an expression compiled for one row of parameters that stay in their columns. Every operand and
// result then has a fixed place, and evaluation is a list of calls of kernels. It is not re-entrant.
type Tape struct {
	// Result has the value in its only row after Run. It may be a parameter.
	Result *types.Column
	// Acts is set if the formula calls a function that may change the session.
	Acts bool
	// IsConstant is set if Result never changes.
	IsConstant bool

	code    code
	formula *Formula // nil in a plan
	scope   Scope
	inputs  []input
}

// input is a parameter as it was last seen.
type input struct {
	param  int
	column *types.Column
	t      *types.Type
}

type code []instruction

type instruction struct {
	// direct, if set, stands for the kernel while none of args has NULL flags. The first and last are at hand.
	direct           func() error
	first, last, out *types.Column
	between, args    []*types.Column
	operation
}

func (c code) run() error {
	for i := range c {
		in := &c[i]
		var err error
		if in.out.ClearNulls(); in.direct != nil && len(in.first.Nulls())|len(in.last.Nulls()) == 0 && !types.AnyNull(in.between, 0) {
			err = in.direct()
		} else {
			err = in.apply()
		}
		if err != nil {
			if !errors.Is(err, functions.ErrNull) {
				return err
			}
			in.out.SetNull(0)
		}
	}
	return nil
}

func (in *instruction) apply() error {
	if in.strict && types.AnyNull(in.args, 0) {
		in.out.SetNull(0)
		return nil
	}
	return in.kernel(in.args, types.FirstRows(1), in.out)
}

// do appends an instruction that has no arguments, and returns its out.
func (c *code) do(out *types.Column, work func() error) *types.Column {
	*c = append(*c, instruction{direct: work, first: out, last: out, out: out})
	return out
}

// Variables is the parameters of a tape.
type Variables struct {
	Columns []*types.Column
	// Soles has an entry for each, unless none is ever updated. Statements then counts those of the
	// session that could store a value.
	Soles      []Sole
	Statements func() int
}

// Record returns a tape that reads v. Unless target is negative, the result is to replace that
// variable, which Run may therefore overwrite.
func (f *Formula) Record(v Variables, target int) *Tape {
	t := &Tape{Acts: f.CallsUserCode, formula: f, scope: Scope{Env: f.env}}
	r := recorder{Variables: v, tape: t, scope: &t.scope, layout: slices.Clip(f.layout), constants: map[*types.Column]bool{}}
	var updated *expr.Expr
	for k, i := range f.params {
		t.inputs, r.columns = append(t.inputs, input{i, v.Columns[i], v.Columns[i].Type}), append(r.columns, v.Columns[i])
		if i == target {
			updated = f.layout[k]
		}
	}
	for _, i := range f.sharedParams(f.Expr, updated) {
		if v.Soles != nil {
			t.code.do(types.Void.Null(), func() error { v.Soles[i].Release(); return nil })
		}
	}
	t.Result = r.record(&t.code, f.Expr)
	if updated != nil && isUpdateOf(f.Expr, updated) {
		last := &t.code[len(t.code)-1]
		v.Soles[target].update(f.Expr, last)
	}
	t.IsConstant = r.constants[t.Result]
	return t
}

// Record is Compile for one row of input, which stays in columns.
func (s *Scope) Record(e *expr.Expr, layout []*expr.Expr, columns []*types.Column) *Tape {
	t := new(Tape)
	t.Result = recorder{tape: t, scope: s, layout: layout, columns: columns, constants: map[*types.Column]bool{}}.record(&t.code, e)
	return t
}

// Reads reports whether the parameters are still in the same columns, and of the same types.
func (t *Tape) Reads(params []*types.Column) bool {
	for _, in := range t.inputs {
		if params[in.param] != in.column || in.column.Type != in.t {
			return false
		}
	}
	return true
}

// Serves reports whether the tape is as good as one that f would record now, and then accepts the
// parameters' types. Ask it after any change of settings.
func (t *Tape) Serves(f *Formula, params []*types.Column) bool {
	if t.formula != f || t.scope.Outdated() {
		return false
	}
	for k, in := range t.inputs {
		t.inputs[k].t = in.column.Type
	}
	return t.Reads(params)
}

// Run evaluates the expression.
func (t *Tape) Run() error {
	return t.code.run()
}
