package view

import (
	"slices"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage"
)

// facts is what the system relations show besides the catalog: a pgcatalog.Session.
type facts struct {
	backend    *backend.Backend
	tx         *transaction.Transaction
	scope      *scope.Scope
	statements *statement.Set
	portals    *portal.Set
}

func (f *facts) Backends() []pgcatalog.Backend                     { return f.backend.Roster.Activity() }
func (f *facts) AllLocks() []pgcatalog.Lock                        { return f.backend.Roster.Locks() }
func (f *facts) PreparedStatements() []pgcatalog.PreparedStatement { return f.statements.List() }
func (f *facts) Cursors() []pgcatalog.Cursor                       { return f.portals.List() }

func (f *facts) Settings() []pgcatalog.Setting {
	isHidden := func(s pgcatalog.Setting) bool { return settings.MayShow(f.scope.User(), s.Name) != nil }
	return slices.DeleteFunc(f.backend.Settings.Describe(), isHidden)
}

func (f *facts) Databases() (all []pgcatalog.Database) {
	for _, db := range f.backend.Roster.Store.Databases() {
		if record := f.tx.Registry().Database(db.OID); record != nil {
			all = append(all, pgcatalog.Database{Name: db.Name, Database: *record})
		}
	}
	return all
}

func (f *facts) Rows(table types.OID) int { return f.measure(table, (*storage.Snapshot).Rows) }

func (f *facts) Bytes(table types.OID) int { return f.measure(table, (*storage.Snapshot).Bytes) }

// measure allows for a table that has just been dropped, as no lock is held on it.
func (f *facts) measure(table types.OID, size func(*storage.Snapshot, types.OID) int) int {
	if snapshot := f.tx.Store.Newest(); snapshot.Catalog().ByOID(table) != nil {
		return size(snapshot, table)
	}
	return 0
}
