package operator

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// aggregateInput evaluates what an aggregate is given, for the rows that count.
type aggregateInput struct {
	filter   *eval.Expr
	exprs    *eval.List
	required int // how many of exprs must not be NULL

	batch   types.Batch // may have no rows, and then has no columns
	present types.Selection
}

// aggregateInput returns the input for a call of f whose arguments are the first args of exprs.
func (b builder) aggregateInput(f *expr.Routine, args int, exprs []*expr.Expr, filter *expr.Expr, layout []*expr.Expr) *aggregateInput {
	in := &aggregateInput{filter: b.scope.Compile(filter, layout), exprs: b.scope.CompileList(exprs, layout)}
	if f.Strict {
		in.required = args
	}
	return in
}

func (in *aggregateInput) evaluate(batch *types.Batch) (err error) {
	in.batch = *batch
	if in.filter != nil {
		if in.batch.Rows, err = in.filter.Select(batch); err != nil || len(in.batch.Rows) == 0 {
			return err
		}
	}
	if in.batch.Columns, err = in.exprs.Eval(&in.batch); err != nil {
		return err
	}
	in.batch.Rows = in.batch.Rows.NotNull(in.batch.Columns[:in.required], &in.present)
	return nil
}

// aggregateState is an aggregate function's state, with the memory that it has reserved.
type aggregateState struct {
	functions.Accumulator
	account
	groups int
	pace   functions.Pace
}

func (b builder) aggregateState(f *expr.Routine, args []*expr.Expr, result *expr.Expr, order []expr.SortKey) aggregateState {
	site := &functions.Site{Env: b.Env, Args: eval.Types(args), Result: result.Type, Typmod: result.Typmod, Order: order}
	return aggregateState{Accumulator: builtin.Of(f).NewAccumulator(site), account: account{env: b.Env}}
}

// restart leaves the given number of groups, all empty.
func (s *aggregateState) restart(groups int) error {
	err := s.resize(0)
	s.release()
	return cmp.Or(err, s.resize(groups))
}

func (s *aggregateState) resize(groups int) error {
	if groups == s.groups {
		return nil
	}
	defer s.adopt(s.env.Reserved())
	s.groups = groups
	return s.Resize(groups)
}

func (s *aggregateState) add(args []*types.Column, rows types.Selection, groups []int32) error {
	defer s.adopt(s.env.Reserved())
	if len(args) == 0 || !args[0].Type.Varies() {
		return s.Add(args, rows, groups)
	}
	return s.pace.Run(s.env, rows, func(stride types.Selection) error { return s.Add(args, stride, groups) }, nil)
}

// accumulator is one aggregate call over the groups of one grouping set. It applies DISTINCT and
// ORDER BY, for which it takes each row's group as a first column.
type accumulator struct {
	state aggregateState
	args  int

	seen   *keyset.Set
	sorted *sortedRows
	tagged []*types.Column
}

// accumulator also returns the expressions that add needs: the arguments, then any other sort keys.
func (b builder) accumulator(call *expr.AggregateCall, input plan.Node) (*accumulator, []*expr.Expr) {
	acc := &accumulator{state: b.aggregateState(call.Func, call.Args, call.Var, call.OrderBy), args: len(call.Args)}
	selects := call.Func.Class == expr.OrderedSet && builtin.Of(call.Func).AnyOrder // by the order in its Site
	if selects || !call.Distinct && len(call.OrderBy) == 0 {
		return acc, call.Args
	}
	layout := append([]*expr.Expr{expr.NewVar("group", types.Int4.Type, types.NoTypmod)}, call.Args...)
	order := slices.Clip(call.OrderBy)
	if call.Distinct {
		acc.seen = b.newSet(layout)
	}
	// PostgreSQL finds distinct values by sorting them, and queries rely on that order.
	if call.Distinct && !builtin.Of(call.Func).AnyOrder {
		for _, arg := range call.Args {
			order = append(order, expr.SortKey{Expr: arg})
		}
	}
	if len(order) > 0 {
		acc.sorted, layout = b.newSortedRows(layout, slices.Insert(order, 0, expr.SortKey{Expr: layout[0]}))
		acc.sorted.expect(input)
	}
	acc.tagged = []*types.Column{types.Int4.Column()}
	return acc, layout[1:]
}

func (a *accumulator) restart(groups int) error {
	if a.seen != nil {
		a.seen.Clear()
	}
	if a.sorted != nil {
		a.sorted.clear()
	}
	return a.state.restart(groups)
}

// add puts each row i of batch in groups[i], of which there are now count.
func (a *accumulator) add(batch types.Batch, groups []int32, count int) (err error) {
	if err := a.state.resize(count); err != nil || len(batch.Rows) == 0 {
		return err
	}
	if a.tagged != nil {
		types.Rewrap(a.tagged[0], groups, nil)
		a.tagged = append(a.tagged[:1], batch.Columns...)
	}
	if a.seen != nil {
		if _, batch.Rows, err = a.seen.Add(a.tagged[:1+a.args], batch.Rows); err != nil || len(batch.Rows) == 0 {
			return err
		}
	}
	if a.sorted != nil {
		return a.sorted.add(a.tagged, batch.Rows)
	}
	return a.state.add(batch.Columns, batch.Rows, groups)
}

// finish feeds the function the rows that were held back for sorting.
func (a *accumulator) finish() error {
	if a.sorted == nil {
		return nil
	}
	if err := a.sorted.sort(unlimited); err != nil {
		return err
	}
	for batch := a.sorted.next(); batch != nil; batch = a.sorted.next() {
		err := a.state.add(batch.Columns[1:], batch.Rows, types.Values[int32](batch.Columns[0]))
		if err = cmp.Or(err, a.state.env.Interrupted()); err != nil {
			return err
		}
	}
	return nil
}
