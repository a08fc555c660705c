package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// A filter need not test what the ranges of an index ensure, nor need the scan read the columns for that.
// One that counts rows may thus read none.

// Remainder returns what is left to test, or nil, of the rows that some ranges have found for a filter on a
// scan, and the scan for the columns that are needed then. An inverted range must have been exact. Without
// ranges, the rows are those of a Top, which has tested all.
func (n *Filter) Remainder(ranges []*IndexRange) (*Scan, *expr.Expr) {
	open, _ := partition(n.Condition.Conjuncts(), func(c *expr.Expr) bool {
		return slices.ContainsFunc(ranges, func(r *IndexRange) bool { return !r.ensures(c) })
	})
	scan, read := *n.Input.(*Scan), setOf(n.used)
	read.addFree(nil, open...)
	scan.keep(read)
	return &scan, expr.Conjoin(open...)
}

// ensures reports whether c is what the terms of r stand for, or a comparison whose very operand delimits r.
func (r *IndexRange) ensures(c *expr.Expr) bool {
	isOperand := func(value *expr.Expr) bool { return slices.Contains(c.Args, value) }
	switch k := slices.Index(r.used, c); {
	case r.Terms != nil:
		return r.Terms.implies.Equal(c)
	case k < 0 || r.Index == ByTID || r.Index.Where != nil || r.skips():
		return false
	case c.Kind != expr.Call || !isComparison(c) || unwidened(c.Args[0]) != c.Args[0] || unwidened(c.Args[1]) != c.Args[1]:
		return false
	case k < len(r.Probes):
		return isOperand(r.Probes[k].Value)
	}
	return slices.ContainsFunc(r.Edges, func(e Edge) bool { return len(e.Values) == 1 && isOperand(e.Values[0]) })
}
