// Package tables defines tables, their columns and their constraints.
//
// Invariants:
//   - A column's Number is never given again, so adding or dropping one need not touch stored rows.
//   - A constraint is checked against the rows that are there by the statement that makes it valid.
package tables

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Create runs CREATE TABLE.
func Create(ed *edit.Editor, n *pg.CreateStmt) error {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		return pgerr.Unsupported("table partitioning")
	case len(n.InhRelations) > 0:
		return pgerr.Unsupported("table inheritance")
	case n.OfTypename != nil:
		return pgerr.Unsupported("CREATE TABLE OF")
	}
	table, err := NewTable(ed, &pg.IntoClause{
		Rel: n.Relation, Options: n.Options, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod,
	}, n.IfNotExists)
	if table == nil {
		return err
	}
	var constraints []Constraint
	var likes []like
	for _, element := range n.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_Constraint:
			constraints = append(constraints, Constraint{Constraint: e.Constraint})
		case *pg.Node_ColumnDef:
			var own []Constraint
			own, err = defineColumn(ed, table, e.ColumnDef)
			constraints = append(constraints, own...)
		case *pg.Node_TableLikeClause:
			var l like
			l, err = copyColumns(ed, table, e.TableLikeClause)
			likes = append(likes, l)
		}
		if err != nil {
			return err
		}
	}
	if err := StoreNew(ed, table); err != nil {
		return err
	}
	if err := defineValues(ed, table, constraints); err != nil {
		return err
	}
	if err := Constrain(ed, table, constraints, true); err != nil {
		return err
	}
	for _, l := range likes {
		if err := copyProperties(ed, table, l); err != nil {
			return err
		}
	}
	return nil
}

// NewTable returns a private table without columns, or nil if IF NOT EXISTS finds one.
func NewTable(ed *edit.Editor, n *pg.IntoClause, ifNotExists bool) (*catalog.Table, error) {
	id, err := ed.ClaimNew(n.Rel, ifNotExists)
	if err != nil || id.OID == 0 {
		return nil, err
	}
	table := &catalog.Table{Ident: id, Storage: id.OID, Unlogged: n.Rel.Relpersistence == edit.Unlogged}
	if table.OnCommit, err = onCommit(n.OnCommit, id); err != nil {
		return nil, err
	}
	if table.Options, err = tuning.TableOptions(nil, n.Options); err != nil {
		return nil, err
	}
	if err := cmp.Or(indexes.CheckTablespace(n.TableSpaceName), CheckTableMethod(n.AccessMethod)); err != nil {
		return nil, err
	}
	return table, nil
}

func CheckTableMethod(name string) error {
	if cmp.Or(name, "heap") != "heap" {
		return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
	}
	return nil
}

// StoreNew stores a table that has just been given its columns.
func StoreNew(ed *edit.Editor, table *catalog.Table) error {
	if err := CheckColumns(table.Columns); err != nil {
		return err
	}
	for _, column := range table.Columns {
		if err := CheckNotSystemColumn(column.Name); err != nil {
			return err
		}
	}
	return ed.Store(table)
}

func onCommit(action pg.OnCommitAction, id catalog.Ident) (catalog.OnCommit, error) {
	switch {
	case action == pg.OnCommitAction_ONCOMMIT_NOOP:
	case !id.IsTemporary():
		return 0, pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case action == pg.OnCommitAction_ONCOMMIT_DELETE_ROWS:
		return catalog.DeleteRows, nil
	case action == pg.OnCommitAction_ONCOMMIT_DROP:
		return catalog.DropTable, nil
	}
	return catalog.PreserveRows, nil
}
