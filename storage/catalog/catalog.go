// Package catalog describes the objects of one database.
//
// Invariants:
//   - A Catalog and its objects are immutable: a change makes a new Catalog, so pointer equality says
//     whether anything that a plan relied on may have changed.
//   - Catalogs share the trees that index their objects, so a change costs no more than a look-up.
package catalog

import (
	"cmp"
	"encoding/binary"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
)

// Catalog is a set of objects. Its zero value is empty.
type Catalog struct {
	byOID btree.Map[types.OID, Object] // also by the OIDs of the types that an object defines
	// byKey lists objects under the keys that the *Key functions make.
	byKey  btree.Map[string, Object]
	links  btree.Map[string, types.OID]    // by link.key
	owners btree.Map[types.OID, types.OID] // of parts
	byRole btree.Set[uint64]               // of mention
	serial Serial
}

// A Serial tells a catalog from all others. As the key of a cache, it does not keep the catalog alive.
type Serial uint64

var latestSerial atomic.Uint64

// Serial returns that of c.
func (c *Catalog) Serial() Serial { return c.serial }

// New returns the catalog of a new database.
func New() *Catalog {
	schema := func(oid, owner types.OID, name, comment string) Change {
		usable := append(acl.SchemaClass.Default(owner), acl.Item{Grantee: acl.Public, Grantor: owner, Privileges: acl.Usage})
		return Change{Object: &Schema{Ident: Ident{OID: oid, Name: Name{Name: name}, Comment: comment, Owner: owner, ACL: usable}}}
	}
	return new(Catalog).With(
		schema(11, acl.Bootstrap, SystemSchema, "system catalog schema"),
		schema(2200, acl.DatabaseOwner, PublicSchema, "standard public schema"),
		schema(13000, acl.Bootstrap, InformationSchema, ""),
		Change{Object: &Extension{
			Ident:   Ident{OID: 13900, Name: Name{SystemSchema, Packages[0].Name}, Comment: Packages[0].Comment, Owner: acl.Bootstrap},
			Version: Packages[0].Version,
		}},
	)
}

func schemaKey(name string) string    { return "s" + name }
func extensionKey(name string) string { return "e" + name }
func nameKey(name Name) string        { return "n" + name.Schema + "\x00" + name.Name }

func withOID(prefix string, oid types.OID) string {
	return string(binary.BigEndian.AppendUint32([]byte(prefix), oid))
}

func lookup[T Object](c *Catalog, key string) T {
	object, _ := c.byKey.Get(key)
	found, _ := object.(T)
	return found
}

func (c *Catalog) under(prefix string) (objects []Object) {
	c.byKey.Ascend(prefix, func(key string, object Object) bool {
		if !strings.HasPrefix(key, prefix) {
			return false
		}
		objects = append(objects, object)
		return true
	})
	return objects
}

// Schema returns a schema, or nil.
func (c *Catalog) Schema(name string) *Schema { return lookup[*Schema](c, schemaKey(name)) }

// HasSchema reports whether the schema exists.
func (c *Catalog) HasSchema(name string) bool { return c.Schema(name) != nil }

// ByOID returns the object that has, or defines a type that has, the OID; or nil.
func (c *Catalog) ByOID(oid types.OID) Object {
	if object, ok := c.byOID.Get(oid); ok {
		return object
	}
	return systemByOID(oid)
}

// ByName returns the relation or type of that name, or nil. They share one name space, because
// each table is also a type.
func (c *Catalog) ByName(name Name) Object {
	return cmp.Or(lookup[Object](c, nameKey(name)), systemByName(name))
}

// Extension returns an installed extension, or nil.
func (c *Catalog) Extension(name string) *Extension { return lookup[*Extension](c, extensionKey(name)) }

// Objects returns every object, oldest first, except indexes, which are within their tables.
func (c *Catalog) Objects() (objects []Object) {
	c.byOID.Scan(func(oid types.OID, object Object) bool {
		if _, isIndex := object.(*Index); !isIndex && object.Identity().OID == oid {
			objects = append(objects, object)
		}
		return true
	})
	return objects
}

