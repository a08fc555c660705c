package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
)

// This file spells out the SQL/JSON constructors and IS JSON as calls of the JSON functions.

// jsonBinder binds one SQL/JSON construct.
type jsonBinder struct {
	*exprBinder
	operands map[*pg.Node]*expr.Expr // its parts, for its syntax
}

func (b *exprBinder) json() *jsonBinder { return &jsonBinder{b, map[*pg.Node]*expr.Expr{}} }

// sqlJSON binds SQL/JSON syntax, and returns nil for any other node.
func (b *jsonBinder) sqlJSON(node *pg.Node) *expr.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_JsonIsPredicate:
		return b.isJSON(n.JsonIsPredicate)
	case *pg.Node_JsonParseExpr:
		return b.jsonParse(n.JsonParseExpr)
	case *pg.Node_JsonScalarExpr:
		return b.calls.Builtin("to_json", n.JsonScalarExpr.Location, b.casts.OrText(b.expr(n.JsonScalarExpr.Expr)))
	case *pg.Node_JsonSerializeExpr:
		return b.jsonSerialize(n.JsonSerializeExpr)
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		return b.jsonConstructor("_build_object"+jsonVariant(c.Unique, c.AbsentOnNull), c.Exprs, c.Output, c.Location)
	case *pg.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		return b.jsonConstructor("_build_array"+jsonVariant(false, c.AbsentOnNull), c.Exprs, c.Output, c.Location)
	case *pg.Node_JsonArrayQueryConstructor:
		return b.jsonArrayOfQuery(n.JsonArrayQueryConstructor)
	case *pg.Node_JsonObjectAgg:
		c := n.JsonObjectAgg
		return b.jsonAggregate("_object_agg"+jsonVariant(c.Unique, c.AbsentOnNull), c.Constructor, c.Arg.Key, c.Arg.Value)
	case *pg.Node_JsonArrayAgg:
		c := n.JsonArrayAgg
		return b.jsonAggregate("_agg"+jsonVariant(false, c.AbsentOnNull), c.Constructor, nil, c.Arg)
	case *pg.Node_JsonFuncExpr:
		return b.jsonFunction(n.JsonFuncExpr)
	}
	return nil
}

// sqlJSONName returns the column name that SQL/JSON syntax suggests, or "" for any other node.
func sqlJSONName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_JsonParseExpr:
		return "json"
	case *pg.Node_JsonScalarExpr:
		return "json_scalar"
	case *pg.Node_JsonSerializeExpr:
		return "json_serialize"
	case *pg.Node_JsonObjectConstructor:
		return "json_object"
	case *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *pg.Node_JsonObjectAgg:
		return "json_objectagg"
	case *pg.Node_JsonArrayAgg:
		return "json_arrayagg"
	case *pg.Node_JsonFuncExpr:
		return strings.ToLower(jsonFunctionName(n.JsonFuncExpr.Op))
	}
	return ""
}

// populates reports whether e makes rows from JSON. It uses codecs, which check no domains.
func populates(e *expr.Expr) bool {
	return e.Kind == expr.Call && e.Func.OID == 0 && strings.HasPrefix(e.Func.Name, "json") && strings.Contains(e.Func.Name, "_record")
}

// checkPopulated checks the domains in the rows of such a call. A set in FROM is checked by column.
func (b *exprBinder) checkPopulated(e *expr.Expr) *expr.Expr {
	switch {
	case !populates(e) || expr.ReturnsSet(e) && b.scope.Clause == functionClause:
		return e
	case e.Type.Is(types.Bool) && typing.HoldsDomain(e.Args[0].Type):
		panic(pgerr.Unsupported(e.Func.Name + " on a row type with domains").At(e.Location()))
	case typing.HoldsDomain(e.Type):
		return b.casts.Validated(e).Spelled(new(expr.Syntax).Operand("", e))
	}
	return e
}

func jsonVariant(unique, absentOnNull bool) (suffix string) {
	if unique {
		suffix = "_unique"
	}
	if absentOnNull {
		suffix += "_strict"
	}
	return suffix
}

func isJSONType(t *types.Type) bool { return t.Is(types.JSON) || t.Is(types.JSONB) }

func isString(t *types.Type) bool { return t.Category == types.StringCategory }

func saysFormatJSON(f *pg.JsonFormat) bool {
	return f.GetFormatType() > pg.JsonFormatType_JS_FORMAT_DEFAULT
}

func saysEncoding(f *pg.JsonFormat) bool { return f.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT }

