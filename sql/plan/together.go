package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Together is a correlated subplan as a join, which answers for many values of its Params at once.
type Together struct {
	// Root reads a Stream of the Params and a number, and yields numbers and their answers. It leaves out
	// those for which Source has no rows, which all have the same answer. One that comes twice has none.
	Root Node
	// Source is what runs for each row of the stream.
	Source Node
}

// Together returns nil unless the subplan is EXISTS, a value, or aggregates of all the rows of its source.
func (s *Subplan) Together() *Together {
	number := expr.NewVar("", types.Int4.Type, types.NoTypmod)
	given := &Stream{Header{Columns: append(slices.Clip(s.Params), number)}}
	source, answer := s.Root, s.Root.Info().Columns
	if project, ok := source.(*Project); ok {
		source, answer = project.Input, project.Exprs
	}
	aggregate, isAggregate := source.(*Aggregate)
	if isAggregate {
		if source = aggregate.Input; aggregate.Keys != nil || aggregate.Sets != nil || slices.ContainsFunc(answer, setOf(s.Params).usedBy) {
			return nil
		}
	}
	join := &Apply{Header: Header{Columns: slices.Concat(given.Columns, source.Info().Columns)}, Left: given, Right: source}
	var joined Node = join
	switch {
	case s.Kind == expr.ExistsSub && !isAggregate:
		join.Kind, join.Columns, answer = expr.SemiJoin, []*expr.Expr{number}, []*expr.Expr{expr.NewConst(types.Bool.Column(true))}
	case s.Kind != expr.ScalarSub:
		return nil
	case isAggregate:
		grouping := expr.Grouping{Keys: []expr.Binding{{Var: number, Expr: number}}, Aggregates: aggregate.Aggregates}
		joined = &Aggregate{Header: Header{Columns: slices.Concat([]*expr.Expr{number}, aggregate.Columns)}, Input: join, Grouping: grouping}
	}
	root := &Project{Header: Header{Columns: []*expr.Expr{number, newVarFor(answer[0])}}, Input: joined, Exprs: []*expr.Expr{number, answer[0]}}
	used := varSet{}
	used.addFree(nil, slices.Concat(root.Exprs, Expressions(joined))...)
	join.Columns = kept(join.Columns, join.Columns, used)
	return &Together{root, source}
}
