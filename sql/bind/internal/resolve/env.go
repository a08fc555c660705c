package resolve

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// CheckUsage fails unless the user may look up names in a schema, if that exists.
func (env Env) CheckUsage(qualifier string) error {
	name := env.SchemaOf(qualifier)
	if schema := env.Catalog.Schema(name); schema != nil && name != env.TemporarySchema && !env.Settled {
		return catalog.Require(env.User, acl.Usage, schema)
	}
	return nil
}

// SchemaOf returns the schema that a qualifier stands for.
func (env Env) SchemaOf(qualifier string) string {
	if qualifier == catalog.TemporaryAlias {
		return env.TemporarySchema
	}
	return qualifier
}

// SchemaName is the inverse of SchemaOf.
func (env Env) SchemaName(schema string) string {
	if schema == env.TemporarySchema {
		return catalog.TemporaryAlias
	}
	return schema
}

// Schemas returns where to look for a relation or type with the given qualifier. The temporary and
// system schemas come first, unless the search path places them.
func (env Env) Schemas(qualifier string) []string {
	if qualifier != "" {
		return []string{env.SchemaOf(qualifier)}
	}
	schemas := make([]string, 0, len(env.SearchPath)+2)
	for _, implicit := range [...]string{env.TemporarySchema, catalog.SystemSchema} {
		if implicit != "" && !slices.Contains(env.SearchPath, implicit) {
			schemas = append(schemas, implicit)
		}
	}
	return append(schemas, env.SearchPath...)
}

// FindRelation returns the relation that a name leads to, or nil.
func (env Env) FindRelation(qualifier, name string) catalog.Object {
	for _, schema := range env.Schemas(qualifier) {
		if object := env.Catalog.ByName(catalog.Name{Schema: schema, Name: name}); catalog.KindOf(object).IsRelation() {
			return object
		}
	}
	return nil
}

// The methods that follow are most of a types.Resolver.

// TypeByOID returns a type, or nil.
func (env Env) TypeByOID(oid types.OID) *types.Type { return env.Catalog.TypeByOID(oid) }

// TypeByName finds a type by its name in SQL.
func (env Env) TypeByName(text string) (_ *types.Type, err error) {
	defer pgerr.Catch(&err)
	name, err := parse.TypeName(text)
	if err != nil {
		return nil, err
	}
	t, _ := (&Resolver{Env: env}).Type(name)
	return t, nil
}

// TypeName returns the name by which TypeByName finds a type.
func (env Env) TypeName(t *types.Type, typmod types.Typmod) string {
	element := t
	if t.Elem != nil && t.Base == nil {
		element = t.Elem
	}
	home := env.Catalog.ByOID(element.OID)
	if extension := env.Catalog.Extension(element.Extension); extension != nil {
		home = extension
	}
	if home == nil {
		return t.Format(typmod)
	}
	if found := (&Resolver{Env: env}).FindType(QualifiedName{Name: element.Name}); found != nil && found.Is(element) {
		return t.Format(typmod)
	}
	return ident.Quote(env.SchemaName(home.Identity().Name.Schema)) + "." + t.Format(typmod)
}

// RelationByName finds a relation by its name in SQL.
func (env Env) RelationByName(text string) (_ types.OID, err error) {
	defer pgerr.Catch(&err)
	parts, err := parse.SplitName(text)
	if err != nil {
		return 0, err
	}
	if len(parts) > 3 {
		return 0, pgerr.New(pgerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	name := &pg.RangeVar{Location: expr.Nowhere}
	for _, part := range parts {
		name.Catalogname, name.Schemaname, name.Relname = name.Schemaname, name.Relname, part
	}
	return (&Resolver{Env: env}).Relation(name).Identity().OID, nil
}

// RelationName returns the name by which RelationByName finds a relation, or "" if there is none.
func (env Env) RelationName(oid types.OID) string {
	object := env.Catalog.ByOID(oid)
	if !catalog.KindOf(object).IsRelation() || object.Identity().OID != oid {
		return ""
	}
	name := object.Identity().Name
	if env.FindRelation("", name.Name) == object {
		return ident.Quote(name.Name)
	}
	return ident.Quote(env.SchemaName(name.Schema)) + "." + ident.Quote(name.Name)
}
