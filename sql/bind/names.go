package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// qualifiedName is the name of a type, function, operator or collation, as written.
type qualifiedName struct{ schema, name string }

func (n qualifiedName) String() string {
	if n.schema == "" {
		return n.name
	}
	return n.schema + "." + n.name
}

func word(node *pg.Node) string { return node.GetString_().GetSval() }

func words(nodes []*pg.Node) []string { return lists.Map(nodes, word) }

func dotted(nodes []*pg.Node) string {
	return strings.Join(lists.Map(nodes, func(n *pg.Node) string { return cmp.Or(word(n), "*") }), ".")
}

func (b *resolver) qualified(parts []*pg.Node, at int32) qualifiedName {
	n := qualifiedName{name: word(parts[len(parts)-1])}
	if len(parts) == 1 {
		return n
	}
	b.checkDatabase(parts, 3, at)
	if n.schema = word(parts[len(parts)-2]); !b.env.Catalog.HasSchema(b.env.SchemaOf(n.schema)) {
		panic(errorAt(at, pgerr.InvalidSchemaName, `schema "%s" does not exist`, n.schema))
	}
	b.checkUsage(n.schema, at)
	return n
}

// checkDatabase checks a name that starts with the database if it has the most parts allowed.
func (b *resolver) checkDatabase(parts []*pg.Node, most int, at int32) {
	if len(parts) > most {
		panic(errorAt(at, pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", dotted(parts)))
	}
	if len(parts) == most && word(parts[0]) != b.env.Database {
		panic(errorAt(at, pgerr.FeatureNotSupported, "cross-database references are not implemented: %s", dotted(parts)))
	}
}

// sees reports whether a name with the given qualifier can reach the built-ins of an extension or,
// if that is empty, of the system.
func (b *resolver) sees(extension, qualifier string) bool {
	if extension == "" {
		return qualifier == "" || qualifier == catalog.SystemSchema
	}
	installed := b.env.Catalog.Extension(extension)
	return installed != nil &&
		(qualifier == installed.Name.Schema || qualifier == "" && slices.Contains(b.env.SearchPath, installed.Name.Schema))
}

func (b *resolver) seesFunction(f *functions.Builtin, qualifier string) bool {
	if f.Schema != "" {
		return slices.Contains(b.env.Schemas(qualifier), f.Schema)
	}
	return b.sees(f.Extension, qualifier)
}

// suggestExtension adds a hint to e if it is about something that a missing extension provides.
func (b *resolver) suggestExtension(e *pgerr.Error, extension string) *pgerr.Error {
	if extension == "" || b.env.Catalog.Extension(extension) != nil {
		return e
	}
	return e.WithHint("Run CREATE EXTENSION %s in this database first.", ident.Quote(extension))
}

func (b *resolver) need(object catalog.Object) {
	id := object.Identity()
	if slices.Contains(b.needs, id.OID) || catalog.IsSystem(id.OID) {
		return
	}
	b.needs = append(b.needs, id.OID)
	_, isView := object.(*catalog.View)
	if table, isTable := object.(*catalog.Table); isView || isTable && table.Security.Enabled {
		for _, oid := range id.Needs {
			b.need(b.env.Catalog.ByOID(oid))
		}
	}
}

func (b *resolver) needExtension(name string) {
	if installed := b.env.Catalog.Extension(name); installed != nil {
		b.need(installed)
	}
}

func (b *Binder) relation(name *pg.RangeVar) catalog.Object {
	written := qualifiedName{name.Schemaname, name.Relname}
	if name.Catalogname != "" && name.Catalogname != b.env.Database {
		panic(errorAt(name.Location, pgerr.FeatureNotSupported,
			`cross-database references are not implemented: "%s.%s"`, name.Catalogname, written))
	}
	b.checkUsage(name.Schemaname, name.Location)
	object := b.env.FindRelation(name.Schemaname, name.Relname)
	if object == nil {
		panic(b.explainLaterCTE(errorAt(name.Location, pgerr.UndefinedTable, `relation "%s" does not exist`, written), written))
	}
	if id := object.Identity(); id.IsTemporary() && id.Name.Schema != b.env.TemporarySchema {
		panic(errorAt(name.Location, pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions"))
	}
	b.need(object)
	return object
}

// findType returns the named type, or nil.
func (b *resolver) findType(n qualifiedName) *types.Type {
	for _, schema := range b.env.Schemas(n.schema) {
		if t := types.ByName(n.name); t != nil && b.sees(t.Extension, schema) {
			b.needExtension(t.Extension)
			return t
		}
		if t := b.userType(schema, n.name); t != nil {
			return t
		}
		if element, isArray := strings.CutPrefix(n.name, "_"); isArray {
			if t := b.userType(schema, element); t != nil {
				return t.Array
			}
		}
	}
	return nil
}

func (b *resolver) userType(schema, name string) *types.Type {
	object := b.env.Catalog.ByName(catalog.Name{Schema: schema, Name: name})
	if catalog.TypeOf(object) != nil {
		b.need(object)
	}
	return catalog.TypeOf(object)
}

// foundType is a type, and the parts of the name under which it was found.
type foundType struct {
	*types.Type
	name []*pg.Node
}

// namedType remembers the last few types, as drivers cast each of thousands of values to the same ones.
func (b *resolver) namedType(name *pg.TypeName) *types.Type {
	for _, found := range b.recentTypes[:min(b.typesFound, len(b.recentTypes))] {
		if slices.EqualFunc(found.name, name.Names, func(x, y *pg.Node) bool { return x == y || word(x) == word(y) }) {
			return found.Type
		}
	}
	t := b.findType(b.qualified(name.Names, name.Location))
	b.recentTypes[b.typesFound%len(b.recentTypes)] = foundType{t, name.Names}
	b.typesFound++
	return t
}

func (b *resolver) typeName(name *pg.TypeName) (*types.Type, types.Typmod) {
	if name.PctType {
		panic(unsupported(name.Location, "%TYPE"))
	}
	t, brackets := b.namedType(name), ""
	if len(name.ArrayBounds) > 0 {
		if brackets = "[]"; t != nil {
			t = t.Array
		}
	}
	switch {
	case t == nil:
		panic(b.undefinedType(b.qualified(name.Names, name.Location), dotted(name.Names)+brackets).At(name.Location))
	case len(name.Typmods) == 0:
		return t, types.NoTypmod
	case !t.HasTypmod():
		panic(errorAt(name.Location, pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, dotted(name.Names)+brackets))
	}
	typmod, err := t.ParseTypmod(lists.Map(name.Typmods, func(m *pg.Node) int32 { return b.typeModifier(m, name.Location) }))
	if err != nil {
		panic(pgerr.From(err).At(name.Location))
	}
	return t, typmod
}

// absentTypes are the types of PostgreSQL itself that may be missing here.
var absentTypes = strings.Fields(`money xml point line lseg box path polygon circle macaddr macaddr8
	int4range int8range numrange tsrange tstzrange daterange int4multirange int8multirange nummultirange tsmultirange
	tstzmultirange datemultirange xid8 pg_snapshot txid_snapshot`)

func (b *resolver) undefinedType(n qualifiedName, written string) *pgerr.Error {
	e := pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, written)
	if t := types.ByName(n.name); t != nil {
		return b.suggestExtension(e, t.Extension)
	}
	if slices.Contains(absentTypes, n.name) && b.sees("", n.schema) {
		return pgerr.Unsupported("type " + n.name)
	}
	return e
}

func (b *resolver) typeModifier(node *pg.Node, at int32) int32 {
	c := node.GetAConst()
	text := cmp.Or(c.GetFval().GetFval(), c.GetSval().GetSval(), bareName(node))
	switch {
	case c.GetIval() != nil:
		return c.GetIval().Ival
	case text == "":
		panic(errorAt(at, pgerr.SyntaxError, "type modifiers must be simple constants or identifiers"))
	}
	return types.Values[int32](b.parseLiteral(text, types.Int4.Type, types.NoTypmod, at).Value)[0]
}

// bareName returns the identifier that is the whole of an expression, or "".
func bareName(node *pg.Node) string {
	if fields := node.GetColumnRef().GetFields(); len(fields) == 1 {
		return word(fields[0])
	}
	return ""
}
