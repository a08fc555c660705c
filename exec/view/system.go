// Package view shows a session to the layers below it, which must not import it: built-in functions
// see a Session, and type codecs and scans of the system relations see a System.
//
// Invariants:
//   - Every answer comes from the session's live state. The one thing kept is the reader of the system
//     relations, and only while the catalog, the user and the settings that it prints by are the same.
package view

import (
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// System is the objects that a session can name. It is a types.Resolver and an operator.System.
type System struct {
	facts
	reader  *pgcatalog.Reader
	dialect uint64 // under which that was made
}

// NewSystem returns the system relations of a session.
func NewSystem(b *backend.Backend, tx *transaction.Transaction, s *scope.Scope, statements *statement.Set, portals *portal.Set) *System {
	return &System{facts: facts{b, tx, s, statements, portals}}
}

// Reader returns the system relations as they are now.
func (s *System) Reader() *pgcatalog.Reader { return s.readerUnder(s.tx.Catalog()) }

func (s *System) readerUnder(objects *catalog.Catalog) *pgcatalog.Reader {
	dialect := s.tx.Settings().Dialect
	if s.reader == nil || s.reader.Catalog != objects || s.dialect != dialect || s.reader.User != s.scope.User() {
		names := pgcatalog.Names{Env: s.scope.BindEnv()}
		names.Catalog = objects
		s.reader, s.dialect = pgcatalog.NewReader(names, &s.facts), dialect
	}
	return s.reader
}

func (s *System) Scan(under *catalog.Catalog, table *catalog.Table, positions []int) ([]*types.Column, int) {
	return s.readerUnder(under).Scan(table, positions)
}

func (s *System) Seek(under *catalog.Catalog, table *catalog.Table, positions, keyed []int, values []*types.Column) ([]*types.Column, int, bool) {
	return s.readerUnder(under).Seek(table, positions, keyed, values)
}

func (s *System) Entries(under *catalog.Catalog, table *catalog.Table, def *catalog.Index) index.Runs {
	return s.readerUnder(under).Entries(table, def)
}

func (s *System) TypeByOID(oid types.OID) *types.Type { return s.tx.Catalog().TypeByOID(oid) }

func (s *System) TypeByName(text string) (*types.Type, error) {
	return s.scope.BindEnv().TypeByName(text)
}

func (s *System) TypeName(t *types.Type, typmod types.Typmod) string {
	return s.scope.BindEnv().TypeName(t, typmod)
}

func (s *System) RelationByName(text string) (types.OID, error) {
	return s.scope.BindEnv().RelationByName(text)
}

func (s *System) RelationName(oid types.OID) string { return s.Reader().RelationName(oid) }

func (s *System) ObjectByName(alias types.OID, text string) (types.OID, error) {
	return s.Reader().ObjectByName(alias, text)
}

func (s *System) ObjectName(alias, oid types.OID) string {
	return s.Reader().ObjectName(alias, oid)
}
