package operator

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/search"
)

// foresight belongs to an operator that runs a plan again for each outer row. It runs the first pass
// of the plan's searches for many rows at once, and each search later picks up its result.
type foresight struct {
	variables []*expr.Expr // that the operator binds
	searches  []*vectorSearch
	pace      pace

	at, count int // the present row, among those looked at
}

// foreseeing returns the builder for a plan that is run for each value of variables.
func (b builder) foreseeing(variables []*expr.Expr) builder {
	b.ahead = &foresight{variables: variables, pace: b.pace(false)}
	b.ahead.restart()
	return b
}

// enlist takes on a search that is decided by the outer variables alone, and changes with ours.
func (f *foresight) enlist(s *vectorSearch) {
	isOurs := func(v *expr.Expr) bool { return slices.ContainsFunc(f.variables, v.Equal) }
	runsSubplan := func(e *expr.Expr) bool {
		return e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Subplan && len(e.Args) > 0 })
	}
	if slices.ContainsFunc(plan.Outer(s.node), isOurs) && !slices.ContainsFunc(plan.Expressions(s.node), runsSubplan) {
		s.ahead, f.searches = f, append(f.searches, s)
	}
}

// restart forgets the rows that were looked at.
func (f *foresight) restart() {
	f.at, f.count = 0, 0
	f.pace.restart()
}

// advance binds the first of rows. The others are those that follow it.
func (f *foresight) advance(rows types.Selection, bind func(row int)) {
	if f.at++; f.at >= f.count && len(f.searches) > 0 {
		f.at, f.count = 0, min(len(rows), f.pace.next(), search.MostInPass)
		for _, s := range f.searches {
			s.foresee(rows[:f.count], bind)
		}
	}
	bind(int(rows[0]))
}

// foresee leaves out a query that fails or is for many rows, which then runs in its turn.
func (s *vectorSearch) foresee(rows types.Selection, bind func(row int)) {
	const mostRows = 1 << 12
	if s.foreseen = s.foreseen[:0]; len(rows) == 1 {
		return
	}
	var queries []*search.Query
	for _, row := range rows {
		bind(int(row))
		q, err := s.firstQuery()
		if err != nil || q.K > mostRows {
			q = nil
		} else {
			queries = append(queries, q)
		}
		s.foreseen = append(s.foreseen, firstPass{query: q})
	}
	if len(queries) == 0 {
		return
	}
	results := search.RunAll(s.Env.Ctx, queries)
	for i := range s.foreseen {
		if s.foreseen[i].query != nil {
			s.foreseen[i].result, results = results[0], results[1:]
		}
	}
}
