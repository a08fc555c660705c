package acl

import "encoding/binary"

// The roles that every server has, under PostgreSQL's OIDs.
const (
	// Public stands for every role in a List. It is not a role.
	Public OID = 0
	// Bootstrap is the first superuser, who owns the system's objects.
	Bootstrap       OID = 10
	Monitor         OID = 3373
	ReadAllSettings OID = 3374
	ReadAllStats    OID = 3375
	StatScanTables  OID = 3377
	SignalBackend   OID = 4200
	Checkpoint      OID = 4544
	DatabaseOwner   OID = 6171
	ReadAllData     OID = 6181
	WriteAllData    OID = 6182
	MaintainAll     OID = 6337
)

var predefined = map[OID]string{
	Monitor: "pg_monitor", ReadAllSettings: "pg_read_all_settings", ReadAllStats: "pg_read_all_stats",
	StatScanTables: "pg_stat_scan_tables", SignalBackend: "pg_signal_backend", Checkpoint: "pg_checkpoint",
	DatabaseOwner: "pg_database_owner", ReadAllData: "pg_read_all_data", WriteAllData: "pg_write_all_data", MaintainAll: "pg_maintain",
}

// IsPinned reports whether the system needs a role.
func IsPinned(role OID) bool { return role == Bootstrap || predefined[role] != "" }

// NoLimit is a ConnectionLimit that limits nothing.
const NoLimit = -1

// Record is a *Role, *Membership, *Database, *Settings or *Server.
type Record interface {
	// keys returns where a Registry lists the record. The first is its identity.
	keys() []string
	// needs returns the identities of the records that must exist while this one does.
	needs() []string
}

// Role is a user or a group.
type Role struct {
	OID     OID
	Name    string
	Comment string

	Superuser, Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool

	ConnectionLimit int32
	// Verifier is a SCRAM verifier as pg_authid shows it, or "" for a role without a password.
	Verifier string
	// ValidUntil is the timestamptz at which the password expires, or nil.
	ValidUntil *int64
}

// Membership is one grant of a role to another.
type Membership struct {
	OID                   OID
	Role, Member, Grantor OID
	Admin, Inherit, Set   bool
}

// Database is who may use a database.
type Database struct {
	OID, Owner      OID
	ACL             List
	Comment         string
	ConnectionLimit int32

	IsTemplate, TakesConnections bool
}

// NewDatabase returns the record of a database that was created without options.
func NewDatabase(owner OID) Database {
	return Database{Owner: owner, ConnectionLimit: NoLimit, TakesConnections: true}
}

// Guard returns the database's owner and privileges.
func (d *Database) Guard() Guard { return Guard{Class: DatabaseClass, Owner: d.Owner, ACL: d.ACL} }

// Settings is what the sessions of a role start with in a database. Either may be 0, for any.
type Settings struct {
	Role, Database OID
	Values         []string // each as name=value
}

// Server is the one record about the server as a whole.
type Server struct {
	// Secret is random. The salts that unknown users are shown derive from it.
	Secret string
	// Offered is a verifier for the password that the server was last started with.
	Offered string
}

// The prefixes of keys.
const (
	serverKey     = "g"
	roleKey       = "r"
	nameKey       = "n"
	membershipKey = "m"
	databaseKey   = "d"
	settingsKey   = "s"
	neederKey     = "<"
)

func key(prefix string, oids ...OID) string {
	k := []byte(prefix)
	for _, oid := range oids {
		k = binary.BigEndian.AppendUint32(k, oid)
	}
	return string(k)
}

func keysOf(prefix string, oids ...OID) (keys []string) {
	for _, oid := range oids {
		if oid != 0 {
			keys = append(keys, key(prefix, oid))
		}
	}
	return keys
}

func (r *Role) keys() []string { return []string{key(roleKey, r.OID), nameKey + r.Name} }
func (m *Membership) keys() []string {
	return []string{key(membershipKey, m.Member, m.Role, m.Grantor)}
}
func (s *Server) keys() []string   { return []string{serverKey} }
func (d *Database) keys() []string { return []string{key(databaseKey, d.OID)} }
func (s *Settings) keys() []string { return []string{key(settingsKey, s.Database, s.Role)} }

func (s *Server) needs() []string     { return nil }
func (r *Role) needs() []string       { return nil }
func (m *Membership) needs() []string { return keysOf(roleKey, m.Role, m.Member, m.Grantor) }
func (d *Database) needs() []string   { return keysOf(roleKey, append(d.ACL.Roles(), d.Owner)...) }
func (s *Settings) needs() []string {
	return append(keysOf(roleKey, s.Role), keysOf(databaseKey, s.Database)...)
}
