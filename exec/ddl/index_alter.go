package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// openIndex returns an index for editing, within a copy of its table.
func (s *statement) openIndex(name *pg.RangeVar, mode lock.Mode) (*catalog.Table, *catalog.Index, error) {
	object, err := s.binder.Relation(name)
	if err != nil {
		return nil, nil, withoutPosition(err)
	}
	index, ok := object.(*catalog.Index)
	if !ok {
		return nil, nil, notAnIndex(object)
	}
	table, err := s.editIndexes(s.Bind.Catalog.ByOID(index.Table).(*catalog.Table), mode)
	if err != nil {
		return nil, nil, err
	}
	return table, replaceIndex(table, index.OID), nil
}

func (s *statement) alterIndex(n *pg.AlterTableStmt) error {
	table, index, err := s.openIndex(n.Relation, lock.ShareUpdateExclusive)
	if err != nil {
		if e := pgerr.From(err); n.MissingOk && e.Code == pgerr.UndefinedTable {
			s.skip(e, pgerr.SuccessfulCompletion)
			return nil
		}
		return err
	}
	for _, node := range n.Cmds {
		switch cmd := node.GetAlterTableCmd(); cmd.Subtype {
		case pg.AlterTableType_AT_SetRelOptions:
			index.Options, err = indexParameters[index.Method].with(index.Options, cmd.Def.GetList().Items)
		case pg.AlterTableType_AT_ResetRelOptions:
			index.Options = withoutOptions(index.Options, cmd.Def.GetList().Items)
		case pg.AlterTableType_AT_SetTableSpace:
			err = checkIndexTablespace(cmd.Name)
		case pg.AlterTableType_AT_ChangeOwner:
			err = s.setRelationOwner(index, cmd)
		default:
			err = pgerr.Unsupported("ALTER INDEX other than RENAME, SET and RESET")
		}
		if err != nil {
			return err
		}
	}
	return s.store(table)
}

func (s *statement) reindex(n *pg.ReindexStmt) error {
	for _, node := range n.Params {
		if def := node.GetDefElem(); !slices.Contains([]string{"verbose", "concurrently", "tablespace"}, def.Defname) {
			return pgerr.New(pgerr.SyntaxError, `unrecognized REINDEX option "%s"`, def.Defname).At(def.Location)
		}
	}
	if n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_INDEX {
		table, index, err := s.openIndex(n.Relation, lock.ShareRowExclusive)
		if err != nil {
			return err
		}
		if !s.Bind.User.May(acl.Maintain, catalog.GuardOf(table)) {
			return acl.Denied(catalog.IndexKind, index.Name.Name)
		}
		return s.rebuild(table, index)
	}
	objects, err := s.reindexed(n)
	if err == nil {
		err = s.mayReindex(n, objects)
	}
	if err != nil {
		return err
	}
	for _, object := range objects {
		if table, ok := object.(*catalog.Table); ok && len(table.Indexes) > 0 {
			if table, err = s.editIndexes(table, lock.ShareRowExclusive); err != nil {
				return err
			}
			if err := s.rebuild(table, table.Indexes...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *statement) mayReindex(n *pg.ReindexStmt, objects []catalog.Object) error {
	switch user := s.Bind.User; {
	case n.Relation != nil && !user.May(acl.Maintain, catalog.GuardOf(objects[0])):
		return acl.Denied(catalog.TableKind, n.Relation.Relname)
	case n.Relation != nil || user.Inherits(acl.MaintainAll):
		return nil
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return s.mustOwn(s.Bind.Catalog.Schema(n.Name))
	default:
		return MustOwnDatabase(user, s.registry().Database(user.Database), s.Bind.Database)
	}
}

// reindexed returns the objects among which are the tables that a REINDEX of more than an index covers.
func (s *statement) reindexed(n *pg.ReindexStmt) ([]catalog.Object, error) {
	switch {
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA && !s.Bind.Catalog.HasSchema(n.Name):
		return nil, undefinedSchema(n.Name)
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		return s.Bind.Catalog.Members(n.Name), nil
	case n.Name != "" && n.Name != s.Bind.Database:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "can only reindex the currently open database")
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		return nil, nil
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_DATABASE:
		return slices.DeleteFunc(s.Bind.Catalog.Objects(), func(object catalog.Object) bool {
			return strings.HasPrefix(object.Identity().Name.Schema, "pg_")
		}), nil
	}
	object, err := s.binder.Relation(n.Relation)
	table, ok := object.(*catalog.Table)
	switch {
	case err != nil:
		return nil, withoutPosition(err)
	case !ok:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, n.Relation.Relname)
	case len(table.Indexes) == 0:
		s.notify(pgerr.Notice(pgerr.SuccessfulCompletion, `table "%s" has no indexes to reindex`, n.Relation.Relname))
	}
	return []catalog.Object{table}, nil
}

// rebuild computes the entries of indexes afresh, and stores their table.
func (s *statement) rebuild(table *catalog.Table, indexes ...*catalog.Index) error {
	before := s.table(table.OID)
	for _, index := range indexes {
		s.warnOfLittleData(index)
		replaceIndex(table, index.OID).Storage = s.Tx.NewOID()
	}
	if err := s.store(table); err != nil {
		return err
	}
	return s.checkIndexes(table, before)
}
