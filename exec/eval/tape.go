package eval

import (
	"errors"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Tape is a formula compiled for one row of parameters that stay in their columns. Every operand and
// result then has a fixed place, and evaluation is a list of calls of kernels. It is not re-entrant.
type Tape struct {
	// Result has the value in its only row after Run. It may be a parameter.
	Result *types.Column
	// Acts is set if the formula calls a function that may change the session.
	Acts bool

	code    code
	formula *Formula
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
	operation
	args []*types.Column
	out  *types.Column
	// direct, if set, stands for the kernel while the first and last of args have no NULL flags.
	direct      func() error
	first, last *types.Column
}

func (c code) run() (err error) {
	for i := range c {
		in := &c[i]
		switch in.out.ClearNulls(); {
		case in.direct != nil && len(in.first.Nulls())|len(in.last.Nulls()) == 0:
			err = in.direct()
		case in.strict && types.AnyNull(in.args, 0):
			in.out.SetNull(0)
		default:
			err = in.kernel(in.args, types.FirstRows(1), in.out)
		}
		if err != nil {
			if !errors.Is(err, functions.ErrNull) {
				return err
			}
			in.out.SetNull(0)
			err = nil
		}
	}
	return nil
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
			t.code = append(t.code, release(&v.Soles[i]))
		}
	}
	t.Result = r.record(&t.code, f.Expr)
	if updated != nil && isUpdateOf(f.Expr, updated) {
		last := &t.code[len(t.code)-1]
		last.kernel = v.Soles[target].updating(f.Expr, last.kernel)
	}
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

// Run evaluates the formula.
func (t *Tape) Run() error {
	return t.code.run()
}

// recorder turns expressions into code.
type recorder struct {
	Variables
	tape      *Tape
	scope     *Scope
	layout    []*expr.Expr
	columns   []*types.Column // by layout
	constants map[*types.Column]bool
}

// record appends the instructions for e to c, and returns the column in which they leave its value.
func (r recorder) record(c *code, e *expr.Expr) *types.Column {
	switch e.Kind {
	case expr.Const:
		value := e.Value.As(e.Type)
		r.constants[value] = true
		return value
	case expr.Var:
		return r.columns[Position(r.layout, e)]
	case expr.Let:
		r.columns = append([]*types.Column{r.record(c, e.Args[0])}, r.columns...)
		r.layout = append([]*expr.Expr{{Kind: expr.Var, ID: e.ID}}, r.layout...)
		return r.record(c, e.Args[1])
	case expr.And, expr.Or, expr.Case, expr.Coalesce, expr.Require:
		args := make([]*Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = r.branch(arg)
		}
		return c.take(e.Type, r.scope.step(e, args))
	case expr.MapArray:
		compiled := r.scope.Compile(e, r.layout)
		return c.take(e.Type, func(_ []*types.Column, row types.Selection) (*types.Column, error) {
			r.scope.Restart(nil)
			return compiled.step(r.columns, row)
		})
	case expr.Call:
		e = chained(e)
	}
	return r.apply(c, e)
}

// apply is record for a node that evaluates all of its arguments. It folds constants.
func (r recorder) apply(c *code, e *expr.Expr) *types.Column {
	in := instruction{operation: lenient(copyValue), out: e.Type.Null()}
	args := make([]*Expr, len(e.Args))
	folds := e.Kind != expr.ViaText && (e.Func == nil || e.Func.OID == 0 && e.Func.Volatility == expr.Immutable)
	for i, arg := range e.Args {
		if in.args = append(in.args, r.record(c, arg)); r.constants[in.args[i]] {
			args[i] = constant(arg.Type, in.args[i])
		} else {
			args[i], folds = &Expr{Type: arg.Type}, false
		}
	}
	if e.Kind != expr.Relabel {
		in.operation = r.scope.operation(e, args)
	}
	if e.Kind == expr.Call {
		r.fitCall(&in, e)
	}
	if r.constants[in.out] = folds && (code{in}).run() == nil; !r.constants[in.out] { // an error waits for its turn
		*c = append(*c, in)
	}
	return in.out
}

// fitCall completes the instruction of a call.
func (r recorder) fitCall(in *instruction, e *expr.Expr) {
	isUnpaced := !e.Type.Varies() && !slices.ContainsFunc(Types(e.Args), (*types.Type).Varies)
	if newDirect := builtin.Of(e.Func).NewDirect; newDirect != nil && isUnpaced && !e.Spread {
		in.direct, in.first, in.last = newDirect(in.args, in.out), in.args[0], in.args[len(in.args)-1]
	}
	// A built-in that changes the session is told how by a text: a setting's name, or a query.
	if e.Func.Volatility == expr.Volatile && slices.ContainsFunc(Types(e.Args), (*types.Type).Varies) {
		r.tape.Acts = true
	}
	for _, arg := range in.args {
		if i := slices.Index(r.Columns, arg); borrows(e) && nests(arg.Type) && i >= 0 && r.Soles != nil {
			in.kernel = r.Soles[i].lending(in.kernel, r.Statements)
		}
	}
}

// branch returns e with code of its own, for a step that decides whether to run that.
func (r recorder) branch(e *expr.Expr) *Expr {
	var c code
	result := r.record(&c, e)
	return &Expr{Type: e.Type, step: func([]*types.Column, types.Selection) (*types.Column, error) { return result, c.run() }}
}

// take appends an instruction that keeps the result of a step.
func (c *code) take(t *types.Type, step Step) *types.Column {
	in := instruction{out: t.Null(), operation: lenient(func(_ []*types.Column, row types.Selection, out *types.Column) error {
		result, err := step(nil, row)
		if err == nil {
			out.Set(0, result, 0)
		}
		return err
	})}
	*c = append(*c, in)
	return in.out
}

func release(sole *Sole) instruction {
	return instruction{out: types.Void.Null(), operation: lenient(func([]*types.Column, types.Selection, *types.Column) error {
		sole.Release()
		return nil
	})}
}

func copyValue(args []*types.Column, _ types.Selection, out *types.Column) error {
	out.Set(0, args[0], 0)
	return nil
}