// Size returns how many OIDs its relations, types and other objects have.
func (c *Catalog) Size() int { return c.byOID.Len() }

// TypeByOID returns a built-in or user-defined type, or nil.
func (c *Catalog) TypeByOID(oid types.OID) *types.Type {
	t := TypeOf(c.ByOID(oid))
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

// Change adds an object, replaces the one with its OID, or drops it.
type Change struct {
	Object Object
	Drop   bool
}

// copying is held while trees are copied, which writes to a part of the source that no look-up reads.
var copying sync.Mutex

// With returns the catalog that results from changes.
func (c *Catalog) With(changes ...Change) *Catalog {
	if c.serial == 0 {
		const degree = 8 // a change copies each node on the way to each of its keys, so nodes are small
		c = &Catalog{
			byOID: *btree.NewMap[types.OID, Object](degree), byKey: *btree.NewMap[string, Object](degree),
			links: *btree.NewMap[string, types.OID](degree), owners: *btree.NewMap[types.OID, types.OID](degree),
		}
	}
	copying.Lock()
	next := &Catalog{*c.byOID.Copy(), *c.byKey.Copy(), *c.links.Copy(), *c.owners.Copy(), *c.byRole.Copy(), Serial(latestSerial.Add(1))}
	copying.Unlock()
	for _, change := range changes {
		var before, after []types.OID
		oid, entered := change.Object.Identity().OID, map[place]bool{}
		old, replaces := next.byOID.Get(oid)
		if !change.Drop {
			after = RolesOf(change.Object)
			eachPlace(change.Object, func(p place, o Object) { entered[p] = true; next.set(p, o) })
		}
		if replaces { // most places stay, and deleting them first would rebalance the trees twice
			before = RolesOf(old)
			eachPlace(old, func(p place, _ Object) {
				if !entered[p] {
					next.delete(p)
				}
			})
		}
		next.indexRoles(oid, before, after)
		if change.Drop {
			next.relink(oid, old, nil)
		} else {
			next.relink(oid, old, change.Object)
		}
	}
	return next
}

// place is a key of byKey or, if that is empty, of byOID.
type place struct {
	key string
	oid types.OID
}

func (c *Catalog) set(p place, object Object) {
	if p.key == "" {
		c.byOID.Set(p.oid, object)
	} else {
		c.byKey.Set(p.key, object)
	}
}

func (c *Catalog) delete(p place) {
	if p.key == "" {
		c.byOID.Delete(p.oid)
	} else {
		c.byKey.Delete(p.key)
	}
}

// eachPlace visits the places under which an object and its indexes are found.
func eachPlace(object Object, visit func(place, Object)) {
	id := object.Identity()
	byOID := func(oid types.OID, o Object) { visit(place{oid: oid}, o) }
	byKey := func(key string, o Object) { visit(place{key: key}, o) }
	byOID(id.OID, object)
	if t := TypeOf(object); t != nil {
		byOID(t.OID, object)
		byOID(t.Array.OID, object)
	}
	switch o := object.(type) {
	case *Schema:
		byKey(schemaKey(id.Name.Name), o)
	case *Function:
		byKey(withOID(functionKey(id.Name), id.OID), o)
	case *Extension:
		byKey(extensionKey(id.Name.Name), o)
	case *Table:
		byKey(nameKey(id.Name), o)
		for _, index := range o.Indexes {
			byOID(index.OID, index)
			byKey(nameKey(index.Name), index)
		}
	default:
		byKey(nameKey(id.Name), o)
	}
}

// WithoutTemporary returns the catalog without the objects that belong to sessions.
func (c *Catalog) WithoutTemporary() *Catalog {
	var drops []Change
	for _, schema := range c.under(schemaKey(temporaryPrefix)) {
		for _, object := range append(c.Members(schema.Identity().Name.Name), schema) {
			drops = append(drops, Change{object, true})
		}
	}
	if drops == nil {
		return c
	}
	return c.With(drops...)
}
