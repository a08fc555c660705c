package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
)

// maxClassSize bounds the columns that are each equated with all the others.
const maxClassSize = 12

// equivalence sorts columns into classes that are known to be equal. It is a union-find.
type equivalence struct {
	columns []*expr.Expr
	parent  []int
}

func (q *equivalence) classOf(column *expr.Expr) int {
	i := slices.IndexFunc(q.columns, column.Equal)
	if i < 0 {
		q.columns, q.parent = append(q.columns, column), append(q.parent, len(q.parent))
		return len(q.parent) - 1
	}
	for q.parent[i] != i {
		i = q.parent[i]
	}
	return i
}

// add notes that an equality of two columns holds, and reports whether that is news.
func (q *equivalence) add(equality *expr.Expr) bool {
	a, b := q.classOf(equality.Args[0]), q.classOf(equality.Args[1])
	q.parent[max(a, b)] = min(a, b)
	return a != b
}

// equatesColumns reports whether c is an equality of two columns of scope that have the same type.
func equatesColumns(c *expr.Expr, scope varSet) bool {
	return isEquality(c) && scope.has(uncast(c.Args[0])) && scope.has(uncast(c.Args[1])) &&
		c.Args[0].Type.Is(c.Args[1].Type) && !c.Args[0].Equal(c.Args[1])
}

// transitive returns a = c for each chain a = b, b = c among equalities, unless that is one of them.
func (q *equivalence) transitive(equalities []*expr.Expr) (derived []*expr.Expr) {
	for class, leader := range q.columns {
		if q.parent[class] != class {
			continue
		}
		members, _ := partition(q.columns, func(e *expr.Expr) bool { return q.classOf(e) == class })
		if len(members) < 3 || len(members) > maxClassSize {
			continue
		}
		model := equalities[slices.IndexFunc(equalities, func(c *expr.Expr) bool { return slices.ContainsFunc(c.Args, leader.Equal) })]
		for i, a := range members {
			for _, b := range members[:i] {
				equates := func(c *expr.Expr) bool {
					return slices.ContainsFunc(c.Args, a.Equal) && slices.ContainsFunc(c.Args, b.Equal)
				}
				if !slices.ContainsFunc(equalities, equates) {
					derived = append(derived, expr.NewCall(model.Func, model.Type, b, a))
				}
			}
		}
	}
	return derived
}
