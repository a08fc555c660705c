package views

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Refresh runs REFRESH MATERIALIZED VIEW.
func Refresh(ed *edit.Editor, n *pg.RefreshMatViewStmt) error {
	object, err := ed.FindAnyones(catalog.TableKind, n.Relation, false)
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
	if err := catalog.Require(ed.Bind.User, acl.Maintain, old); err != nil {
		return err
	}
	defer ed.ActFor(old.Owner)()
	if n.Concurrent {
		return refreshInPlace(ed, old, n.SkipData)
	}
	view, err := ed.Edit(old)
	if err != nil {
		return err
	}
	ed.Empty(view)
	if view.Unpopulated = n.SkipData; n.SkipData {
		return ed.Store(view)
	}
	if _, err := fill(ed, view, view.Query); err != nil {
		return err
	}
	return indexes.Check(ed, view, old)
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
func refreshInPlace(ed *edit.Editor, view *catalog.Table, skipData bool) error {
	if err := checkConcurrentRefresh(view, skipData); err != nil {
		return err
	}
	if err := ed.Tx.LockObject(ed.Functions.Ctx, view.OID, lock.Exclusive); err != nil {
		return err
	}
	if err := ed.Use(append(ed.Beneath(view), view.OID)...); err != nil {
		return err
	}
	all := &expr.Table{OID: view.OID, Relation: expr.Relation{Columns: view.Vars()}}
	deletion := &expr.Write{Kind: expr.Delete, Table: view.OID, Input: all, Target: all}
	if err := ed.Query(&expr.Query{From: deletion}, func(*types.Batch) error { return nil }); err != nil {
		return err
	}
	return ed.Query(view.Query, func(batch *types.Batch) error {
		return indexing.Explain(ed.Functions, ed.Tx.Insert(ed.Functions.Ctx, view, batch.Columns, batch.Rows))
	})
}
