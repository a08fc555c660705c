package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	arbiterClause          = &clause{name: indexClause.name, withoutSubqueries: indexClause.withoutSubqueries}
	arbiterPredicateClause = &clause{name: predicateClause.name, withoutSubqueries: predicateClause.withoutSubqueries}
)

// onConflict binds the clause of an INSERT, and returns the item of the row that is met.
func (b *Binder) onConflict(write *expr.Write, table *catalog.Table, n *pg.InsertStmt) *item {
	clause, s := n.OnConflictClause, b.scope
	write.Conflict, write.Target, write.Taken = &expr.Conflict{}, &expr.Table{OID: table.OID}, newTaken()
	existing := b.defineObject(&write.Target.Relation, table, n.Relation.Alias)
	s.visible = existing.inFull()
	updates := clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if clause.Infer != nil {
		b.arbiter(write.Conflict, table, clause.Infer)
	} else if updates {
		panic(errorAt(clause.Location, pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	if updates {
		excluded := b.defineObject(&write.Conflict.Excluded, table, &pg.Alias{Aliasname: "excluded"})
		excluded.isProposed = true
		s.visible = append(s.visible, excluded.inFull()...)
		action := &expr.Action{Kind: expr.Update}
		action.Values, action.Shared = b.assignments(table, existing, clause.TargetList)
		action.When = b.condition(whereClause, clause.WhereClause, "WHERE")
		write.Actions = []*expr.Action{action}
	}
	s.items = slices.DeleteFunc(s.items, func(it *item) bool { return it == existing })
	return existing
}

func newTaken() *expr.Expr { return expr.NewVar("merge_action", types.Text.Type, types.NoTypmod) }

// took returns whether a row that a write yields comes from an action of the given kind.
func (b *Binder) took(write *expr.Write, kind expr.WriteKind) *expr.Expr {
	return b.operate(symbol("=", nowhere), write.Taken, text(kind.String()))
}

func (b *Binder) arbiter(conflict *expr.Conflict, table *catalog.Table, n *pg.InferClause) {
	if n.Conname != "" {
		index := constraintIndex(table, n.Conname)
		conflict.Index = index.OID
		b.demand(table.OID, acl.Select, index.Columns()...)
	}
	for _, node := range n.IndexElems {
		key := node.GetIndexElem()
		if key.Ordering != pg.SortByDir_SORTBY_DEFAULT {
			panic(errorAt(n.Location, pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause"))
		}
		if key.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			panic(errorAt(n.Location, pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause"))
		}
		value := key.Expr
		if value == nil {
			value = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(key.Name)}, n.Location)
		}
		conflict.Keys, conflict.Classes = append(conflict.Keys, b.exprIn(arbiterClause, value)), append(conflict.Classes, lastWord(key.Opclass))
	}
	conflict.Where = b.condition(arbiterPredicateClause, n.WhereClause, "WHERE")
}

func constraintIndex(table *catalog.Table, name string) *catalog.Index {
	for _, index := range table.Indexes {
		if index.Constraint != 0 && index.Name.Name == name {
			return index
		}
	}
	if slices.Contains(catalog.ConstraintNames(table), name) {
		panic(pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index"))
	}
	panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, table.Name.Name))
}
