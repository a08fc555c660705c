package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

// withList is a WITH clause. Under RECURSIVE an item may use a later one, which is then bound early.
type withList struct {
	recursive bool
	items     []*cte
	bound     []*expr.CTE // each after those that it uses
	active    *cte        // the innermost item being bound
}

type cte struct {
	expr.CTE
	node  *pg.CommonTableExpr
	stage cteStage
	// barriers is how many barriers stood when its binding began.
	barriers       int
	selfReferences int
}

type cteStage uint8

const (
	unbound cteStage = iota
	bindingWhole
	bindingAnchor // the left of a UNION
	bindingStep   // the right, where the CTE may read itself
	bound
)

// withLevel runs body at a new level, in which the items of with are visible.
func (b *Binder) withLevel(with *pg.WithClause, body func() *expr.Query) *expr.Query {
	defer b.enter().leave()
	ctes := b.withClause(with)
	q := body()
	q.With = ctes
	return q
}

// withClause binds the clause at the current level.
func (b *Binder) withClause(n *pg.WithClause) []*expr.CTE {
	if n == nil {
		return nil
	}
	list := &withList{recursive: n.Recursive}
	for _, node := range n.Ctes {
		item := node.GetCommonTableExpr()
		if b.countRelation(); list.find(item.Ctename) != nil {
			panic(errorAt(item.Location, pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, item.Ctename))
		}
		list.items = append(list.items, &cte{node: item, CTE: expr.CTE{
			Name:            item.Ctename,
			Materialized:    item.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways,
			NotMaterialized: item.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever,
		}})
	}
	b.scope.with = list
	for _, c := range list.items {
		if c.stage == unbound {
			b.bindCTE(b.scope, c)
		}
	}
	return list.bound
}

func (l *withList) find(name string) *cte {
	if l != nil {
		for _, c := range l.items {
			if c.Name == name {
				return c
			}
		}
	}
	return nil
}

func (b *Binder) bindCTE(owner *scope, c *cte) {
	n, list := c.node, owner.with
	statement := n.Ctequery.GetSelectStmt()
	switch {
	case n.SearchClause != nil:
		panic(unsupported(n.SearchClause.Location, "SEARCH in a WITH query"))
	case n.CycleClause != nil:
		panic(unsupported(n.CycleClause.Location, "CYCLE in a WITH query"))
	case statement == nil && owner.parent != nil:
		panic(errorAt(n.Location, pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level"))
	}
	user, active := b.scope, list.active
	b.scope, list.active, c.barriers = owner, c, len(b.barriers)
	if list.recursive && statement.GetOp() == pg.SetOperation_SETOP_UNION {
		b.bindUnion(list, c, statement)
	} else {
		c.stage = bindingWhole
		c.Query = b.query(n.Ctequery)
	}
	c.outputs()
	b.scope, list.active, c.stage = user, active, bound
	list.bound = append(list.bound, &c.CTE)
}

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
	c.Query, c.Step, fields = b.alignOperands(n, c.Query, step)
	for i, f := range fields {
		if e := anchor[i]; !f.Type.Is(e.Type) || f.Typmod != e.Typmod {
			panic(errorAt(location(e), pgerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.Name, i+1, e.Type.Format(e.Typmod), f.Type.Format(f.Typmod)).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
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

// outputs returns the columns under the names that the CTE gives them.
func (c *cte) outputs() []expr.Output {
	outputs, names := slices.Clone(c.Query.Outputs), c.node.Aliascolnames
	if len(names) > len(outputs) {
		panic(errorAt(c.node.Location, pgerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, c.Name, len(outputs), len(names)))
	}
	for i, name := range names {
		outputs[i].Name = word(name)
	}
	return outputs
}

// cteRef reads the CTE that name refers to, or returns nil.
func (b *Binder) cteRef(name *pg.RangeVar) (expr.Source, *item) {
	for s := b.scope; s != nil && name.Schemaname == ""; s = s.parent {
		c := s.with.find(name.Relname)
		if c == nil || c.stage != bound && !s.with.recursive {
			continue
		}
		if c.stage == unbound {
			b.bindCTE(s, c)
		}
		ref := &expr.CTERef{CTE: &c.CTE, Working: c.stage != bound}
		if ref.Working {
			b.selfReference(s.with, c, name.Location)
		} else {
			c.References++
		}
		if c.node.Ctequery.GetSelectStmt() == nil && len(c.Query.Outputs) == 0 {
			panic(errorAt(name.Location, pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.Name))
		}
		return ref, b.defineOutputs(&ref.Relation, c.Name, c.outputs(), name.Alias)
	}
	return nil, nil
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

// explainLaterCTE adds to e if the missing relation is a CTE that is not yet visible.
func (b *Binder) explainLaterCTE(e *pgerr.Error, name qualifiedName) *pgerr.Error {
	for s := b.scope; s != nil && name.schema == ""; s = s.parent {
		if s.with.find(name.name) != nil {
			return e.WithDetail(`There is a WITH item named "%s", `+outOfReach, name.name).
				WithHint("Use WITH RECURSIVE, or re-order the WITH items to remove forward references.")
		}
	}
	return e
}
