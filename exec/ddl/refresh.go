package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

func (s *statement) refresh(n *pg.RefreshMatViewStmt) error {
	object, err := s.findAnyones(catalog.TableKind, n.Relation, false)
	if err != nil {
		return err
	}
	old, isTable := object.(*catalog.Table)
	switch {
	case !isTable:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, n.Relation.Relname)
	case old.Query == nil:
		return pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, n.Relation.Relname)
	}
	if err := catalog.Require(s.Bind.User, acl.Maintain, old); err != nil {
		return err
	}
	defer s.ActFor(old.Owner)()
	if n.Concurrent {
		return s.refreshInPlace(old, n.SkipData)
	}
	view, err := s.edit(old)
	if err != nil {
		return err
	}
	s.empty(view)
	if view.Unpopulated = n.SkipData; n.SkipData {
		return s.store(view)
	}
	if _, err := s.fill(view, view.Query); err != nil {
		return err
	}
	return s.checkIndexes(view, old)
}

func checkConcurrentRefresh(view *catalog.Table, skipData bool) error {
	switch {
	case view.Unpopulated:
		return pgerr.New(pgerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case skipData:
		return pgerr.New(pgerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !slices.ContainsFunc(view.Indexes, func(index *catalog.Index) bool { return index.Unique && index.IsPlain() }):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s.%s" concurrently`,
			ident.Quote(view.Name.Schema), ident.Quote(view.Name.Name)).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	return nil
}

// refreshInPlace deletes and inserts rows, so that others may go on reading the old ones.
func (s *statement) refreshInPlace(view *catalog.Table, skipData bool) error {
	if err := checkConcurrentRefresh(view, skipData); err != nil {
		return err
	}
	if err := s.Tx.LockObject(s.Functions.Ctx, view.OID, lock.Exclusive); err != nil {
		return err
	}
	if err := s.use(append(s.beneath(view), view.OID)...); err != nil {
		return err
	}
	all := &expr.Table{OID: view.OID, Relation: expr.Relation{Columns: view.Vars()}}
	deletion := &expr.Write{Kind: expr.Delete, Table: view.OID, Input: all, Target: all}
	if err := s.Query(&expr.Query{From: deletion}, func(*types.Batch) error { return nil }); err != nil {
		return err
	}
	return s.Query(view.Query, func(batch *types.Batch) error {
		return indexing.Explain(s.Functions, s.Tx.Insert(s.Functions.Ctx, view, batch.Columns, batch.Rows))
	})
}
