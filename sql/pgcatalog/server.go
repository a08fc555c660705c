package pgcatalog

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

const (
	utf8Encoding      = 6
	defaultTablespace = 1663
)

var pgDatabase = projectLive(func(r *Reader) []Database { return r.session.Databases() },
	col("oid", types.OIDType, func(d Database) types.OID { return d.OID }),
	col("datname", types.Name, func(d Database) string { return d.Name }),
	col("datdba", types.OIDType, func(d Database) types.OID { return d.Owner }),
	same[Database]("encoding", types.Int4, utf8Encoding),
	same[Database]("datlocprovider", types.Char, 'c'),
	col("datistemplate", types.Bool, func(d Database) bool { return d.IsTemplate }),
	col("datallowconn", types.Bool, func(d Database) bool { return d.TakesConnections }),
	same[Database]("dathasloginevt", types.Bool, false),
	col("datconnlimit", types.Int4, func(d Database) int32 { return d.ConnectionLimit }),
	same[Database]("datfrozenxid", types.XID, 0),
	same[Database]("datminmxid", types.XID, 0),
	same[Database]("dattablespace", types.OIDType, defaultTablespace),
	same[Database]("datcollate", types.Text, "C.UTF-8"),
	same[Database]("datctype", types.Text, "C.UTF-8"),
	null[Database]("datlocale", types.Text),
	null[Database]("daticurules", types.Text),
	null[Database]("datcollversion", types.Text),
	privileges("datacl", func(d Database) acl.List { return d.ACL }),
)

// moment returns a column of times, with NULL in place of the zero time.
func moment[R any](name string, f func(R) time.Time) column[R] {
	return opt(name, types.TimestampTZ, func(row R) datetime.Timestamp { return when(!f(row).IsZero(), datetime.FromGo(f(row))) })
}

// backends tells no more of another role's session than that it is there, unless the user may know.
func backends(r *Reader) []Backend {
	return mapped(r.session.Backends(), func(b Backend) Backend {
		if r.User.Inherits(b.User) || r.User.Inherits(acl.ReadAllStats) {
			return b
		}
		return Backend{PID: b.PID, Database: b.Database, User: b.User, Application: b.Application, Query: "<insufficient privilege>"}
	})
}

func (b Backend) isHidden() bool { return b.State == "" }

func (b Backend) isIdle() bool { return !b.isHidden() && b.State != "active" }

var pgStatActivity = projectLive(backends,
	col("datid", types.OIDType, func(b Backend) types.OID { return b.Database.OID }),
	col("datname", types.Name, func(b Backend) string { return b.Database.Name }),
	col("pid", types.Int4, func(b Backend) int32 { return b.PID }),
	null[Backend]("leader_pid", types.Int4),
	col("usesysid", types.OIDType, func(b Backend) types.OID { return b.User }),
	ask("usename", types.Name, func(r *Reader, b Backend) string { return r.roleName(b.User) }),
	col("application_name", types.Text, func(b Backend) string { return b.Application }),
	lookUp("client_addr", types.Inet, func(_ *Reader, b Backend) (netip.Prefix, bool) { return types.HostAddress(b.Client.Addr()) }),
	null[Backend]("client_hostname", types.Text),
	opt("client_port", types.Int4, func(b Backend) int32 { return cmp.Or(int32(b.Client.Port()), -1) }),
	moment("backend_start", func(b Backend) time.Time { return b.Start }),
	moment("xact_start", func(b Backend) time.Time { return b.TransactionStart }),
	moment("query_start", func(b Backend) time.Time { return b.QueryStart }),
	moment("state_change", func(b Backend) time.Time { return b.StateChange }),
	opt("wait_event_type", types.Text, func(b Backend) string {
		return cmp.Or(when(b.WaitsForLock, "Lock"), when(b.isIdle(), "Client"))
	}),
	opt("wait_event", types.Text, func(b Backend) string {
		return cmp.Or(when(b.WaitsForLock, "relation"), when(b.isIdle(), "ClientRead"))
	}),
	opt("state", types.Text, func(b Backend) string { return b.State }),
	null[Backend]("backend_xid", types.XID),
	null[Backend]("backend_xmin", types.XID),
	null[Backend]("query_id", types.Int8),
	col("query", types.Text, func(b Backend) string { return b.Query }),
	opt("backend_type", types.Text, func(b Backend) string { return when(!b.isHidden(), "client backend") }),
)

// locks leaves out those that are held on objects other than relations.
func locks(r *Reader) []Lock {
	return slices.DeleteFunc(r.session.AllLocks(), func(l Lock) bool {
		object := r.Catalog.ByOID(types.OID(l.ID))
		return l.Granted && !l.isAdvisory() && object != nil && !catalog.KindOf(object).IsRelation()
	})
}