// jsonText returns a string, or bytes in UTF-8, as text. It leaves any other type alone.
func (b *jsonBinder) jsonText(e *expr.Expr) *expr.Expr {
	switch e = build.Underlying(e); {
	case e.Type.Is(types.Bytea):
		return b.calls.Builtin("convert_from", expr.Nowhere, e, build.Text("UTF8"))
	case isString(e.Type) || typing.IsUnknown(e):
		return b.casts.Cast(e, types.Text.Type, types.NoTypmod, expr.Nowhere)
	}
	return e
}

// jsonOperand binds a value. After FORMAT JSON, a string is JSON text rather than a JSON string.
func (b *jsonBinder) jsonOperand(n *pg.JsonValueExpr, as *types.Type) *expr.Expr {
	e := b.casts.OrText(b.noted(n.RawExpr))
	switch {
	case !saysFormatJSON(n.Format):
		return e
	case saysEncoding(n.Format) && !e.Type.Is(types.Bytea):
		panic(pgerr.New(pgerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type").At(n.Format.Location))
	case isJSONType(e.Type):
		return e
	case !isString(e.Type) && !e.Type.Is(types.Bytea):
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use non-string types with explicit FORMAT JSON clause").At(e.Location()))
	}
	return b.casts.Cast(b.jsonText(e), as, types.NoTypmod, e.Location())
}

func (b *jsonBinder) isJSON(n *pg.JsonIsPredicate) *expr.Expr {
	e := b.jsonText(b.noted(n.Expr))
	shape := build.Text(strings.ToLower(strings.TrimPrefix(n.ItemType.String(), "JS_TYPE_")))
	switch {
	case e.Type.Is(types.JSONB):
		return b.calls.Builtin("sqljson_is", n.Location, e, shape)
	case !e.Type.Is(types.JSON) && !e.Type.Is(types.Text):
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", e.Type))
	}
	return b.calls.Builtin("sqljson_is", n.Location, b.casts.Cast(e, types.Text.Type, types.NoTypmod, expr.Nowhere), shape, expr.NewBool(n.UniqueKeys))
}

func (b *jsonBinder) jsonParse(n *pg.JsonParseExpr) *expr.Expr {
	if !n.UniqueKeys {
		e := b.jsonText(b.jsonOperand(n.Expr, types.JSON.Type))
		return b.casts.Cast(e, types.JSON.Type, types.NoTypmod, e.Location())
	}
	e := b.jsonText(b.noted(n.Expr.RawExpr))
	if !e.Type.Is(types.Text) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use non-string types with WITH UNIQUE KEYS clause").At(n.Location))
	}
	return b.calls.Builtin("sqljson_parse_unique", n.Location, e)
}

func (b *jsonBinder) jsonSerialize(n *pg.JsonSerializeExpr) *expr.Expr {
	e := b.jsonText(b.jsonOperand(n.Expr, types.JSON.Type))
	if !isJSONType(e.Type) && !isString(e.Type) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use non-string types with implicit FORMAT JSON clause").At(e.Location()))
	}
	result := b.jsonResult(n.Output, types.Text.Type)
	if !isString(result.Type) && !result.Type.Is(types.Bytea) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", result.Type).
			WithHint("Try returning a string type or bytea."))
	}
	return b.jsonReturning(b.casts.Cast(e, types.JSON.Type, types.NoTypmod, expr.Nowhere), result, n.Location)
}

// jsonResult reads a RETURNING clause, which may be absent.
func (b *jsonBinder) jsonResult(n *pg.JsonOutput, otherwise *types.Type) types.Field {
	if n == nil {
		return types.Field{Type: otherwise, Typmod: types.NoTypmod}
	}
	t, typmod := b.names.Type(n.TypeName)
	switch format := n.Returning.GetFormat(); {
	case t.Category == types.PseudoCategory:
		panic(pgerr.New(pgerr.FeatureNotSupported, "returning pseudo-types is not supported in SQL/JSON functions"))
	case saysFormatJSON(format) && !isString(t) && !isJSONType(t) && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use JSON format with non-string output types").At(format.Location))
	case saysEncoding(format) && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types").At(format.Location))
	case saysEncoding(format) && format.Encoding != pg.JsonEncoding_JS_ENC_UTF8:
		panic(pgerr.New(pgerr.FeatureNotSupported, "unsupported JSON encoding").At(format.Location).WithHint("Only UTF8 JSON encoding is supported."))
	}
	return types.Field{Type: t, Typmod: typmod}
}

