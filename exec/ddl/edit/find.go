package edit

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// TypeKind is what a statement that says TYPE asks for.
const TypeKind catalog.Kind = "type"

// Kinds has the kinds of object that DROP, ALTER and COMMENT can name.
var Kinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_SCHEMA: catalog.SchemaKind, pg.ObjectType_OBJECT_EXTENSION: catalog.ExtensionKind,
	pg.ObjectType_OBJECT_TABLE: catalog.TableKind, pg.ObjectType_OBJECT_VIEW: catalog.ViewKind,
	pg.ObjectType_OBJECT_MATVIEW: catalog.MaterializedKind, pg.ObjectType_OBJECT_SEQUENCE: catalog.SequenceKind,
	pg.ObjectType_OBJECT_INDEX: catalog.IndexKind, pg.ObjectType_OBJECT_TYPE: TypeKind, pg.ObjectType_OBJECT_DOMAIN: catalog.DomainKind,
}

// Keyword returns how statements name a kind.
func Keyword(kind catalog.Kind) string {
	if kind == catalog.CompositeKind {
		kind = TypeKind
	}
	return strings.ToUpper(string(kind))
}

func WithArticle(kind catalog.Kind) string {
	switch kind {
	case catalog.IndexKind, catalog.EnumKind:
		return "an " + string(kind)
	case catalog.CompositeKind:
		return "a type"
	}
	return "a " + string(kind)
}

// NameIn returns the name in a node of any of the forms in which the grammar gives one.
func NameIn(node *pg.Node) *pg.RangeVar {
	if node.GetString_() != nil {
		return RangeVar([]*pg.Node{node})
	}
	return RangeVar(slices.Concat(node.GetList().GetItems(), node.GetTypeName().GetNames()))
}

func Written(name *pg.RangeVar) string {
	if name.Schemaname == "" {
		return name.Relname
	}
	return name.Schemaname + "." + name.Relname
}

func (ed *Editor) checkDatabase(name *pg.RangeVar) error {
	if cmp.Or(name.Catalogname, ed.Bind.Database) != ed.Bind.Database {
		return pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s"`, name.Catalogname, Written(name))
	}
	return nil
}

// LookUp returns what a name means where an object of the given kind is expected, which may be of
// another kind. If there is nothing, it returns what to say about that.
func (ed *Editor) LookUp(kind catalog.Kind, name *pg.RangeVar) (object catalog.Object, missing *pgerr.Error, err error) {
	c := ed.Bind.Catalog
	switch err := cmp.Or(ed.checkDatabase(name), ed.Bind.CheckUsage(name.Schemaname)); {
	case err != nil:
		return nil, nil, err
	case kind == catalog.SchemaKind && c.HasSchema(name.Relname):
		return c.Schema(name.Relname), nil, nil
	case kind == catalog.SchemaKind:
		return nil, UndefinedSchema(name.Relname), nil
	case kind == catalog.ExtensionKind && c.Extension(name.Relname) != nil:
		return c.Extension(name.Relname), nil, nil
	case kind == catalog.ExtensionKind:
		return nil, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name.Relname), nil
	case name.Schemaname != "" && !c.HasSchema(ed.Bind.SchemaOf(name.Schemaname)):
		return nil, UndefinedSchema(name.Schemaname), nil
	case !kind.IsRelation():
		return ed.lookUpType(name)
	}
	if object = ed.Bind.FindRelation(name.Schemaname, name.Relname); object == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, Written(name)), nil
	}
	return object, nil, nil
}

func (ed *Editor) lookUpType(name *pg.RangeVar) (object catalog.Object, missing *pgerr.Error, err error) {
	for _, schema := range ed.Bind.Schemas(name.Schemaname) {
		if t := types.ByName(name.Relname); t != nil && t.Extension == "" && schema == catalog.SystemSchema {
			if !strings.HasPrefix(ed.Tag, "DROP") {
				return nil, nil, pgerr.Unsupported(ed.Tag + " on a built-in type")
			}
			return nil, nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", t)
		}
		if object = ed.Bind.Catalog.ByName(catalog.Name{Schema: schema, Name: name.Relname}); catalog.TypeOf(object) != nil {
			return object, nil, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, Written(name)), nil
}

// Find returns the object that an ALTER names, which the user must own, or nil if IF EXISTS excuses
// its absence. ALTER TABLE takes a relation of almost any kind.
func (ed *Editor) Find(kind catalog.Kind, name *pg.RangeVar, ifExists bool) (catalog.Object, error) {
	object, err := ed.FindAnyones(kind, name, ifExists)
	if object == nil {
		return nil, err
	}
	noun := catalog.Noun(object)
	if kind == catalog.CompositeKind {
		noun = catalog.TableKind // as PostgreSQL has it
	}
	if err := ed.MustOwnAs(noun, object); err != nil {
		return nil, err
	}
	return object, nil
}

// FindAnyones is Find for an object that the user need not own.
func (ed *Editor) FindAnyones(kind catalog.Kind, name *pg.RangeVar, ifExists bool) (catalog.Object, error) {
	object, missing, err := ed.LookUp(kind, name)
	switch actual := catalog.KindOf(object); {
	case err != nil:
		return nil, err
	case missing != nil && ifExists:
		return nil, ed.Absent(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name.Relname), true)
	case missing != nil:
		return nil, missing
	case actual == kind:
	case kind == catalog.TableKind && actual == catalog.CompositeKind:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a composite type`, name.Relname).WithHint("Use ALTER TYPE instead.")
	case kind == TypeKind && actual.IsRelation() && actual != catalog.CompositeKind:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a table's row type", catalog.TypeOf(object)).WithHint("Use ALTER TABLE instead.")
	case kind == catalog.DomainKind || kind == catalog.EnumKind:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not %s", catalog.TypeOf(object), WithArticle(kind))
	case kind != catalog.TableKind && kind != TypeKind:
		return nil, WrongKind(object, kind)
	}
	return object, nil
}

func WrongKind(object catalog.Object, want catalog.Kind) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, object.Identity().Name.Name, WithArticle(want))
}

// NotFor adds to e that what it refuses is not for objects of that kind.
func NotFor(e *pgerr.Error, object catalog.Object) *pgerr.Error {
	return e.WithDetail("This operation is not supported for %s.", catalog.KindOf(object).Plural())
}

func UndefinedSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// FindDatabase returns a copy of the record of a database.
func FindDatabase(store *storage.Store, registry *acl.Registry, name string) (*acl.Database, error) {
	if db := registry.Database(store.DatabaseOID(name)); db != nil {
		return new(*db), nil
	}
	return nil, pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

func (ed *Editor) Database(name string) (*acl.Database, error) {
	if err := ed.AwaitTurn("database", name); err != nil {
		return nil, err
	}
	return FindDatabase(ed.Server, ed.Registry(), name)
}

// PartName splits the name of a trigger or policy.
func PartName(node *pg.Node) (table *pg.RangeVar, name string) {
	parts := node.GetList().Items
	return RangeVar(parts[:len(parts)-1]), parse.Word(parts[len(parts)-1])
}
