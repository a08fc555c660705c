package pgcatalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Names finds objects by the names that they have for a session. It is a types.Resolver, and is safe
// for concurrent use.
type Names struct{ bind.Env }

// callable is a function or an operator. A prefix operator has a nil first argument.
type callable struct {
	oid          types.OID
	schema, name string
	args         []*types.Type
}

func (n Names) ofProc(p proc) callable {
	return callable{p.OID, n.schemaOf(p).Name.Name, p.Name.Name, p.Inputs()}
}

func (n Names) ofOperator(b builtIn) callable {
	return callable{builtinOID(b), n.home(extensionOf(b)).Name.Name, b.Symbol, []*types.Type{leftType(b), rightType(b)}}
}

func (c callable) takes(args []*types.Type) bool {
	return slices.Equal(mapped(c.args, typeOID), mapped(args, typeOID))
}

// overloads returns the functions or operators that a name reaches.
func (n Names) overloads(isOperator bool, qualifier, name string) (found []callable) {
	var builtIns []callable
	for _, p := range when(!isOperator, builtinProcs().byName[name]) {
		if n.home(p.extension) != nil {
			builtIns = append(builtIns, n.ofProc(p))
		}
	}
	for _, b := range when(isOperator, builtin.Operators(name)) {
		if n.home(extensionOf(b)) != nil {
			builtIns = append(builtIns, n.ofOperator(b))
		}
	}
	for _, schema := range n.Schemas(qualifier) {
		defined := mapped(when(!isOperator, n.Catalog.Functions(catalog.Name{Schema: schema, Name: name})), userProc)
		for _, c := range append(mapped(defined, n.ofProc), builtIns...) {
			if c.schema == schema && !slices.ContainsFunc(found, func(earlier callable) bool { return earlier.takes(c.args) }) {
				found = append(found, c)
			}
		}
	}
	return found
}

func (n Names) callableByOID(isOperator bool, oid types.OID) (callable, bool) {
	if p, ok := n.procByOID(oid); ok && !isOperator {
		return n.ofProc(p), true
	}
	if isOperator {
		if found := n.builtins(func(b builtIn) bool { return builtinOID(b) == oid && b.Symbol != "" }); found != nil {
			return n.ofOperator(found[0]), true
		}
	}
	return callable{}, false
}

func (n Names) reaches(isOperator bool, c callable) bool {
	return slices.ContainsFunc(n.overloads(isOperator, "", c.name), func(other callable) bool { return other.oid == c.oid })
}

// ObjectName spells an OID as the alias type does, or returns "".
func (n Names) ObjectName(alias, oid types.OID) string {
	var name string
	switch alias {
	case types.RegNamespace.OID:
		name = as(new(catalog.Schema))(n.Catalog.ByOID(oid)).Name.Name
	case types.RegRole.OID:
		name = n.roleName(oid)
	case types.RegCollation.OID:
		for known, its := range collationOIDs {
			name += when(its == oid, known)
		}
	default:
		return n.callableName(alias, oid)
	}
	return when(name != "", ident.Quote(name))
}

func describeAlias(alias types.OID) (isOperator, hasArgs bool) {
	return alias == types.RegOper.OID || alias == types.RegOperator.OID, alias == types.RegProcedure.OID || alias == types.RegOperator.OID
}

func (n Names) callableName(alias, oid types.OID) string {
	isOperator, hasArgs := describeAlias(alias)
	c, ok := n.callableByOID(isOperator, oid)
	if !ok {
		return ""
	}
	text := c.name
	if !isOperator {
		text = ident.Quote(text)
	}
	if !n.reaches(isOperator, c) || !hasArgs && len(n.overloads(isOperator, "", c.name)) > 1 {
		text = ident.Quote(n.SchemaName(c.schema)) + "." + text
	}
	if !hasArgs {
		return text
	}
	return text + "(" + strings.Join(mapped(c.args, func(t *types.Type) string {
		if t == nil {
			return "NONE"
		}
		return n.TypeName(t, types.NoTypmod)
	}), ",") + ")"
}

