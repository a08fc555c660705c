package catalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// A link leads from something that an object has to its OID. So it outlasts a change to the rest of the object.
type link struct {
	by   linkKind
	oid  types.OID
	name Name
}

type linkKind byte

const (
	byKind linkKind = iota
	bySchema
	byNeed
	byConstraintName
)

// key is followed by the object's OID in the catalog's tree.
func (l link) key() string {
	return withOID(string(l.by)+l.name.Schema+"\x00"+l.name.Name+"\x00", l.oid)
}

func (c *Catalog) linked(l link) (objects []Object) {
	prefix := l.key()
	c.links.Ascend(prefix, func(key string, oid types.OID) bool {
		within := strings.HasPrefix(key, prefix)
		if within {
			objects = append(objects, c.ByOID(oid))
		}
		return within
	})
	return objects
}

func kindLink(kind Kind) link       { return link{by: byKind, name: Name{Name: string(kind)}} }
func schemaLink(schema string) link { return link{by: bySchema, name: Name{Schema: schema}} }
func needLink(oid types.OID) link   { return link{by: byNeed, oid: oid} }
func constraintLink(name Name) link { return link{by: byConstraintName, name: name} }

// OfKind returns those of Objects that are of a kind.
func (c *Catalog) OfKind(kind Kind) []Object { return c.linked(kindLink(kind)) }

// Members returns those of Objects that are in a schema.
func (c *Catalog) Members(schema string) []Object { return c.linked(schemaLink(schema)) }

// Dependents returns those of Objects whose Needs has oid.
func (c *Catalog) Dependents(oid types.OID) []Object { return c.linked(needLink(oid)) }

// Constrained returns the tables and domains of a schema that have a constraint of that name.
func (c *Catalog) Constrained(name Name) []Object { return c.linked(constraintLink(name)) }

// OwnerOfPart returns the table, view or domain that has the constraint, trigger or policy with an OID, or nil.
func (c *Catalog) OwnerOfPart(oid types.OID) Object {
	if owner, ok := c.owners.Get(oid); ok {
		return c.ByOID(owner)
	}
	return nil
}

// relink replaces the links of one version of an object by those of another. Either may be nil.
func (c *Catalog) relink(oid types.OID, old, current Object) {
	before, after := traitsOf(old), traitsOf(current)
	unlink, enter := func(l link) { c.links.Delete(withOID(l.key(), oid)) }, func(l link) { c.links.Set(withOID(l.key(), oid), oid) }
	follow(before.own, after.own, unlink, enter)
	follow(before.needs, after.needs, func(n types.OID) { unlink(needLink(n)) }, func(n types.OID) { enter(needLink(n)) })
	follow(before.parts, after.parts, func(part types.OID) { c.owners.Delete(part) }, func(part types.OID) { c.owners.Set(part, oid) })
	unname := func(name string) { unlink(constraintLink(Name{before.schema, name})) }
	if before.schema != after.schema {
		follow(before.constraints, nil, unname, nil)
		before.constraints = nil
	}
	follow(before.constraints, after.constraints, unname, func(name string) { enter(constraintLink(Name{after.schema, name})) })
}

// follow turns one set into another. It is quick if their lists differ in one place.
func follow[T comparable](before, after []T, remove, add func(T)) {
	same := func(a, b *T) bool { return *a == *b }
	for _, item := range lists.Changed(before, after, same) {
		if !slices.Contains(after, item) {
			remove(item)
		}
	}
	for _, item := range lists.Changed(after, before, same) {
		add(item)
	}
}

// traits is what leads to an object.
type traits struct {
	schema       string
	own          []link
	needs, parts []types.OID
	constraints  []string
}

func traitsOf(object Object) traits {
	if object == nil {
		return traits{}
	}
	id := object.Identity()
	return traits{id.Name.Schema, []link{kindLink(KindOf(object)), schemaLink(id.Name.Schema)}, id.Needs, partOIDs(object), ConstraintNames(object)}
}

func partOIDs(object Object) (oids []types.OID) {
	for _, constraint := range Constraints(object) {
		oids = append(oids, constraint.OID)
	}
	if table := Triggered(object); table != nil {
		for _, index := range table.Indexes {
			if index.Constraint != 0 {
				oids = append(oids, index.Constraint)
			}
		}
		for i := range table.Triggers {
			oids = append(oids, table.Triggers[i].OID)
		}
		for i := range table.Security.Policies {
			oids = append(oids, table.Security.Policies[i].OID)
		}
	}
	return oids
}
