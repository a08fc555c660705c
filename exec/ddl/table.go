package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) createTable(n *pg.CreateStmt) error {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		return pgerr.Unsupported("table partitioning")
	case len(n.InhRelations) > 0:
		return pgerr.Unsupported("table inheritance")
	case n.OfTypename != nil:
		return pgerr.Unsupported("CREATE TABLE OF")
	}
	table, err := s.newTable(&pg.IntoClause{
		Rel: n.Relation, Options: n.Options, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod,
	}, n.IfNotExists)
	if table == nil {
		return err
	}
	var constraints []constraint
	var likes []like
	for _, element := range n.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_Constraint:
			constraints = append(constraints, constraint{Constraint: e.Constraint})
		case *pg.Node_ColumnDef:
			var own []constraint
			own, err = s.defineColumn(table, e.ColumnDef)
			constraints = append(constraints, own...)
		case *pg.Node_TableLikeClause:
			var l like
			l, err = s.copyColumns(table, e.TableLikeClause)
			likes = append(likes, l)
		}
		if err != nil {
			return err
		}
	}
	if err := s.storeNew(table); err != nil {
		return err
	}
	if err := s.defineValues(table, constraints); err != nil {
		return err
	}
	if err := s.constrain(table, constraints, true); err != nil {
		return err
	}
	for _, l := range likes {
		if err := s.copyProperties(table, l); err != nil {
			return err
		}
	}
	return nil
}

// newTable returns a private table without columns, or nil if IF NOT EXISTS finds one.
func (s *statement) newTable(n *pg.IntoClause, ifNotExists bool) (*catalog.Table, error) {
	id, err := s.claimNew(n.Rel, ifNotExists)
	if err != nil || id.OID == 0 {
		return nil, err
	}
	table := &catalog.Table{Ident: id, Storage: id.OID, Unlogged: n.Rel.Relpersistence == unlogged}
	if table.OnCommit, err = onCommit(n.OnCommit, id); err != nil {
		return nil, err
	}
	if table.Options, err = tableOptions(nil, n.Options); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkIndexTablespace(n.TableSpaceName), checkTableMethod(n.AccessMethod)); err != nil {
		return nil, err
	}
	return table, nil
}

func checkTableMethod(name string) error {
	if cmp.Or(name, "heap") != "heap" {
		return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
	}
	return nil
}

// storeNew stores a table that has just been given its columns.
func (s *statement) storeNew(table *catalog.Table) error {
	if err := checkColumns(table.Columns); err != nil {
		return err
	}
	for _, column := range table.Columns {
		if err := checkNotSystemColumn(column.Name); err != nil {
			return err
		}
	}
	return s.store(table)
}
