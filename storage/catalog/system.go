package catalog

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// System is what every database has and none stores: the relations and domains of pg_catalog and
// information_schema. ByName and ByOID find its objects, but they are not among a Catalog's Objects.
type System struct {
	// Catalog returns the objects. Its tables have no rows in storage, and its views have no Query.
	Catalog func() *Catalog
	// Query returns the query of a view.
	Query func(view types.OID) *expr.Query
}

var system = System{Catalog: func() *Catalog { return &empty }}

var empty Catalog

// DefineSystem must be called before any catalog is in use.
func DefineSystem(s System) { system = s }

// firstSystemOID keeps the look-up of the commonest built-in types away from the system's objects.
const firstSystemOID = 71

func systemByOID(oid types.OID) Object {
	if oid < firstSystemOID || oid >= types.FirstUserOID {
		return nil
	}
	object, _ := system.Catalog().byOID.Get(oid)
	return object
}

func systemByName(name Name) Object {
	if name.Schema != SystemSchema && name.Schema != InformationSchema {
		return nil
	}
	return lookup[Object](system.Catalog(), nameKey(name))
}

// IsSystem reports whether the OID is that of an object of the System.
func IsSystem(oid types.OID) bool { return systemByOID(oid) != nil }

// CheckNotSystem fails for an object of the System, which cannot be changed or have its rows locked.
func CheckNotSystem(oid types.OID) error {
	if object := systemByOID(oid); object != nil {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, object.Identity().Name.Name)
	}
	return nil
}

// Definition returns the view's query, even if it is a view of the System.
func (v *View) Definition() *expr.Query {
	if v.Query == nil {
		return system.Query(v.OID)
	}
	return v.Query
}
