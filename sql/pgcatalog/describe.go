package pgcatalog

import (
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Describe names an object, or a column of one, as PostgreSQL's messages do; or returns "".
func (r *Reader) Describe(class, oid types.OID, column int32) string {
	object := r.Catalog.ByOID(oid)
	if !catalog.IsSystem(class) {
		return ""
	}
	switch nameOf(r.Catalog.ByOID(class)) {
	case "pg_class":
		return r.describeRelation(oid, int16(column))
	case "pg_type":
		if t := r.TypeByOID(oid); t != nil {
			return "type " + r.TypeName(t, types.NoTypmod)
		}
	case "pg_proc":
		return titled("function", r.callableName(types.RegProcedure.OID, oid))
	case "pg_operator":
		return titled("operator", r.callableName(types.RegOperator.OID, oid))
	case "pg_namespace":
		return titled("schema", as(new(catalog.Schema))(object).Name.Name)
	case "pg_extension":
		return titled("extension", as(new(catalog.Extension))(object).Name.Name)
	case "pg_authid":
		return titled("role", r.roleName(oid))
	case "pg_database":
		return describeFirst(r.session.Databases(), func(d Database) (types.OID, string) { return d.OID, "database " + d.Name }, oid)
	case "pg_rewrite":
		return titled("rule _RETURN on", r.describeRelation(oid, 0))
	case "pg_cast":
		return describeFirst(casts(r), func(b builtIn) (types.OID, string) {
			return builtinOID(b), "cast from " + r.TypeName(b.Args[0], types.NoTypmod) + " to " + r.TypeName(b.Result, types.NoTypmod)
		}, oid)
	case "pg_am":
		return describeFirst(methods(r), func(m catalog.Method) (types.OID, string) { return methodOIDs[m.Name], "access method " + m.Name }, oid)
	case "pg_opclass":
		return titled("operator class", r.describeClass(oid))
	case "pg_opfamily":
		return titled("operator family", r.describeClass(oid))
	case "pg_language":
		return when(oid == languageOIDs[catalog.PLpgSQL], "language "+string(catalog.PLpgSQL))
	case "pg_constraint", "pg_trigger", "pg_policy", "pg_attrdef":
		return r.describePart(oid)
	}
	return ""
}

func titled(title, name string) string { return when(name != "", title+" "+name) }

// describeFirst returns the description that f gives together with the OID, or "".
func describeFirst[R any](rows []R, f func(R) (types.OID, string), oid types.OID) string {
	for _, row := range rows {
		if its, text := f(row); its == oid {
			return text
		}
	}
	return ""
}

func (r *Reader) describeRelation(oid types.OID, column int16) string {
	object := r.Catalog.ByOID(oid)
	text := titled(string(catalog.KindOf(object)), r.RelationName(oid))
	if column == 0 {
		return text
	}
	columns := catalog.ColumnsOf(object)
	if i := catalog.ColumnNumbered(columns, column); i >= 0 {
		return "column " + columns[i].Name + " of " + text
	}
	return ""
}

func (r *Reader) describeClass(oid types.OID) string {
	return describeFirst(r.installedClasses(), func(c operatorClass) (types.OID, string) {
		return c.oid, ident.Quote(c.Name) + " for access method " + c.method.Name
	}, oid)
}

// describePart is for constraints, defaults, triggers and policies, whose OIDs differ from each other's.
func (r *Reader) describePart(oid types.OID) string {
	return describeFirst(constraints(r), func(c *constraint) (types.OID, string) {
		return c.OID, "constraint " + c.Name + titled(" on", r.describeRelation(oidOf(c.owner), 0))
	}, oid) + describeFirst(triggers(r), func(t trigger) (types.OID, string) {
		return t.OID, "trigger " + t.Name + " on " + r.describeRelation(t.table, 0)
	}, oid) + describeFirst(policies(r), func(p policy) (types.OID, string) {
		return p.OID, "policy " + p.Name + " on " + r.describeRelation(p.table.OID, 0)
	}, oid) + describeFirst(defaults(r), func(a attribute) (types.OID, string) {
		return a.DefaultOID, "default value for " + r.describeRelation(a.relation, a.Number)
	}, oid)
}