// ObjectByName is the inverse of ObjectName.
func (n Names) ObjectByName(alias types.OID, text string) (types.OID, error) {
	if alias != types.RegNamespace.OID && alias != types.RegRole.OID && alias != types.RegCollation.OID {
		return n.callableByName(alias, text)
	}
	parts, err := parse.SplitName(text)
	if err != nil {
		return 0, err
	}
	name := parts[len(parts)-1]
	var oid types.OID
	switch {
	case alias == types.RegCollation.OID:
		oid, err = collationOIDs[name], pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
	case len(parts) > 1:
		err = pgerr.New(pgerr.InvalidName, "invalid name syntax")
	case alias == types.RegRole.OID:
		oid, err = n.roleOID(name), pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
	case n.Catalog.HasSchema(n.SchemaOf(name)):
		oid = n.Catalog.Schema(n.SchemaOf(name)).OID
	default:
		err = pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
	}
	return oid, when(oid == 0, err)
}

func (n Names) callableByName(alias types.OID, text string) (_ types.OID, err error) {
	isOperator, hasArgs := describeAlias(alias)
	name, args := text, []*types.Type(nil)
	if hasArgs {
		if name, args, err = n.signature(text); err != nil {
			return 0, err
		}
	}
	parts, err := parse.SplitName(name)
	if err != nil {
		return 0, err
	}
	parts = append([]string{""}, parts...)
	qualifier, name := parts[len(parts)-2], parts[len(parts)-1]
	if err := n.CheckUsage(qualifier); err != nil {
		return 0, err
	}
	found := slices.DeleteFunc(n.overloads(isOperator, qualifier, name), func(c callable) bool { return hasArgs && !c.takes(args) })
	switch {
	case len(found) == 1:
		return found[0].oid, nil
	case len(found) > 1 && isOperator:
		return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", text)
	case len(found) > 1:
		return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, text)
	case isOperator:
		return 0, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", text)
	}
	return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, text)
}

// signature splits name(type, ...).
func (n Names) signature(text string) (name string, args []*types.Type, err error) {
	tokens, err := parse.Tokens(text)
	open := slices.IndexFunc(tokens, func(t parse.Token) bool { return t.Is("(") })
	switch {
	case err != nil:
		return "", nil, err
	case open < 0:
		return "", nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a left parenthesis")
	case !tokens[len(tokens)-1].Is(")"):
		return "", nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a right parenthesis")
	}
	start, depth := tokens[open].End(), 0
	for i := open + 1; i < len(tokens) && len(tokens) > open+2; i++ {
		token := tokens[i]
		if depth += when(token.Is("("), 1) - when(token.Is(")"), 1); i < len(tokens)-1 && (depth > 0 || !token.Is(",")) {
			continue
		}
		var t *types.Type
		if written := strings.TrimSpace(text[start:token.Start]); !strings.EqualFold(written, "none") {
			if t, err = n.TypeByName(written); err != nil {
				return "", nil, err
			}
		}
		args, start = append(args, t), token.End()
	}
	return text[:tokens[open].Start], args, nil
}

// Visible reports whether an object of a class can be named without its schema, and whether it exists.
func (n Names) Visible(class string, oid types.OID) (visible, exists bool) {
	switch class {
	case "pg_class":
		object := n.Catalog.ByOID(oid)
		exists = catalog.KindOf(object).IsRelation() && oidOf(object) == oid
		return exists && n.FindRelation("", nameOf(object)) == object, exists
	case "pg_type":
		t := n.TypeByOID(oid)
		return t != nil && n.TypeName(t, types.NoTypmod) == t.SQLName, t != nil
	case "pg_proc", "pg_operator":
		c, exists := n.callableByOID(class == "pg_operator", oid)
		return exists && n.reaches(class == "pg_operator", c), exists
	case "pg_opclass", "pg_opfamily":
		i := int(oid) - firstClassOID
		if i < 0 || i >= len(operatorClasses()) || n.home(operatorClasses()[i].extension) == nil {
			return false, false
		}
		return slices.Contains(n.Schemas(""), n.home(operatorClasses()[i].extension).Name.Name), true
	}
	// The other classes have only objects of pg_catalog.
	exists = 0 < oid && oid < types.FirstUserOID
	return exists, exists
}
