package indexes

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/owners"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// openIndex returns an index for editing, within a copy of its table.
func openIndex(ed *edit.Editor, name *pg.RangeVar, mode lock.Mode) (*catalog.Table, *catalog.Index, error) {
	object, err := ed.Binder.Relation(name)
	if err != nil {
		return nil, nil, edit.WithoutPosition(err)
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return nil, nil, notAnIndex(object)
	}
	table, err := editIndexes(ed, ed.Bind.Catalog.ByOID(index.Table).(*catalog.Table), mode)
	if err != nil {
		return nil, nil, err
	}
	return table, Replace(table, index.OID), nil
}

// Alter runs ALTER INDEX.
func Alter(ed *edit.Editor, n *pg.AlterTableStmt) error {
	table, index, err := openIndex(ed, n.Relation, lock.ShareUpdateExclusive)
	if err != nil {
		if e := pgerr.From(err); n.MissingOk && e.Code == pgerr.UndefinedTable {
			ed.Skip(e, pgerr.SuccessfulCompletion)
			return nil
		}
		return err
	}
	for _, node := range n.Cmds {
		switch cmd := node.GetAlterTableCmd(); cmd.Subtype {
		case pg.AlterTableType_AT_SetRelOptions:
			index.Options, err = tuning.IndexParameters[index.Method].With(index.Options, cmd.Def.GetList().Items)
		case pg.AlterTableType_AT_ResetRelOptions:
			index.Options = tuning.WithoutOptions(index.Options, cmd.Def.GetList().Items)
		case pg.AlterTableType_AT_SetTableSpace:
			err = CheckTablespace(cmd.Name)
		case pg.AlterTableType_AT_ChangeOwner:
			err = owners.SetForRelation(ed, index, cmd)
		default:
			err = pgerr.Unsupported("ALTER INDEX other than RENAME, SET and RESET")
		}
		if err != nil {
			return err
		}
	}
	return ed.Store(table)
}

// Reindex runs REINDEX.
func Reindex(ed *edit.Editor, n *pg.ReindexStmt) error {
	for _, node := range n.Params {
		if def := node.GetDefElem(); !slices.Contains([]string{"verbose", "concurrently", "tablespace"}, def.Defname) {
			return pgerr.New(pgerr.SyntaxError, `unrecognized REINDEX option "%s"`, def.Defname).At(def.Location)
		}
	}
	if n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_INDEX {
		table, index, err := openIndex(ed, n.Relation, lock.ShareRowExclusive)
		if err != nil {
			return err
		}
		if !ed.Bind.User.May(acl.Maintain, catalog.GuardOf(table)) {
			return acl.Denied(catalog.IndexKind, index.Name.Name)
		}
		return rebuild(ed, table, index)
	}
	objects, err := reindexed(ed, n)
	if err == nil {
		err = mayReindex(ed, n, objects)
	}
	if err != nil {
		return err
	}
	for _, object := range objects {
		if table, ok := object.(*catalog.Table); ok && len(table.Indexes) > 0 {
			if table, err = editIndexes(ed, table, lock.ShareRowExclusive); err != nil {
				return err
			}
			if err := rebuild(ed, table, table.Indexes...); err != nil {
				return err
			}
		}
	}
	return nil
}

func mayReindex(ed *edit.Editor, n *pg.ReindexStmt, objects []catalog.Object) error {
	switch user := ed.Bind.User; {
	case n.Relation != nil && !user.May(acl.Maintain, catalog.GuardOf(objects[0])):
		return acl.Denied(catalog.TableKind, n.Relation.Relname)
	case n.Relation != nil || user.Inherits(acl.MaintainAll):
		return nil
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return ed.MustOwn(ed.Bind.Catalog.Schema(n.Name))
	default:
		return edit.MustOwnDatabase(user, ed.Registry().Database(user.Database), ed.Bind.Database)
	}
}

// reindexed returns the objects among which are the tables that a REINDEX of more than an index covers.
func reindexed(ed *edit.Editor, n *pg.ReindexStmt) ([]catalog.Object, error) {
	switch {
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA && !ed.Bind.Catalog.HasSchema(n.Name):
		return nil, edit.UndefinedSchema(n.Name)
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return ed.Bind.Catalog.Members(n.Name), nil
	case n.Name != "" && n.Name != ed.Bind.Database:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "can only reindex the currently open database")
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		return nil, nil
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_DATABASE:
		return slices.DeleteFunc(ed.Bind.Catalog.Objects(), func(object catalog.Object) bool {
			return strings.HasPrefix(object.Identity().Name.Schema, "pg_")
		}), nil
	}
	object, err := ed.Binder.Relation(n.Relation)
	table, ok := object.(*catalog.Table)
	switch {
	case err != nil:
		return nil, edit.WithoutPosition(err)
	case !ok:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, n.Relation.Relname)
	case len(table.Indexes) == 0:
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `table "%s" has no indexes to reindex`, n.Relation.Relname))
	}
	return []catalog.Object{table}, nil
}

// rebuild computes the entries of indexes afresh, and stores their table.
func rebuild(ed *edit.Editor, table *catalog.Table, indexes ...*catalog.Index) error {
	before := ed.Table(table.OID)
	for _, index := range indexes {
		warnOfLittleData(ed, index)
		Replace(table, index.OID).Storage = ed.Tx.NewOID()
	}
	if err := ed.Store(table); err != nil {
		return err
	}
	return Check(ed, table, before)
}
