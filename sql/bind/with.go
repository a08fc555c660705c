package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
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
	traversal      *traversal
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
func (b *queryBinder) withLevel(with *pg.WithClause, body func() *expr.Query) *expr.Query {
	defer b.leave(b.enter())
	b.depth++
	defer func() { b.depth-- }()
	ctes := b.withClause(with)
	q := body()
	q.With = ctes
	if b.depth == 1 {
		q.Demands = b.names.Demands()
	}
	return q
}

// withClause binds the clause at the current level.
func (b *queryBinder) withClause(n *pg.WithClause) []*expr.CTE {
	if n == nil {
		return nil
	}
	list := &withList{recursive: n.Recursive}
	for _, node := range n.Ctes {
		item := node.GetCommonTableExpr()
		if b.scopes.CountRelation(); list.find(item.Ctename) != nil {
			panic(pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, item.Ctename).At(item.Location))
		}
		list.items = append(list.items, &cte{node: item, CTE: expr.CTE{
			Name:            item.Ctename,
			Columns:         parse.Words(item.Aliascolnames),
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

func (b *queryBinder) bindCTE(owner *level, c *cte) {
	n, list := c.node, owner.with
	statement := n.Ctequery.GetSelectStmt()
	if statement == nil && owner.outer != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(n.Location))
	}
	user, active := b.scope, list.active
	b.scope, list.active, c.barriers = owner, c, len(b.barriers)
	if list.recursive && statement.GetOp() == pg.SetOperation_SETOP_UNION {
		b.bindUnion(list, c, statement)
	} else {
		c.stage = bindingWhole
		c.Query = b.query(n.Ctequery)
	}
	if c.outputs(); c.Step == nil && c.traverses() {
		panic(pgerr.New(pgerr.SyntaxError, "WITH query is not recursive").At(n.Location))
	}
	b.scope, list.active, c.stage = user, active, bound
	list.bound = append(list.bound, &c.CTE)
}

func (c *cte) traverses() bool { return c.node.SearchClause != nil || c.node.CycleClause != nil }

// outputs returns the columns under the names that the CTE gives them.
func (c *cte) outputs() []expr.Output {
	outputs, names := slices.Clone(c.Query.Outputs), c.node.Aliascolnames
	if len(names) > len(outputs) {
		panic(pgerr.New(pgerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, c.Name, len(outputs), len(names)).At(c.node.Location))
	}
	for i, name := range names {
		outputs[i].Name = parse.Word(name)
	}
	return outputs
}

// cteRef reads the CTE that name refers to, or returns nil.
func (b *queryBinder) cteRef(name *pg.RangeVar) (expr.Source, *scope.Item) {
	for s := b.scope; s != nil && name.Schemaname == ""; s = s.outer {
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
			panic(pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.Name).At(name.Location))
		}
		it := b.defineOutputs(&ref.Relation, c.Name, c.outputs(), name.Alias)
		if ref.Working && c.traverses() {
			c.traversal = b.newTraversal(c)
			c.traversal.extendWorkingTable(ref, it, c.Query)
		}
		return ref, it
	}
	return nil, nil
}

// relation finds a relation. If there is none, it points to any CTE of the name that is not yet visible.
func (b *queryBinder) relation(name *pg.RangeVar) catalog.Object {
	defer pgerr.Annotate(func(e *pgerr.Error) {
		for s := b.scope; s != nil && name.Schemaname == "" && e.Code == pgerr.UndefinedTable; s = s.outer {
			if s.with.find(name.Relname) != nil {
				e.Detail = fmt.Sprintf(`There is a WITH item named "%s", `+scope.OutOfReach, name.Relname)
				e.Hint = "Use WITH RECURSIVE, or re-order the WITH items to remove forward references."
			}
		}
	})
	return b.names.Relation(name)
}
