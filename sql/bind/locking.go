package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// LockTable binds a name in LOCK TABLE, whose locks are then the Intents.
func (b *Binder) LockTable(name *pg.RangeVar, mode lock.Mode) (err error) {
	defer pgerr.Catch(&err)
	object := b.relation(name)
	if kind := catalog.KindOf(object); kind != catalog.TableKind && kind != catalog.ViewKind {
		return pgerr.New(pgerr.WrongObjectType, `cannot lock relation "%s"`, name.Relname)
	}
	b.names.Intend(object.Identity().OID, mode)
	return access.CheckLock(b.names.Env.User, b.names.Env.Catalog, object.Identity().OID, mode)
}

func rowLock(clause *pg.LockingClause) expr.RowLock {
	return expr.RowLock{
		Strength: expr.ForKeyShare + expr.LockStrength(clause.Strength-pg.LockClauseStrength_LCS_FORKEYSHARE),
		Policy:   expr.LockPolicy(clause.WaitPolicy - pg.LockWaitPolicy_LockWaitBlock),
	}
}

// refuseLocking fails if a statement that is no plain SELECT has a locking clause.
func refuseLocking(n *pg.SelectStmt) {
	for _, node := range n.LockingClause {
		switch strength := rowLock(node.GetLockingClause()).Strength; {
		case n.Op != pg.SetOperation_SETOP_NONE:
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with UNION/INTERSECT/EXCEPT", strength))
		case n.ValuesLists != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to VALUES", strength))
		}
	}
}

// lockingClauses marks the sources of q whose rows are to be locked.
func (b *queryBinder) lockingClauses(q *expr.Query, clauses []*pg.Node) {
	for _, node := range clauses {
		clause := node.GetLockingClause()
		wanted, sources := rowLock(clause), q.Sources()
		checkLockable(q, wanted.Strength)
		if clause.LockedRels != nil {
			sources = lists.Map(clause.LockedRels, func(name *pg.Node) expr.Source {
				return b.lockedSource(q, name.GetRangeVar(), wanted.Strength)
			})
		}
		for _, source := range sources {
			if b.prepareToLock(source, wanted.Strength) {
				source.Defines().Lock = source.Defines().Lock.With(wanted)
			}
		}
	}
}

// prepareToLock checks a source and those within it, and reports whether it can have rows to lock.
func (b *queryBinder) prepareToLock(source expr.Source, strength expr.LockStrength) bool {
	switch s := source.(type) {
	case *expr.Table:
		if table, ok := b.names.Env.Catalog.ByOID(s.OID).(*catalog.Table); ok && table.Query != nil {
			panic(pgerr.New(pgerr.WrongObjectType, `cannot lock rows in materialized view "%s"`, table.Name.Name))
		}
		b.names.Intend(s.OID, lock.RowShare)
		b.names.Demand(s.OID, acl.Update)
		return true
	case *expr.Derived:
		if b.names.Intend(s.View, lock.RowShare); s.View == 0 {
			checkLockable(s.Query, strength)
			for _, inner := range s.Query.Sources() {
				b.prepareToLock(inner, strength)
			}
		} else {
			b.names.Demand(s.View, acl.Update)
		}
		return true
	}
	return false
}

// checkLockable fails unless each row of q comes from one row of each source.
func checkLockable(q *expr.Query, strength expr.LockStrength) {
	var obstacle string
	_, combines := q.From.(*expr.SetOperation)
	switch {
	case combines:
		obstacle = "UNION/INTERSECT/EXCEPT"
	case q.Distinct || q.DistinctOn != nil:
		obstacle = "DISTINCT clause"
	case q.Grouping != nil && (len(q.Grouping.Keys) > 0 || q.Grouping.Sets != nil):
		obstacle = "GROUP BY clause"
	case q.Having != nil:
		obstacle = "HAVING clause"
	case q.Grouping != nil:
		obstacle = "aggregate functions"
	case len(q.Windows) > 0:
		obstacle = "window functions"
	case q.OutputsSets():
		obstacle = "set-returning functions in the target list"
	default:
		return
	}
	panic(pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", strength, obstacle))
}

// lockedSource finds a name that follows OF.
func (b *queryBinder) lockedSource(q *expr.Query, name *pg.RangeVar, strength expr.LockStrength) expr.Source {
	if name.Schemaname != "" {
		panic(pgerr.New(pgerr.SyntaxError, "%s must specify unqualified relation names", strength).At(name.Location))
	}
	at := slices.IndexFunc(b.scope.Items, func(it *scope.Item) bool { return it.Name == name.Relname })
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, name.Relname, strength).At(name.Location))
	}
	kind := "a join"
	for _, source := range q.Sources() {
		if source.Defines() != b.scope.Items[at].Relation {
			continue
		}
		switch source.(type) {
		case *expr.Functions:
			kind = "a function"
		case *expr.CTERef:
			kind = "a WITH query"
		default:
			return source
		}
	}
	panic(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to %s", strength, kind).At(name.Location))
}