// jsonReturning converts a document to the type that RETURNING names.
func (b *jsonBinder) jsonReturning(e *expr.Expr, result types.Field, at int32) *expr.Expr {
	if result.Type.Is(types.Bytea) {
		return b.calls.Builtin("convert_to", at, b.casts.Cast(e, types.Text.Type, types.NoTypmod, at), build.Text("UTF8"))
	}
	return b.castUntruncated(e, result, at)
}

// castUntruncated is a cast, except that a string that is too long fails as on assignment.
func (b *jsonBinder) castUntruncated(e *expr.Expr, to types.Field, at int32) *expr.Expr {
	if converted := b.casts.Convert(e, to.Type, to.Typmod, functions.Assignment); converted != nil {
		return converted
	}
	return b.casts.Cast(e, to.Type, to.Typmod, at)
}

// jsonCall calls the json or jsonb function with that suffix, as the result asks. Without RETURNING,
// the result is jsonb if any argument is.
func (b *jsonBinder) jsonCall(suffix string, args []*expr.Expr, output *pg.JsonOutput, at int32) (*expr.Expr, types.Field) {
	flavor := types.JSON.Type
	if slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Type.Is(types.JSONB) }) {
		flavor = types.JSONB.Type
	}
	result := b.jsonResult(output, flavor)
	if result.Type.Is(types.JSONB) {
		return b.calls.Builtin("jsonb"+suffix, at, args...), result
	}
	return b.calls.Builtin("json"+suffix, at, args...), result
}

// jsonArguments binds a value, after its key if it has one.
func (b *jsonBinder) jsonArguments(key *pg.Node, value *pg.JsonValueExpr) (args []*expr.Expr) {
	if key != nil {
		args = append(args, b.casts.OrText(b.noted(key)))
	}
	return append(args, b.jsonOperand(value, types.JSON.Type))
}

func (b *jsonBinder) jsonConstructor(suffix string, parts []*pg.Node, output *pg.JsonOutput, at int32) *expr.Expr {
	var args []*expr.Expr
	for _, part := range parts {
		member := part.GetJsonKeyValue()
		args = append(args, b.jsonArguments(member.GetKey(), cmp.Or(member.GetValue(), part.GetJsonValueExpr()))...)
	}
	e, result := b.jsonCall(suffix, args, output, at)
	return b.jsonReturning(e, result, at)
}

func (b *jsonBinder) jsonAggregate(suffix string, n *pg.JsonAggConstructor, key *pg.Node, value *pg.JsonValueExpr) *expr.Expr {
	start := b.mark()
	e, result := b.jsonCall(suffix, b.jsonArguments(key, value), n.Output, n.Location)
	syntax := &pg.FuncCall{AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location}
	if n.Over == nil {
		return b.jsonReturning(b.aggregateCall(syntax, e, start), result, n.Location)
	}
	if n.AggOrder != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions").At(n.Location))
	}
	return b.jsonReturning(b.windowCall(syntax, e, start), result, n.Location)
}

// jsonArrayOfQuery binds JSON_ARRAY(query) as (SELECT JSON_ARRAYAGG(a) FROM (query) q(a)).
func (b *jsonBinder) jsonArrayOfQuery(n *pg.JsonArrayQueryConstructor) *expr.Expr {
	column := []*pg.Node{pg.MakeStrNode("a")}
	aggregate := &pg.Node{Node: &pg.Node_JsonArrayAgg{JsonArrayAgg: &pg.JsonArrayAgg{
		Constructor:  &pg.JsonAggConstructor{Output: n.Output, Location: n.Location},
		Arg:          &pg.JsonValueExpr{RawExpr: pg.MakeColumnRefNode(column, n.Location), Format: n.Format},
		AbsentOnNull: n.AbsentOnNull,
	}}}
	from := &pg.RangeSubselect{Subquery: n.Query, Alias: &pg.Alias{Aliasname: "q", Colnames: column}}
	e := b.subLink(&pg.SubLink{
		SubLinkType: pg.SubLinkType_EXPR_SUBLINK, Location: n.Location,
		Subselect: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
			Op:         pg.SetOperation_SETOP_NONE,
			TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(aggregate, n.Location)},
			FromClause: []*pg.Node{{Node: &pg.Node_RangeSubselect{RangeSubselect: from}}},
		}}},
	})
	if len(e.Sub.Query.From.Defines().Columns) != 1 {
		panic(pgerr.New(pgerr.SyntaxError, "subquery must return only one column").At(n.Location))
	}
	return e
}
