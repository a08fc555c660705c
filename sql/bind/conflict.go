package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

var (
	arbiterClause          = &scope.Clause{Name: indexClause.Name, WithoutSubqueries: indexClause.WithoutSubqueries}
	arbiterPredicateClause = &scope.Clause{Name: predicateClause.Name, WithoutSubqueries: predicateClause.WithoutSubqueries}
)

// onConflict binds the clause of an INSERT, and returns the item of the row that is met.
func (b *writeBinder) onConflict(write *expr.Write, table *catalog.Table, n *pg.InsertStmt) *scope.Item {
	clause, s := n.OnConflictClause, b.scope
	write.Conflict, write.Target, write.Taken = &expr.Conflict{}, &expr.Table{OID: table.OID}, newTaken()
	existing := b.defineObject(&write.Target.Relation, table, n.Relation.Alias)
	s.Visible = existing.InFull()
	updates := clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if clause.Infer != nil {
		b.arbiter(write.Conflict, table, clause.Infer)
	} else if updates {
		panic(pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").At(clause.Location).
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	if updates {
		excluded := b.defineObject(&write.Conflict.Excluded, table, &pg.Alias{Aliasname: "excluded"})
		excluded.IsProposed = true
		s.Visible = append(s.Visible, excluded.InFull()...)
		action := &expr.Action{Kind: expr.Update}
		action.Values, action.Shared = b.assignments(table, existing, clause.TargetList)
		action.When = b.condition(whereClause, clause.WhereClause, "WHERE")
		write.Actions = []*expr.Action{action}
	}
	s.Items = slices.DeleteFunc(s.Items, func(it *scope.Item) bool { return it == existing })
	return existing
}

func newTaken() *expr.Expr { return expr.NewVar("merge_action", types.Text.Type, types.NoTypmod) }

// took returns whether a row that a write yields comes from an action of the given kind.
func (b *writeBinder) took(write *expr.Write, kind expr.WriteKind) *expr.Expr {
	return b.calls.Operate(typing.Symbol("=", expr.Nowhere), write.Taken, build.Text(kind.String()))
}

func (b *writeBinder) arbiter(conflict *expr.Conflict, table *catalog.Table, n *pg.InferClause) {
	if n.Conname != "" {
		index := constraintIndex(table, n.Conname)
		conflict.Index = index.OID
		b.names.Demand(table.OID, acl.Select, index.Columns()...)
	}
	for _, node := range n.IndexElems {
		key := node.GetIndexElem()
		if key.Ordering != pg.SortByDir_SORTBY_DEFAULT {
			panic(pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC is not allowed in ON CONFLICT clause").At(n.Location))
		}
		if key.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			panic(pgerr.New(pgerr.InvalidColumnReference, "NULLS FIRST/LAST is not allowed in ON CONFLICT clause").At(n.Location))
		}
		value := key.Expr
		if value == nil {
			value = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(key.Name)}, n.Location)
		}
		conflict.Keys, conflict.Classes = append(conflict.Keys, b.exprIn(arbiterClause, value)), append(conflict.Classes, parse.LastWord(key.Opclass))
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
