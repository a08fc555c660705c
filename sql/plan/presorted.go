package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// presortedKeys returns by how many of the first keys a sort further down has left the rows of n in order.
func presortedKeys(n Node, keys []expr.SortKey) (count int) {
	switch n := n.(type) {
	case *Filter, *Window, *Distinct, *Limit:
		return presortedKeys(Inputs(n)[0], keys)
	case *Project:
		below := lists.Map(sortExprs(keys), substitute(n.Columns, n.Exprs).apply)
		for count < len(keys) && below[count].Kind == expr.Var {
			count++
		}
		return presortedKeys(n.Input, withExprs(keys[:count], below))
	case *Sort:
		for count < min(len(keys), len(n.Keys)) && sameOrder(keys[count], n.Keys[count]) {
			count++
		}
	}
	return count
}

func sameOrder(a, b expr.SortKey) bool {
	return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && a.Expr.Equal(b.Expr)
}
