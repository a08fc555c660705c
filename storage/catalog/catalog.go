// Package catalog describes the objects of one database.
//
// A Catalog and its objects are immutable: a change makes a new Catalog, so pointer equality says
// whether anything that a plan relied on may have changed.
package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// The schemas that every database has.
const (
	SystemSchema = "pg_catalog"
	PublicSchema = "public"
)

// Catalog is a set of objects.
type Catalog struct {
	byOID      map[types.OID]Object // also by the OIDs of the types that an object defines
	byName     map[Name]Object
	extensions map[string]*Extension
}

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{map[types.OID]Object{}, map[Name]Object{}, map[string]*Extension{}}
}

// HasSchema reports whether the schema exists.
func (c *Catalog) HasSchema(name string) bool { return name == SystemSchema || name == PublicSchema }

// ByOID returns the object that has, or defines a type that has, the OID; or nil.
func (c *Catalog) ByOID(oid types.OID) Object { return c.byOID[oid] }

// ByName returns the table, view or type of that name, or nil. They share one name space, because
// each relation is also a type.
func (c *Catalog) ByName(name Name) Object { return c.byName[name] }

// Extension returns an installed extension, or nil.
func (c *Catalog) Extension(name string) *Extension { return c.extensions[name] }

// Objects returns every object, oldest first, except indexes, which are within their tables.
func (c *Catalog) Objects() []Object {
	all := slices.Compact(slices.SortedFunc(maps.Values(c.byOID), func(a, b Object) int {
		return cmp.Compare(a.Identity().OID, b.Identity().OID)
	}))
	return slices.DeleteFunc(all, func(object Object) bool {
		_, isIndex := object.(*Index)
		return isIndex
	})
}

// TypeByOID returns a built-in or user-defined type, or nil.
func (c *Catalog) TypeByOID(oid types.OID) *types.Type {
	t := TypeOf(c.byOID[oid])
	switch {
	case t == nil:
		return types.ByOID(oid)
	case t.OID == oid:
		return t
	case t.Array.OID == oid:
		return t.Array
	}
	return nil
}

// TypeOf returns the type that an object defines, or nil.
func TypeOf(object Object) *types.Type {
	switch o := object.(type) {
	case *Table:
		return o.RowType
	case *View:
		return o.RowType
	case *Type:
		return o.Type
	}
	return nil
}

// Change adds an object, replaces the one with its OID, or drops it.
type Change struct {
	Object Object
	Drop   bool
}

// With returns the catalog that results from changes.
func (c *Catalog) With(changes ...Change) *Catalog {
	next := &Catalog{maps.Clone(c.byOID), maps.Clone(c.byName), maps.Clone(c.extensions)}
	for _, change := range changes {
		if old := next.byOID[change.Object.Identity().OID]; old != nil {
			next.index(old, true)
		}
		next.index(change.Object, change.Drop)
	}
	return next
}

func (c *Catalog) index(object Object, drop bool) {
	id := object.Identity()
	setOrDelete(c.byOID, id.OID, object, drop)
	if extension, ok := object.(*Extension); ok {
		setOrDelete(c.extensions, id.Name.Name, extension, drop)
		return
	}
	setOrDelete(c.byName, id.Name, object, drop)
	if table, ok := object.(*Table); ok {
		for _, index := range table.Indexes {
			setOrDelete(c.byOID, index.OID, Object(index), drop)
			setOrDelete(c.byName, index.Name, Object(index), drop)
		}
	}
	t := TypeOf(object)
	setOrDelete(c.byOID, t.OID, object, drop)
	setOrDelete(c.byOID, t.Array.OID, object, drop)
}

func setOrDelete[K comparable, V any](m map[K]V, key K, value V, drop bool) {
	if drop {
		delete(m, key)
	} else {
		m[key] = value
	}
}
