package exec

import (
	"maps"
	"slices"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions/inspect"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// systemCache is a reader of the system relations, and the settings under which it was made.
type systemCache struct {
	reader  *pgcatalog.Reader
	dialect uint64
}

func (s *Session) system() *pgcatalog.Reader { return s.systemUnder(s.tx.Catalog()) }

func (s *Session) systemUnder(objects *catalog.Catalog) *pgcatalog.Reader {
	c, dialect := &s.systemCache, s.settings.Current().Dialect
	if c.reader == nil || c.reader.Catalog != objects || c.dialect != dialect || c.reader.User != s.user() {
		names := s.names()
		names.Catalog = objects
		*c = systemCache{pgcatalog.NewReader(names, sessionView{s}), dialect}
	}
	return c.reader
}

func (s *Session) names() pgcatalog.Names {
	return pgcatalog.Names{Env: s.bindEnv()}
}

// The methods that follow make sessionView a pgcatalog.Session, an inspect.Session and an operator.System.

func (v sessionView) Catalog() *catalog.Catalog { return v.s.tx.Catalog() }
func (v sessionView) System() inspect.System    { return v.s.system() }
func (v sessionView) TemporarySchema() string   { return v.s.temporarySchema }

func (v sessionView) Settings() []pgcatalog.Setting {
	return slices.DeleteFunc(v.s.settings.Describe(), func(s pgcatalog.Setting) bool { return settings.MayShow(v.s.user(), s.Name) != nil })
}

func (v sessionView) Scan(under *catalog.Catalog, table *catalog.Table, positions []int) ([]*types.Column, int) {
	return v.s.systemUnder(under).Scan(table, positions)
}

func (v sessionView) Needs(root any, owner catalog.Object) []catalog.Ref {
	return ddl.Needs(v.s.bindEnv(), root, owner)
}

func (v sessionView) Rows(table types.OID) int  { return v.measure(table, (*storage.Snapshot).Rows) }
func (v sessionView) Bytes(table types.OID) int { return v.measure(table, (*storage.Snapshot).Bytes) }

// measure allows for a table that has just been dropped, as no lock is held on it.
func (v sessionView) measure(table types.OID, f func(*storage.Snapshot, types.OID) int) int {
	if snapshot := v.s.tx.Newest(); snapshot.Catalog().ByOID(table) != nil {
		return f(snapshot, table)
	}
	return 0
}

func (v sessionView) Databases() (all []pgcatalog.Database) {
	for _, db := range v.s.engine.store.Databases() {
		if record := v.s.registry().Database(db.OID); record != nil {
			all = append(all, pgcatalog.Database{Name: db.Name, Database: *record})
		}
	}
	return all
}

func (v sessionView) DatabaseOID(name string) types.OID { return v.s.engine.store.DatabaseOID(name) }

func (v sessionView) DatabaseSize(oid types.OID) (int64, bool) { return v.s.engine.store.Bytes(oid) }

func (v sessionView) PreparedStatements() (all []pgcatalog.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(v.s.statements)) {
		if st := v.s.statements[name]; name != "" {
			p := pgcatalog.PreparedStatement{Name: name, Text: st.text, Created: st.created, Params: st.declared, FromSQL: st.fromSQL}
			for _, column := range st.columns {
				p.Results = append(p.Results, column.Type.OID)
			}
			all = append(all, p)
		}
	}
	return all
}

func (v sessionView) Cursors() (all []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(v.s.portals.byName)) {
		if p := v.s.portals.byName[name]; name != "" {
			all = append(all, pgcatalog.Cursor{
				Name: name, Text: p.stmt.text, Created: p.created, Holds: p.holds, Binary: p.formats.Binary(0), Scrolls: p.scrolls,
			})
		}
	}
	return all
}
