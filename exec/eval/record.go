package eval

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// recorder turns expressions into the code of a tape.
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
	if e.Kind == expr.Const {
		value := e.Value.As(e.Type)
		r.constants[value] = true
		return value
	}
	isInput := func(e *expr.Expr) bool { return Position(r.layout, e) >= 0 }
	if e.Kind == expr.MapArray || e.Kind == expr.Subplan || r.tape.formula == nil && !e.Contains(isInput) {
		return r.compile(c, e)
	}
	switch e.Kind {
	case expr.Var:
		return r.columns[Position(r.layout, e)]
	case expr.Let:
		r.columns = append([]*types.Column{r.record(c, e.Args[0])}, r.columns...)
		r.layout = append([]*expr.Expr{{Kind: expr.Var, ID: e.ID}}, r.layout...)
		return r.record(c, e.Args[1])
	case expr.And, expr.Or:
		return c.connective(r.arms(e), e.Kind == expr.Or)
	case expr.Case:
		return c.choose(e.Type, r.arms(e))
	case expr.Coalesce:
		return c.coalesce(e.Type, r.arms(e))
	case expr.Require:
		return c.require(e, r.record(c, e.Args[0]), r.record(c, e.Args[1]))
	case expr.Relabel:
		value, out := r.record(c, e.Args[0]), e.Type.Null()
		if r.constants[value] {
			return r.record(c, expr.NewConst(value.As(e.Type)))
		}
		return c.do(out, out.Mover(value))
	case expr.Call:
		e = chained(e)
	}
	return r.apply(c, e)
}

// compile is record for what works on batches by nature or, in a plan, is kept from row to row.
func (r recorder) compile(c *code, e *expr.Expr) *types.Column {
	compiled, out := r.scope.Compile(e, r.layout), e.Type.Null()
	return c.do(out, func() error {
		if r.tape.formula != nil {
			r.scope.Restart(nil)
		}
		value, err := compiled.step(r.columns, types.FirstRows(1))
		if err == nil {
			out.Set(0, value, 0)
		}
		return err
	})
}

// apply is record for a node that evaluates all of its arguments. It folds constants.
func (r recorder) apply(c *code, e *expr.Expr) *types.Column {
	in := instruction{out: e.Type.Null()}
	args := make([]*Expr, len(e.Args))
	folds := e.Kind != expr.ViaText && (e.Func == nil || e.Func.OID == 0 && e.Func.Volatility == expr.Immutable)
	for i, arg := range e.Args {
		if in.args = append(in.args, r.record(c, arg)); r.constants[in.args[i]] {
			args[i] = constant(arg.Type, in.args[i])
		} else {
			args[i], folds = &Expr{Type: arg.Type}, false
		}
	}
	if in.operation = r.scope.operation(e, args); in.unpaced != nil && needsNoPace(e) {
		in.kernel, in.newDirect = in.unpaced, nil
	}
	if in.newDirect != nil && len(args) > 0 {
		last := len(args) - 1
		in.direct, in.first, in.between, in.last = in.newDirect(in.args, in.out), in.args[0], in.args[min(1, last):last], in.args[last]
	}
	// A built-in that changes the session is told how by a text: a setting's name, or a query.
	if r.scope.NoteCall(e.Func) && slices.ContainsFunc(Types(e.Args), (*types.Type).Varies) {
		r.tape.Acts = true
	}
	for _, arg := range in.args {
		if i := slices.Index(r.Columns, arg); borrows(e) && nests(arg.Type) && i >= 0 && r.Soles != nil {
			in.kernel, in.direct = r.Soles[i].lending(in.kernel, r.Statements), nil
		}
	}
	if r.constants[in.out] = folds && (code{in}).run() == nil; !r.constants[in.out] { // an error waits for its turn
		*c = append(*c, in)
	}
	return in.out
}

// needsNoPace reports whether e, for one row, is brief whatever its values, or polls for itself.
func needsNoPace(e *expr.Expr) bool {
	return e.Kind == expr.ArrayOf && !isStack(e) || e.Kind == expr.Call && e.Func.OID != 0
}

// arm is an operand with code of its own, which need not be run.
type arm struct {
	code
	value *types.Column
	truth *bool // of a boolean value
}

func (r recorder) arms(e *expr.Expr) []arm {
	return lists.Map(e.Args, func(arg *expr.Expr) (a arm) {
		if a.value = r.record(&a.code, arg); arg.Type.Underlying().Is(types.Bool) {
			a.truth = &types.Values[bool](a.value)[0]
		}
		return a
	})
}

// The methods below are the steps of the same names for one row, which takes one way or another.

//go:noinline
func (c *code) connective(arms []arm, decisive bool) *types.Column {
	out := types.Bool.Null()
	result := &types.Values[bool](out)[0]
	return c.do(out, func() error {
		for i := range arms {
			switch err := arms[i].run(); {
			case err != nil:
				return err
			case arms[i].value.IsNull(0):
				out.SetNull(0)
			case *arms[i].truth == decisive:
				out.ClearNulls()
				*result = decisive
				return nil
			}
		}
		*result = !decisive
		return nil
	})
}

//go:noinline
func (c *code) choose(t *types.Type, arms []arm) *types.Column {
	out := t.Null()
	return c.do(out, func() error {
		i := 0
		for ; i < len(arms)-1; i += 2 {
			if err := arms[i].run(); err != nil {
				return err
			}
			if *arms[i].truth && !arms[i].value.IsNull(0) {
				i++
				break
			}
		}
		err := arms[i].run()
		out.Set(0, arms[i].value, 0)
		return err
	})
}

//go:noinline
func (c *code) coalesce(t *types.Type, arms []arm) *types.Column {
	out := t.Null()
	return c.do(out, func() error {
		for i := range arms {
			if err := arms[i].run(); err != nil || !arms[i].value.IsNull(0) {
				out.Set(0, arms[i].value, 0)
				return err
			}
		}
		out.SetNull(0)
		return nil
	})
}

//go:noinline
func (c *code) require(e *expr.Expr, value, condition *types.Column) *types.Column {
	out, holds := e.Type.Null(), &types.Values[bool](condition)[0]
	return c.do(out, func() error {
		if !*holds && !condition.IsNull(0) {
			return pgerr.From(e.Failure)
		}
		out.Set(0, value, 0)
		return nil
	})
}
