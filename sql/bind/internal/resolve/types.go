package resolve

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// ParseLiteral returns the constant that a text spells.
func (r *Resolver) ParseLiteral(spelling string, t *types.Type, typmod types.Typmod, at int32) *expr.Expr {
	value := t.NewColumn(1)
	if err := value.ParseText(r.Env.Context, []byte(spelling), typmod); err != nil {
		panic(pgerr.From(err).At(at))
	}
	return expr.NewConst(value).At(at)
}

// FindType returns the named type, or nil.
func (r *Resolver) FindType(n QualifiedName) *types.Type {
	for _, schema := range r.Env.Schemas(n.Schema) {
		if t := types.ByName(n.Name); t != nil && r.Sees(t.Extension, schema) {
			r.NeedExtension(t.Extension)
			return t
		}
		if t := r.userType(schema, n.Name); t != nil {
			return t
		}
		if element, isArray := strings.CutPrefix(n.Name, "_"); isArray {
			if t := r.userType(schema, element); t != nil {
				return t.Array
			}
		}
	}
	return nil
}

func (r *Resolver) userType(schema, name string) *types.Type {
	object := r.Env.Catalog.ByName(catalog.Name{Schema: schema, Name: name})
	if catalog.TypeOf(object) != nil {
		r.Need(object)
	}
	return catalog.TypeOf(object)
}

// foundType is a type, and the parts of the name under which it was found.
type foundType struct {
	*types.Type
	name []*pg.Node
}

// namedType remembers the last few types, as drivers cast each of thousands of values to the same ones.
func (r *Resolver) namedType(name *pg.TypeName) *types.Type {
	for _, found := range r.recentTypes[:min(r.typesFound, len(r.recentTypes))] {
		if slices.EqualFunc(found.name, name.Names, func(x, y *pg.Node) bool { return x == y || parse.Word(x) == parse.Word(y) }) {
			return found.Type
		}
	}
	t := r.FindType(r.Qualify(name.Names, name.Location))
	r.recentTypes[r.typesFound%len(r.recentTypes)] = foundType{t, name.Names}
	r.typesFound++
	return t
}

// Type resolves a type name and its modifiers.
func (r *Resolver) Type(name *pg.TypeName) (*types.Type, types.Typmod) {
	if name.PctType {
		panic(pgerr.Unsupported("%TYPE").At(name.Location))
	}
	t, brackets := r.namedType(name), ""
	if len(name.ArrayBounds) > 0 {
		if brackets = "[]"; t != nil {
			t = t.Array
		}
	}
	switch {
	case t == nil:
		panic(r.undefinedType(r.Qualify(name.Names, name.Location), parse.Dotted(name.Names)+brackets).At(name.Location))
	case len(name.Typmods) == 0:
		return t, types.NoTypmod
	case !t.HasTypmod():
		panic(pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, parse.Dotted(name.Names)+brackets).At(name.Location))
	}
	typmod, err := t.ParseTypmod(lists.Map(name.Typmods, func(m *pg.Node) int32 { return r.typeModifier(m, name.Location) }))
	if err != nil {
		panic(pgerr.From(err).At(name.Location))
	}
	return t, typmod
}

// absentTypes are the types of PostgreSQL itself that may be missing here.
var absentTypes = strings.Fields(`money xml point line lseg box path polygon circle macaddr macaddr8
	int4range int8range numrange tsrange tstzrange daterange int4multirange int8multirange nummultirange tsmultirange
	tstzmultirange datemultirange xid8 pg_snapshot txid_snapshot`)

func (r *Resolver) undefinedType(n QualifiedName, written string) *pgerr.Error {
	e := pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, written)
	if t := types.ByName(n.Name); t != nil {
		return r.SuggestExtension(e, t.Extension)
	}
	if slices.Contains(absentTypes, n.Name) && r.Sees("", n.Schema) {
		return pgerr.Unsupported("type " + n.Name)
	}
	return e
}

func (r *Resolver) typeModifier(node *pg.Node, at int32) int32 {
	c := node.GetAConst()
	text := cmp.Or(c.GetFval().GetFval(), c.GetSval().GetSval(), parse.BareName(node))
	switch {
	case c.GetIval() != nil:
		return c.GetIval().Ival
	case text == "":
		panic(pgerr.New(pgerr.SyntaxError, "type modifiers must be simple constants or identifiers").At(at))
	}
	return types.Values[int32](r.ParseLiteral(text, types.Int4.Type, types.NoTypmod, at).Value)[0]
}
