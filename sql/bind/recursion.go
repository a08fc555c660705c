package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

// bindUnion binds a CTE that is recursive if its right side turns out to read it.
func (b *queryBinder) bindUnion(list *withList, c *cte, n *pg.SelectStmt) {
	checkSupported(n)
	defer b.leave(b.enter())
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
	anchor := build.ExprsOf(c.Query.Outputs)
	var fields []types.Field
	if c.traversal != nil {
		c.traversal.check(c, step)
	}
	c.Query, c.Step, fields = b.alignOperands(n, c.Query, step)
	for i, f := range fields {
		if e := anchor[i]; !f.Type.Is(e.Type) || f.Typmod != e.Typmod {
			panic(pgerr.New(pgerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.Name, i+1, e.Type.Format(e.Typmod), f.Type.Format(f.Typmod)).At(e.Location()).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
		if !coerce.SameShape(f.Type, anchor[i].Type) {
			panic(pgerr.Unsupported("a record whose fields change type in a recursive query").At(anchor[i].Location()))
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
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", clause).At(parse.Location(node)))
		}
	}
	for _, key := range n.SortClause {
		refuse("ORDER BY", key)
	}
	refuse("OFFSET", n.LimitOffset)
	refuse("LIMIT", n.LimitCount)
}

func (b *queryBinder) selfReference(list *withList, c *cte, at int32) {
	misplaced := func(how string) *pgerr.Error {
		return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.Name, how).At(at)
	}
	switch c.selfReferences++; {
	case list.active != c:
		panic(pgerr.New(pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").At(c.node.Location))
	case c.node.Ctequery.GetSelectStmt() == nil:
		panic(pgerr.New(pgerr.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, c.Name).At(c.node.Location))
	case c.stage == bindingWhole:
		panic(pgerr.New(pgerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, c.Name).At(c.node.Location))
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
func (b *queryBinder) behind(construct string) func() {
	b.barriers = append(b.barriers, construct)
	return func() { b.barriers = b.barriers[:len(b.barriers)-1] }
}