func (l Lock) isAdvisory() bool { return l.Kind == lock.Advisory || l.Kind == lock.AdvisoryPair }

// kind calls the wait for a row or key one for the transaction that has it, as it is in PostgreSQL.
func (l Lock) kind() string {
	return cmp.Or(when(l.isAdvisory(), "advisory"), when(l.Kind == lock.Object, "relation"), "transactionid")
}

func (l Lock) mode() string {
	if l.kind() == "transactionid" {
		return lock.Share.String()
	}
	return l.Mode.String()
}

var pgLocks = projectLive(locks,
	col("locktype", types.Text, Lock.kind),
	col("database", types.OIDType, func(l Lock) types.OID { return l.Database }),
	opt("relation", types.OIDType, func(l Lock) types.OID { return when(l.Kind == lock.Object, types.OID(l.ID)) }),
	null[Lock]("page", types.Int4),
	null[Lock]("tuple", types.Int2),
	null[Lock]("virtualxid", types.Text),
	null[Lock]("transactionid", types.XID),
	lookUp("classid", types.OIDType, func(_ *Reader, l Lock) (types.OID, bool) { return types.OID(l.ID >> 32), l.isAdvisory() }),
	lookUp("objid", types.OIDType, func(_ *Reader, l Lock) (types.OID, bool) { return types.OID(l.ID), l.isAdvisory() }),
	opt("objsubid", types.Int2, func(l Lock) int16 {
		return when[int16](l.isAdvisory(), 1) + when[int16](l.Kind == lock.AdvisoryPair, 1)
	}),
	col("virtualtransaction", types.Text, func(l Lock) string { return strconv.Itoa(int(l.PID)) + "/0" }),
	col("pid", types.Int4, func(l Lock) int32 { return l.PID }),
	col("mode", types.Text, Lock.mode),
	col("granted", types.Bool, func(l Lock) bool { return l.Granted }),
	same[Lock]("fastpath", types.Bool, false),
	null[Lock]("waitstart", types.TimestampTZ),
)

var pgSettings = projectLive(func(r *Reader) []Setting { return r.session.Settings() },
	col("name", types.Text, func(s Setting) string { return s.Name }),
	col("setting", types.Text, func(s Setting) string { return s.Value }),
	opt("unit", types.Text, func(s Setting) string { return s.Unit }),
	same[Setting]("category", types.Text, "Ungrouped"),
	same[Setting]("short_desc", types.Text, ""),
	null[Setting]("extra_desc", types.Text),
	col("context", types.Text, func(s Setting) string { return s.Context }),
	col("vartype", types.Text, func(s Setting) string { return s.Type }),
	col("source", types.Text, func(s Setting) string { return s.Source }),
	opt("min_val", types.Text, func(s Setting) string { return s.Min }),
	opt("max_val", types.Text, func(s Setting) string { return s.Max }),
	list("enumvals", types.Text, func(s Setting) []string { return s.Choices }),
	col("boot_val", types.Text, func(s Setting) string { return s.Initial }),
	col("reset_val", types.Text, func(s Setting) string { return s.Reset }),
	null[Setting]("sourcefile", types.Text),
	null[Setting]("sourceline", types.Int4),
	same[Setting]("pending_restart", types.Bool, false),
)

var pgPreparedStatements = projectLive(func(r *Reader) []PreparedStatement { return r.session.PreparedStatements() },
	col("name", types.Text, func(p PreparedStatement) string { return p.Name }),
	col("statement", types.Text, func(p PreparedStatement) string { return p.Text }),
	moment("prepare_time", func(p PreparedStatement) time.Time { return p.Created }),
	list("parameter_types", types.RegType, func(p PreparedStatement) []types.OID { return append([]types.OID{}, p.Params...) }),
	list("result_types", types.RegType, func(p PreparedStatement) []types.OID { return p.Results }),
	col("from_sql", types.Bool, func(p PreparedStatement) bool { return p.FromSQL }),
	null[PreparedStatement]("generic_plans", types.Int8),
	null[PreparedStatement]("custom_plans", types.Int8),
)

var pgCursors = projectLive(func(r *Reader) []Cursor { return r.session.Cursors() },
	col("name", types.Text, func(c Cursor) string { return c.Name }),
	col("statement", types.Text, func(c Cursor) string { return c.Text }),
	col("is_holdable", types.Bool, func(c Cursor) bool { return c.Holds }),
	col("is_binary", types.Bool, func(c Cursor) bool { return c.Binary }),
	col("is_scrollable", types.Bool, func(c Cursor) bool { return c.Scrolls }),
	moment("creation_time", func(c Cursor) time.Time { return c.Created }),
)
