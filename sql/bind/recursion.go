package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

// bindUnion binds a CTE that is recursive if its right side turns out to read it.
func (b *Binder) bindUnion(list *withList, c *cte, n *pg.SelectStmt) {
	checkSupported(n)
	defer b.enter().leave()
	c.stage = bindingAnchor
	inner := b.withClause(n.WithClause)
	c.Query = b.selectStmt(n.Larg)
	c.stage = bindingStep
	step := b.selectStmt(n.Rarg)
	if c.selfReferences == 0 {
		c.Query = b.setOperation(n, c.Query, step)
		c.Query.With = inner
		return
	}
	checkUnadorned(n)
	anchor := expressions(c.Query.Outputs)
	var fields []types.Field
	if c.traversal != nil {
		c.traversal.check(c, step)
	}
	c.Query, c.Step, fields = b.alignOperands(n, c.Query, step)
	for i, f := range fields {
		if e := anchor[i]; !f.Type.Is(e.Type) || f.Typmod != e.Typmod {
			panic(errorAt(location(e), pgerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.Name, i+1, e.Type.Format(e.Typmod), f.Type.Format(f.Typmod)).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
		if !coerce.SameShape(f.Type, anchor[i].Type) {
			panic(unsupported(location(anchor[i]), "a record whose fields change type in a recursive query"))
		}
	}
	if c.traversal != nil {
		c.traversal.extend(c)
	}
	c.All, list.bound = n.All, append(list.bound, inner...)
}

// checkUnadorned refuses the clauses that a recursive UNION cannot have.
func checkUnadorned(n *pg.SelectStmt) {
	refuse := func(clause string, node *pg.Node) {
		if node != nil {
			panic(errorAt(parse.Location(node), pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", clause))
		}
	}
	for _, key := range n.SortClause {
		refuse("ORDER BY", key)
	}
	refuse("OFFSET", n.LimitOffset)
	refuse("LIMIT", n.LimitCount)
}

func (b *Binder) selfReference(list *withList, c *cte, at int32) {
	misplaced := func(how string) *pgerr.Error {
		return errorAt(at, pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.Name, how)
	}
	switch c.selfReferences++; {
	case list.active != c:
		panic(errorAt(c.node.Location, pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented"))
	case c.node.Ctequery.GetSelectStmt() == nil:
		panic(errorAt(c.node.Location, pgerr.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, c.Name))
	case c.stage == bindingWhole:
		panic(errorAt(c.node.Location, pgerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, c.Name))
	case c.stage == bindingAnchor:
		panic(misplaced("within its non-recursive term"))
	case len(b.barriers) > c.barriers:
		panic(misplaced("within " + b.barriers[len(b.barriers)-1]))
	case c.selfReferences > 1:
		panic(misplaced("more than once"))
	}
	b.settle(c.Query)
	b.scope.recursive = true
}

// behind raises a barrier to recursion, and returns the function that lowers it.
func (b *Binder) behind(construct string) func() {
	b.barriers = append(b.barriers, construct)
	return func() { b.barriers = b.barriers[:len(b.barriers)-1] }
}
