package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// subplan returns the kernel for a Subplan expression. Each occurrence of a correlated subplan has
// operators of its own; one without parameters is shared, and runs once.
func (b builder) subplan(e *expr.Expr, args []*eval.Expr) functions.Kernel {
	if s := b.subplans[e.Index]; s != nil {
		return s.run
	}
	sub := b.plan.Subplans[e.Index]
	s := &subplan{env: b.Env, params: make([]*eval.Variable, len(sub.Params))}
	for i, param := range sub.Params {
		if outer := args[i].Outer(); outer != nil {
			b.scope.Alias(param, outer)
		} else {
			s.params[i], s.perRow = b.scope.Declare(param), true
		}
	}
	inner, mark := b.foreseeing(sub.Params), b.scope.Mark()
	if !s.perRow {
		inner.ahead = nil
	}
	s.answer, s.ahead = inner.answerFor(sub, e.Type), inner.ahead
	s.watch = b.scope.Since(mark)
	b.scope.Undeclare(len(sub.Params))
	if len(sub.Params) == 0 {
		put(&b.subplans, e.Index, s)
	}
	if s.perRow && len(args) == len(sub.Params) {
		return b.hashingOnceMany(b.recalling(b.answeringTogether(s.run, sub), e.Args, b.scope.Since(mark)), sub)
	}
	return s.run
}

// answer is what a subplan's rows amount to.
type answer interface {
	// compute runs the subplan under the present outer variables.
	compute() error
	// give stores the result for each row, given the arguments that follow the parameters.
	give(args []*types.Column, rows types.Selection, out *types.Column) error
}

func (b builder) answerFor(sub *plan.Subplan, t *types.Type) answer {
	if sub.Kind == expr.AnySub && sub.Test == nil {
		return b.membership(sub.Root)
	}
	if sub.Kind == expr.AnySub || sub.Kind == expr.ExistsSub {
		b = b.stopping()
	}
	v := &subplanValue{env: b.Env, kind: sub.Kind, value: t.NewColumn(1), test: b.compile(sub.Test, sub.Root)}
	v.root = b.replayable(sub.Root, sub.Test != nil)
	if sub.Kind == expr.ArraySub {
		v.elements = b.newTable(layoutOf(sub.Root)[:1])
	}
	return v
}

type subplan struct {
	env    *functions.Env
	params []*eval.Variable // nil where the argument is an outer variable already
	perRow bool
	ahead  *foresight // set if perRow
	answer answer
	watch  eval.Watch
	err    error
}

// isKnown reports whether a subplan without arguments has its answer. From then on, run only reads.
func (s *subplan) isKnown() bool { return !s.watch.Stale() }

func (s *subplan) run(args []*types.Column, rows types.Selection, out *types.Column) error {
	step := len(rows)
	if s.perRow {
		step = 1
		s.ahead.restart()
	}
	bind := func(row int) {
		for i, param := range s.params {
			if param != nil {
				param.Bind(args[i], row)
			}
		}
	}
	for ; len(rows) > 0; rows = rows[step:] {
		if s.perRow {
			s.ahead.advance(rows, bind)
		}
		if s.perRow || s.watch.Stale() {
			s.err = s.answer.compute()
			s.watch.Refresh()
		}
		if s.err != nil {
			return s.err
		}
		if err := s.answer.give(args[len(s.params):], rows[:step], out); err != nil {
			return err
		}
	}
	return nil
}

// subplanValue is an answer that depends on the parameters alone.
type subplanValue struct {
	env      *functions.Env
	kind     expr.SubKind
	root     operator
	test     *eval.Expr
	elements *table
	value    *types.Column
}

func (v *subplanValue) give(_ []*types.Column, rows types.Selection, out *types.Column) error {
	for i := range rows.All() {
		out.Set(i, v.value, 0)
	}
	return nil
}

func (v *subplanValue) compute() error {
	v.value.Reset(0)
	switch v.kind {
	case expr.ScalarSub:
		return v.scalar()
	case expr.ArraySub:
		return v.array()
	default:
		return v.exists()
	}
}

func (v *subplanValue) scalar() error {
	err := drain(v.env, v.root, func(batch *types.Batch) error {
		if v.value.Len()+len(batch.Rows) > 1 {
			return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		v.value.AppendRows(batch.Columns[0], batch.Rows)
		return nil
	})
	if v.value.Len() == 0 {
		v.value.AppendNull()
	}
	return err
}

func (v *subplanValue) array() error {
	v.elements.clear()
	err := drain(v.env, v.root, func(batch *types.Batch) error { return v.elements.add(batch.Columns, batch.Rows) })
	if err != nil {
		return err
	}
	collected := v.elements.columns[0].Clone(0, v.elements.rows)
	array := types.NewArray(collected)
	if collected.Type.Is(v.value.Type) {
		array, err = types.Accumulate(collected)
	}
	types.Append(v.value, array)
	return err
}

// exists looks for a row or, if there is a test, for one that passes it.
func (v *subplanValue) exists() error {
	types.Append(v.value, false)
	if err := v.root.Open(); err != nil {
		return err
	}
	for {
		batch, err := pull(v.env, v.root)
		if batch == nil || err != nil {
			return err
		}
		if v.test == nil {
			types.Values[bool](v.value)[0] = true
			return nil
		}
		if passed, err := v.search(*batch); passed || err != nil {
			return err
		}
	}
}

// search tests more and more rows of a batch at a time, as one of the first often passes.
func (v *subplanValue) search(batch types.Batch) (passed bool, err error) {
	for rest, n := batch.Rows, 4; len(rest) > 0; rest, n = rest[len(batch.Rows):], 8*n {
		batch.Rows = rest[:min(n, len(rest))]
		outcome, err := v.test.Eval(&batch)
		if err != nil {
			return false, err
		}
		truths := types.Values[bool](outcome)
		for i := range batch.Rows.All() {
			if outcome.IsNull(i) {
				v.value.SetNull(0)
			} else if truths[i] {
				v.value.Set(0, outcome, i)
				return true, nil
			}
		}
	}
	return false, nil
}
