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
		if comment := object.Identity().Comment; comment != "" {
			all = append(all, description{addressOf(object), comment})
		}
		for _, column := range catalog.ColumnsOf(object) {
			if column.Comment != "" {
				all = append(all, description{columnAddress(oidOf(object), column.Number), column.Comment})
			}
		}
	}
	for _, c := range constraints(r) {
		if c.Comment != "" {
			all = append(all, description{addressIn("pg_constraint", c.OID), c.Comment})
		}
	}
	for _, t := range triggers(r) {
		if t.Comment != "" {
			all = append(all, description{addressIn("pg_trigger", t.OID), t.Comment})
		}
	}
	for _, p := range policies(r) {
		if p.Comment != "" {
			all = append(all, description{addressIn("pg_policy", p.OID), p.Comment})
		}
	}
	return all
}

var pgDescription = project(descriptions,
	col("objoid", types.OIDType, func(d description) types.OID { return d.oid }),
	col("classoid", types.OIDType, func(d description) types.OID { return d.class }),
	col("objsubid", types.Int4, func(d description) int32 { return d.column }),
	col("description", types.Text, func(d description) string { return d.text }),
)

// Description returns the comment on an object of the named class or, for "", of any; or "".
func (r *Reader) Description(class string, oid types.OID, column int32) string {
	if r.descriptions == nil {
		r.descriptions = map[address]string{}
		for _, d := range append(descriptions(r), sharedDescriptions(r)...) {
			r.descriptions[d.address], r.descriptions[address{0, d.oid, d.column}] = d.text, d.text
		}
	}
	key := address{oid: oid, column: column}
	if class != "" {
		relation := r.Catalog.ByName(catalog.Name{Schema: catalog.SystemSchema, Name: class})
		if relation == nil {
			return ""
		}
		key.class = oidOf(relation)
	}
	return r.descriptions[key]
}
