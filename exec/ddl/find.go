package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// typeKind is what a statement that says TYPE asks for.
const typeKind catalog.Kind = "type"

// kinds has the kinds of object that DROP, ALTER and COMMENT can name.
var kinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_SCHEMA: catalog.SchemaKind, pg.ObjectType_OBJECT_EXTENSION: catalog.ExtensionKind,
	pg.ObjectType_OBJECT_TABLE: catalog.TableKind, pg.ObjectType_OBJECT_VIEW: catalog.ViewKind,
	pg.ObjectType_OBJECT_MATVIEW: catalog.MaterializedKind, pg.ObjectType_OBJECT_SEQUENCE: catalog.SequenceKind,
	pg.ObjectType_OBJECT_INDEX: catalog.IndexKind, pg.ObjectType_OBJECT_TYPE: typeKind, pg.ObjectType_OBJECT_DOMAIN: catalog.DomainKind,
}

// keyword returns how statements name a kind.
func keyword(kind catalog.Kind) string {
	if kind == catalog.CompositeKind {
		kind = typeKind
	}
	return strings.ToUpper(string(kind))
}

func withArticle(kind catalog.Kind) string {
	switch kind {
	case catalog.IndexKind, catalog.EnumKind:
		return "an " + string(kind)
	case catalog.CompositeKind:
		return "a type"
	}
	return "a " + string(kind)
}

// describe names an object as PostgreSQL's messages about dependencies do.
func (s *statement) describe(object catalog.Object) string {
	id := object.Identity()
	switch o := object.(type) {
	case *catalog.Type:
		return s.describeType(o.Type)
	case *catalog.Function:
		return "function " + o.Signature()
	}
	return string(catalog.KindOf(object)) + " " + cmp.Or(s.Bind.RelationName(id.OID), id.Name.Name)
}

func (s *statement) describeType(t *types.Type) string {
	return "type " + s.Bind.TypeName(t, types.NoTypmod)
}

func (s *statement) describeColumn(owner catalog.Object, name string) string {
	return "column " + name + " of " + string(catalog.KindOf(owner)) + " " + s.Bind.RelationName(owner.Identity().OID)
}

// nameIn returns the name in a node of any of the forms in which the grammar gives one.
func nameIn(node *pg.Node) *pg.RangeVar {
	if node.GetString_() != nil {
		return rangeVar([]*pg.Node{node})
	}
	return rangeVar(slices.Concat(node.GetList().GetItems(), node.GetTypeName().GetNames()))
}

func written(name *pg.RangeVar) string {
	if name.Schemaname == "" {
		return name.Relname
	}
	return name.Schemaname + "." + name.Relname
}

func (s *statement) checkDatabase(name *pg.RangeVar) error {
	if cmp.Or(name.Catalogname, s.Bind.Database) != s.Bind.Database {
		return pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s"`, name.Catalogname, written(name))
	}
	return nil
}

// lookUp returns what a name means where an object of the given kind is expected, which may be of
// another kind. If there is nothing, it returns what to say about that.
func (s *statement) lookUp(kind catalog.Kind, name *pg.RangeVar) (object catalog.Object, missing *pgerr.Error, err error) {
	c := s.Bind.Catalog
	switch err := cmp.Or(s.checkDatabase(name), s.Bind.CheckUsage(name.Schemaname)); {
	case err != nil:
		return nil, nil, err
	case kind == catalog.SchemaKind && c.HasSchema(name.Relname):
		return c.Schema(name.Relname), nil, nil
	case kind == catalog.SchemaKind:
		return nil, undefinedSchema(name.Relname), nil
	case kind == catalog.ExtensionKind && c.Extension(name.Relname) != nil:
		return c.Extension(name.Relname), nil, nil
	case kind == catalog.ExtensionKind:
		return nil, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name.Relname), nil
	case name.Schemaname != "" && !c.HasSchema(s.Bind.SchemaOf(name.Schemaname)):
		return nil, undefinedSchema(name.Schemaname), nil
	case !kind.IsRelation():
		return s.lookUpType(name)
	}
	if object = s.Bind.FindRelation(name.Schemaname, name.Relname); object == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, written(name)), nil
	}
	return object, nil, nil
}

func (s *statement) lookUpType(name *pg.RangeVar) (object catalog.Object, missing *pgerr.Error, err error) {
	for _, schema := range s.Bind.Schemas(name.Schemaname) {
		if t := types.ByName(name.Relname); t != nil && t.Extension == "" && schema == catalog.SystemSchema {
			if !strings.HasPrefix(s.tag, "DROP") {
				return nil, nil, pgerr.Unsupported(s.tag + " on a built-in type")
			}
			return nil, nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", t)
		}
		if object = s.Bind.Catalog.ByName(catalog.Name{Schema: schema, Name: name.Relname}); catalog.TypeOf(object) != nil {
			return object, nil, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, written(name)), nil
}

// find returns the object that an ALTER names, which the user must own, or nil if IF EXISTS excuses
// its absence. ALTER TABLE takes a relation of almost any kind.
func (s *statement) find(kind catalog.Kind, name *pg.RangeVar, ifExists bool) (catalog.Object, error) {
	object, err := s.findAnyones(kind, name, ifExists)
	if object == nil {
		return nil, err
	}
	noun := catalog.Noun(object)
	if kind == catalog.CompositeKind {
		noun = catalog.TableKind // as PostgreSQL has it
	}
	if err := s.mustOwnAs(noun, object); err != nil {
		return nil, err
	}
	return object, nil
}

func (s *statement) findAnyones(kind catalog.Kind, name *pg.RangeVar, ifExists bool) (catalog.Object, error) {
	object, missing, err := s.lookUp(kind, name)
	switch actual := catalog.KindOf(object); {
	case err != nil:
		return nil, err
	case missing != nil && ifExists:
		return nil, s.absent(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name.Relname), true)
	case missing != nil:
		return nil, missing
	case actual == kind:
	case kind == catalog.TableKind && actual == catalog.CompositeKind:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a composite type`, name.Relname).WithHint("Use ALTER TYPE instead.")
	case kind == typeKind && actual.IsRelation() && actual != catalog.CompositeKind:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a table's row type", catalog.TypeOf(object)).WithHint("Use ALTER TABLE instead.")
	case kind == catalog.DomainKind || kind == catalog.EnumKind:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not %s", catalog.TypeOf(object), withArticle(kind))
	case kind != catalog.TableKind && kind != typeKind:
		return nil, wrongKind(object, kind)
	}
	return object, nil
}

func wrongKind(object catalog.Object, want catalog.Kind) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, object.Identity().Name.Name, withArticle(want))
}

// notFor adds to e that what it refuses is not for objects of that kind.
func notFor(e *pgerr.Error, object catalog.Object) *pgerr.Error {
	return e.WithDetail("This operation is not supported for %s.", catalog.KindOf(object).Plural())
}

func undefinedSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func undefinedColumn(owner catalog.Object, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, owner.Identity().Name.Name)
}

// columnOf returns a pointer to the column of that name.
func columnOf(owner catalog.Object, name string) (*catalog.Column, error) {
	columns := catalog.ColumnsOf(owner)
	if i := catalog.ColumnNamed(columns, name); i >= 0 {
		return &columns[i], nil
	}
	return nil, undefinedColumn(owner, name)
}
