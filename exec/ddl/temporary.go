package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// DropTemporary drops a session's temporary objects, and their schema.
func DropTemporary(env Env) error {
	_, err := env.attempt("", func(s *statement) error {
		if schema := s.Bind.Catalog.Schema(s.Bind.TemporarySchema); schema != nil {
			return s.dropQuietly(s.whole(schema))
		}
		return nil
	})
	return err
}

// BeforeCommit does what ON COMMIT asks for a session's temporary tables.
func BeforeCommit(env Env) error {
	_, err := env.attempt("", func(s *statement) error {
		var dropped []*part
		var emptied []*catalog.Table
		for _, object := range s.Bind.Catalog.Members(s.Bind.TemporarySchema) {
			switch table, ok := object.(*catalog.Table); {
			case !ok:
			case table.OnCommit == catalog.DropTable:
				dropped = append(dropped, s.whole(table))
			case table.OnCommit == catalog.DeleteRows && s.Tx.Newest().Rows(table.OID) > 0:
				emptied = append(emptied, table)
			}
		}
		for _, table := range emptied {
			if err := s.emptyOnCommit(table); err != nil {
				return err
			}
		}
		return s.dropQuietly(dropped...)
	})
	return err
}

func (s *statement) emptyOnCommit(table *catalog.Table) error {
	for _, reference := range s.Bind.Catalog.ReferencesTo(table) {
		if reference.From.OnCommit != catalog.DeleteRows {
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
				WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, reference.From.Name.Name, table.Name.Name)
		}
	}
	return s.truncateOne(table, false)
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

// refuseIfForeign keeps even a superuser from changing another session's temporary table.
func (s *statement) refuseIfForeign(object catalog.Object, verb string) error {
	if id := object.Identity(); id.IsTemporary() && id.Name.Schema != s.Bind.TemporarySchema {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot %s temporary tables of other sessions", verb)
	}
	return nil
}
