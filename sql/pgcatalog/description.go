package pgcatalog

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// address is an object, or a column of one, as pg_description and pg_depend refer to it.
type address struct {
	class, oid types.OID
	column     int32
}

func classOID(name string) types.OID {
	return oidOf(system().catalog.ByName(catalog.Name{Schema: catalog.SystemSchema, Name: name}))
}

func addressIn(class string, oid types.OID) address { return address{class: classOID(class), oid: oid} }

func addressOf(object catalog.Object) address {
	switch o := object.(type) {
	case *catalog.Schema:
		return addressIn("pg_namespace", o.OID)
	case *catalog.Extension:
		return addressIn("pg_extension", o.OID)
	case *catalog.Function:
		return addressIn("pg_proc", o.OID)
	case *catalog.Type:
		return addressIn("pg_type", o.Type.OID)
	}
	return addressIn("pg_class", oidOf(object))
}

func columnAddress(relation types.OID, number int16) address {
	return address{classOID("pg_class"), relation, int32(number)}
}

type description struct {
	address
	text string
}

func descriptions(r *Reader) (all []description) {
	for _, object := range r.all() {
		all = appendPartDescriptions(appendDescriptions(all, object), object)
	}
	return all
}

// appendDescriptions appends the comments on an object and on its columns.
func appendDescriptions(all []description, object catalog.Object) []description {
	if comment := object.Identity().Comment; comment != "" {
		all = append(all, description{addressOf(object), comment})
	}
	columns := catalog.ColumnsOf(object)
	for i := range columns {
		if c := &columns[i]; c.Comment != "" {
			all = append(all, description{columnAddress(oidOf(object), c.Number), c.Comment})
		}
	}
	return all
}

// appendPartDescriptions appends those on its constraints, triggers and policies.
func appendPartDescriptions(all []description, object catalog.Object) []description {
	add := func(class string, oid types.OID, comment string) {
		if comment != "" {
			all = append(all, description{addressIn(class, oid), comment})
		}
	}
	for _, c := range constraintsOf(object) {
		add("pg_constraint", c.OID, c.Comment)
	}
	if table := catalog.Triggered(object); table != nil {
		for _, t := range table.Triggers {
			add("pg_trigger", t.OID, t.Comment)
		}
		for _, p := range table.Security.Policies {
			add("pg_policy", p.OID, p.Comment)
		}
	}
	return all
}

var pgDescription = project(descriptions,
	col("objoid", types.OIDType, func(d description) types.OID { return d.oid }).found(byOID),
	col("classoid", types.OIDType, func(d description) types.OID { return d.class }),
	col("objsubid", types.Int4, func(d description) int32 { return d.column }),
	col("description", types.Text, func(d description) string { return d.text }),
).about(0, 0.2)

// Description returns the comment on an object of the named class or, for "", of any; or "".
func (r *Reader) Description(class string, oid types.OID, column int32) string {
	var known []description
	if object := r.Catalog.ByOID(oid); object != nil {
		known = appendDescriptions(nil, object)
	} else if owner := r.Catalog.OwnerOfPart(oid); owner != nil {
		known = appendPartDescriptions(nil, owner)
	}
	if class == "" || class == "pg_database" || class == "pg_authid" {
		known = append(known, sharedDescriptions(r)...)
	}
	for _, d := range known {
		if d.oid == oid && d.column == column && (class == "" || system().catalog.ByOID(d.class).Identity().Name.Name == class) {
			return d.text
		}
	}
	return ""
}
