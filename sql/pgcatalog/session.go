package pgcatalog

import (
	"net/netip"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/lock"
)

// Session is what the system relations show beside the catalog.
type Session interface {
	// Rows and Bytes measure a table as the session sees it.
	Rows(table types.OID) int
	Bytes(table types.OID) int

	Databases() []Database
	Backends() []Backend
	AllLocks() []Lock
	Settings() []Setting
	PreparedStatements() []PreparedStatement
	Cursors() []Cursor
}

// Database is a database of the server.
type Database struct {
	acl.Database
	Name string
}

// Backend is a session as others see it.
type Backend struct {
	PID                       int32
	Database                  Database
	User                      types.OID
	Application, State, Query string
	Client                    netip.AddrPort // zero unless it came over TCP
	Encryption                Encryption
	WaitsForLock              bool
	// TransactionStart is zero outside a transaction, and QueryStart before the first query.
	Start, TransactionStart, QueryStart, StateChange time.Time
}

// Lock is a lock in some database.
type Lock struct {
	Database types.OID
	lock.Entry
}

// Setting is a run-time parameter. Its numbers are in Unit.
type Setting struct {
	Name, Value, Initial, Reset string
	Type, Unit, Context, Source string
	Min, Max                    string
	Choices                     []string
}

// PreparedStatement is a statement with a name.
type PreparedStatement struct {
	Name, Text      string
	Created         time.Time
	Params, Results []types.OID
	FromSQL         bool
}

// Cursor is a portal with a name.
type Cursor struct {
	Name, Text             string
	Created                time.Time
	Holds, Binary, Scrolls bool
}
