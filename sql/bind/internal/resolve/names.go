package resolve

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (r *Resolver) checkUsage(qualifier string, at int32) {
	if err := r.Env.CheckUsage(qualifier); err != nil {
		panic(pgerr.From(err).At(at))
	}
}

// Poll ends binding if the statement has been cancelled.
func (r *Resolver) Poll() {
	if err := r.Env.Context.Poll(); err != nil {
		panic(pgerr.From(err))
	}
}

// QualifiedName is the name of a type, function, operator or collation, as written.
type QualifiedName struct{ Schema, Name string }

func (n QualifiedName) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Qualify reads a dotted name, and checks that the user may look into its schema.
func (r *Resolver) Qualify(parts []*pg.Node, at int32) QualifiedName {
	n := QualifiedName{Name: parse.Word(parts[len(parts)-1])}
	if len(parts) == 1 {
		return n
	}
	r.CheckDatabase(parts, 3, at)
	if n.Schema = parse.Word(parts[len(parts)-2]); !r.Env.Catalog.HasSchema(r.Env.SchemaOf(n.Schema)) {
		panic(pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, n.Schema).At(at))
	}
	r.checkUsage(n.Schema, at)
	return n
}

// CheckDatabase checks a name that starts with the database if it has the most parts allowed.
func (r *Resolver) CheckDatabase(parts []*pg.Node, most int, at int32) {
	if len(parts) > most {
		panic(pgerr.New(pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", parse.Dotted(parts)).At(at))
	}
	if len(parts) == most && parse.Word(parts[0]) != r.Env.Database {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cross-database references are not implemented: %s", parse.Dotted(parts)).At(at))
	}
}

// Sees reports whether a name with the given qualifier can reach the built-ins of an extension or,
// if that is empty, of the system.
func (r *Resolver) Sees(extension, qualifier string) bool {
	if extension == "" {
		return qualifier == "" || qualifier == catalog.SystemSchema
	}
	installed := r.Env.Catalog.Extension(extension)
	return installed != nil &&
		(qualifier == installed.Name.Schema || qualifier == "" && slices.Contains(r.Env.SearchPath, installed.Name.Schema))
}

// SeesFunction is Sees for one built-in, which may have a schema of its own.
func (r *Resolver) SeesFunction(f *functions.Builtin, qualifier string) bool {
	if f.Schema != "" {
		return slices.Contains(r.Env.Schemas(qualifier), f.Schema)
	}
	return r.Sees(f.Extension, qualifier)
}

// SuggestExtension adds a hint to e if it is about something that a missing extension provides.
func (r *Resolver) SuggestExtension(e *pgerr.Error, extension string) *pgerr.Error {
	if extension == "" || r.Env.Catalog.Extension(extension) != nil {
		return e
	}
	return e.WithHint("Run CREATE EXTENSION %s in this database first.", ident.Quote(extension))
}

// Relation finds a relation of any kind.
func (r *Resolver) Relation(name *pg.RangeVar) catalog.Object {
	written := QualifiedName{Schema: name.Schemaname, Name: name.Relname}
	if name.Catalogname != "" && name.Catalogname != r.Env.Database {
		panic(pgerr.New(pgerr.FeatureNotSupported,
			`cross-database references are not implemented: "%s.%s"`, name.Catalogname, written).At(name.Location))
	}
	r.checkUsage(name.Schemaname, name.Location)
	object := r.Env.FindRelation(name.Schemaname, name.Relname)
	if object == nil {
		panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, written).At(name.Location))
	}
	if id := object.Identity(); id.IsTemporary() && id.Name.Schema != r.Env.TemporarySchema {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions").At(name.Location))
	}
	r.Need(object)
	return object
}
