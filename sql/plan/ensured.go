package plan

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// A scan that fetches the entries of one of its Choices need not test what their ranges ensure, nor read
// the columns for that. One that counts rows may thus read none. What an inverted index ensures is known
// only once it has its operand, so there the columns are read, and just the test is spared.

// Fetched returns what is left of a filter on a scan for such rows, of which others need some columns. The
// condition may be nil.
func (n *Filter) Fetched(needed []*expr.Expr) (*Scan, *expr.Expr) {
	scan := *n.Input.(*Scan)
	open, ranges := n.Condition.Conjuncts(), slices.Concat(scan.Access.Choices...)
	if scan.Access.Top == nil && scan.Access.Fed == nil && !slices.ContainsFunc(ranges, (*IndexRange).isInverted) {
		_, open = n.ensuredBy(ranges)
	}
	read := setOf(needed)
	read.addFree(nil, open...)
	scan.keep(read)
	return &scan, expr.Conjoin(open...)
}

// Fetching returns for such rows a node with the Columns of n, which is filters and projections on a scan.
func Fetching(n Node) Node { return fetching(n, n.Info().Columns) }

func fetching(n Node, needed []*expr.Expr) Node {
	switch n := n.(type) {
	case *Project:
		project := *n
		project.Input = fetching(n.Input, varSet{}.addFree(nil, n.Exprs...))
		return &project
	case *Filter:
		if _, ok := n.Input.(*Scan); ok {
			filter := *n
			if filter.Input, filter.Condition = n.Fetched(needed); filter.Condition == nil {
				return filter.Input
			}
			filter.Columns = filter.Input.Info().Columns
			return &filter
		}
	}
	return n
}

// Remainder returns what is left to test of the rows that a choice with inverted ranges has found exactly, or
// nil if that is the whole condition.
func (n *Filter) Remainder(choice []*IndexRange) *expr.Expr {
	if !slices.ContainsFunc(choice, (*IndexRange).isInverted) {
		return nil
	}
	ensured, open := n.ensuredBy(choice)
	if len(ensured) == 0 {
		return nil
	}
	return cmp.Or(expr.Conjoin(open...), expr.NewBool(true))
}

// ensuredBy splits the condition into what holds for the rows of each of some ranges, and the rest.
func (n *Filter) ensuredBy(ranges []*IndexRange) (ensured, open []*expr.Expr) {
	return partition(n.Condition.Conjuncts(), func(c *expr.Expr) bool {
		return !slices.ContainsFunc(ranges, func(r *IndexRange) bool { return !r.ensures(c) })
	})
}

func (r *IndexRange) isInverted() bool { return r.Terms != nil }

// ensures reports whether c is what the terms of r stand for, or a comparison whose very operand delimits r.
func (r *IndexRange) ensures(c *expr.Expr) bool {
	isOperand := func(value *expr.Expr) bool { return slices.Contains(c.Args, value) }
	switch k := slices.Index(r.used, c); {
	case r.isInverted():
		return r.Terms.implies.Equal(c)
	case k < 0 || r.Index == ByTID || r.Index.Where != nil:
		return false
	case c.Kind != expr.Call || !isComparison(c) || unzoned(c.Args[0]) != c.Args[0] || unzoned(c.Args[1]) != c.Args[1]:
		return false
	case k < len(r.Probes):
		return isOperand(r.Probes[k].Value)
	}
	edges := slices.Concat(r.From.Values, r.To.Values)
	return r.Pattern == nil && len(r.From.Values) <= 1 && len(r.To.Values) <= 1 && slices.ContainsFunc(edges, isOperand)
}
