// Package inspect holds the functions that tell about the objects of the catalog: their visibility,
// comments, sizes and privileges.
//
// Invariant: a function reads the catalog as it is at the call, and changes nothing in it. Only those that
// signal another session have an effect.
package inspect

import (
	"net/netip"
	"slices"
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Session is the part of a session that these functions use.
type Session interface {
	Catalog() *catalog.Catalog
	System() System
	TemporarySchema() string
	// DatabaseOID returns 0 if there is no such database.
	DatabaseOID(name string) types.OID
	DatabaseSize(database types.OID) (bytes int64, exists bool)
	ServerStart() time.Time
	// Addresses returns the client's and the server's end of the connection, or zeros unless it is over TCP.
	Addresses() [2]netip.AddrPort
	// SystemUser returns how and as whom the client has proved itself, or "" if it was trusted.
	SystemUser() string
	Rows(table types.OID) int
	// Signal cancels the statement of a session, or ends the session and waits up to patience for
	// that. It reports whether there is one.
	Signal(pid int32, terminate bool, patience time.Duration) (bool, error)
}

// System answers as the system relations would. A class is the name of one of them.
type System interface {
	Visible(class string, oid types.OID) (visible, exists bool)
	Description(class string, oid types.OID, column int32) string
	Describe(class, oid types.OID, column int32) string
	Size(relation catalog.Object) int64
	Function(oid types.OID) *catalog.Function
}

// Builtins is the family's table.
var Builtins = slices.Concat(typeFunctions, objectFunctions, sizeFunctions, privilegeFunctions, aclFunctions, standardFunctions, serverFunctions, propertyFunctions)

func session(r functions.Row) Session { return r.Session.(Session) }

func oidArg(r functions.Row, n int) types.OID { return functions.Arg[types.OID](r, n) }

func stable[R any](name string, result types.Of[R], f func(functions.Row) (R, error), args ...types.Ref) functions.Builtin {
	return functions.Rowwise(name, functions.Args(args...), result, f).Stable()
}

// orNull makes NULL of the zero value.
func orNull[T comparable](v T) (zero T, err error) {
	if v == zero {
		err = functions.ErrNull
	}
	return v, err
}

// relation returns the relation with the OID, or nil.
func relation(r functions.Row, oid types.OID) catalog.Object {
	if object := session(r).Catalog().ByOID(oid); catalog.KindOf(object).IsRelation() && object.Identity().OID == oid {
		return object
	}
	return nil
}
