package ddl

import (
	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// DropTemporary drops a session's temporary objects, and their schema.
func DropTemporary(env edit.Env) error {
	_, err := env.Attempt("", func(ed *edit.Editor) error {
		if schema := ed.Bind.Catalog.Schema(ed.Bind.TemporarySchema); schema != nil {
			return cascade.DropQuietly(ed, ed.Whole(schema))
		}
		return nil
	})
	return err
}

// BeforeCommit does what ON COMMIT asks for a session's temporary tables.
func BeforeCommit(env edit.Env) error {
	_, err := env.Attempt("", func(ed *edit.Editor) error {
		var dropped []*depend.Part
		var emptied []*catalog.Table
		for _, object := range ed.Bind.Catalog.Members(ed.Bind.TemporarySchema) {
			switch table, ok := object.(*catalog.Table); {
			case !ok:
			case table.OnCommit == catalog.DropTable:
				dropped = append(dropped, ed.Whole(table))
			case table.OnCommit == catalog.DeleteRows && ed.Tx.Newest().Rows(table.OID) > 0:
				emptied = append(emptied, table)
			}
		}
		for _, table := range emptied {
			if err := emptyOnCommit(ed, table); err != nil {
				return err
			}
		}
		return cascade.DropQuietly(ed, dropped...)
	})
	return err
}

func emptyOnCommit(ed *edit.Editor, table *catalog.Table) error {
	for _, reference := range ed.Bind.Catalog.ReferencesTo(table) {
		if reference.From.OnCommit != catalog.DeleteRows {
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
				WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, reference.From.Name.Name, table.Name.Name)
		}
	}
	return truncateOne(ed, table, false)
}
