package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/json"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
)

const (
	jsonExistsOp = pg.JsonExprOp_JSON_EXISTS_OP
	jsonValueOp  = pg.JsonExprOp_JSON_VALUE_OP
	jsonQueryOp  = pg.JsonExprOp_JSON_QUERY_OP
)

func jsonFunctionName(op pg.JsonExprOp) string { return strings.TrimSuffix(op.String(), "_OP") }

// jsonKinds gives each query function its default type, and the behaviors it allows beside ERROR.
var jsonKinds = map[pg.JsonExprOp]struct {
	result    *types.Type
	behaviors []string
	described string
}{
	jsonExistsOp: {types.Bool.Type, []string{"TRUE", "FALSE", "UNKNOWN"}, "TRUE, FALSE, or UNKNOWN"},
	jsonValueOp:  {types.Text.Type, []string{"NULL", "DEFAULT"}, "NULL, or DEFAULT expression"},
	jsonQueryOp: {
		types.JSONB.Type, []string{"NULL", "EMPTY_ARRAY", "EMPTY_OBJECT", "DEFAULT"},
		"NULL, EMPTY ARRAY, EMPTY OBJECT, or DEFAULT expression",
	},
}

// jsonPassing is a PASSING clause: an array of names, and a value for each.
type jsonPassing struct {
	names  *expr.Expr
	values []*expr.Expr
}

func constantArray(elements *types.Column) *expr.Expr {
	return expr.NewConst(types.Wrap(elements.Type.Array, []types.Array{types.NewArray(elements)}, nil))
}

func (b *jsonBinder) jsonPassing(nodes []*pg.Node) (p jsonPassing) {
	names := types.Text.NewColumn(len(nodes))
	for _, node := range nodes {
		types.Append(names, node.GetJsonArgument().Name)
		p.values = append(p.values, b.jsonOperand(node.GetJsonArgument().Val, types.JSONB.Type))
	}
	p.names = constantArray(names)
	return p
}

func (b *jsonBinder) jsonDocument(n *pg.JsonValueExpr) *expr.Expr {
	e := b.jsonOperand(n, types.JSONB.Type)
	if e.Type.Is(types.Bytea) {
		e = b.jsonText(e)
	}
	return b.casts.Cast(e, types.JSONB.Type, types.NoTypmod, e.Location())
}

func (b *jsonBinder) jsonPath(node *pg.Node) *expr.Expr {
	e := b.noted(node)
	path := b.casts.Convert(e, types.JSONPath.Type, types.NoTypmod, functions.Explicit)
	if path == nil {
		panic(pgerr.New(pgerr.DatatypeMismatch, "JSON path expression must be of type jsonpath, not of type %s", e.Type).At(e.Location()))
	}
	return path
}

// jsonFunction binds JSON_EXISTS, JSON_VALUE or JSON_QUERY.
func (b *jsonBinder) jsonFunction(n *pg.JsonFuncExpr) *expr.Expr {
	if format := n.Output.GetReturning().GetFormat(); n.Op == jsonValueOp && saysFormatJSON(format) {
		panic(pgerr.New(pgerr.SyntaxError, "cannot specify FORMAT JSON in RETURNING clause of JSON_VALUE()").At(format.Location))
	}
	document, path := b.jsonDocument(n.ContextItem), b.jsonPath(n.Pathspec)
	return b.jsonQuery(n, document, path, b.jsonPassing(n.Passing), b.jsonResult(n.Output, jsonKinds[n.Op].result))
}

// jsonAnswer calls a query function, whose value is not of a domain.
func (b *jsonBinder) jsonAnswer(op pg.JsonExprOp, document, path *expr.Expr, options json.Options, column string, passing jsonPassing, value types.Field) *expr.Expr {
	args := []*expr.Expr{document, path, build.Integer(options), build.Text(column), build.Integer(value.Typmod), passing.names, build.Null(value.Type)}
	call := b.calls.Builtin("sql"+strings.ToLower(jsonFunctionName(op)), expr.Nowhere, append(args, passing.values...)...)
	call.Type = json.Answer(value.Type, value.Typmod)
	return call
}

// jsonQuery calls a query function, and picks between its value and those of ON EMPTY and ON ERROR.
func (b *jsonBinder) jsonQuery(n *pg.JsonFuncExpr, document, path *expr.Expr, passing jsonPassing, result types.Field) *expr.Expr {
	base := result
	for base.Type.Base != nil {
		base.Type, base.Typmod = base.Type.Base, base.Type.BaseTypmod
	}
	call := b.jsonAnswer(n.Op, document, path, jsonOptions(n), n.ColumnName, passing, base)
	var shared build.Sharing
	answer := shared.Add(call)
	choice := expr.New(expr.Case, base.Type)
	on := func(outcome json.Outcome, clause string, behavior *pg.JsonBehavior) {
		if fallback := b.jsonFallback(n, clause, behavior, base); fallback != nil {
			choice.Args = append(choice.Args, b.calls.Infix(typing.Symbol("=", expr.Nowhere), build.FieldAt(answer, 0), build.Integer(outcome)), fallback)
		}
	}
	on(json.Empty, "ON EMPTY", n.OnEmpty)
	on(json.Failed, "ON ERROR", n.OnError)
	e := build.FieldAt(call, 1)
	if choice.Typmod = base.Typmod; choice.Args != nil {
		choice.Args = append(choice.Args, build.FieldAt(answer, 1))
		e = shared.In(choice)
	}
	return b.casts.Cast(b.casts.Validated(e), result.Type, result.Typmod, expr.Nowhere).At(n.Location)
}

func behaviorName(n *pg.JsonBehavior) string {
	if n == nil {
		return ""
	}
	return strings.TrimPrefix(n.Btype.String(), "JSON_BEHAVIOR_")
}

func jsonOptions(n *pg.JsonFuncExpr) (options json.Options) {
	set := func(option json.Options, wanted bool) {
		if wanted {
			options |= option
		}
	}
	wraps := n.Wrapper >= pg.JsonWrapper_JSW_CONDITIONAL
	if wraps && n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT {
		panic(pgerr.New(pgerr.SyntaxError, "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used").At(n.Location))
	}
	set(json.ErrorOnEmpty, behaviorName(n.OnEmpty) == "ERROR")
	set(json.ErrorOnError, behaviorName(n.OnError) == "ERROR")
	set(json.WrapSeveral, wraps)
	set(json.WrapOne, n.Wrapper == pg.JsonWrapper_JSW_UNCONDITIONAL)
	set(json.OmitQuotes, n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT)
	return options
}

// jsonFallback returns the value that a behavior gives, or nil if that is NULL or an error.
func (b *jsonBinder) jsonFallback(n *pg.JsonFuncExpr, clause string, behavior *pg.JsonBehavior, result types.Field) *expr.Expr {
	name := behaviorName(behavior)
	switch {
	case name == "" && n.Op == jsonExistsOp && clause == "ON ERROR":
		name = "FALSE"
	case name != "" && name != "ERROR" && !slices.Contains(jsonKinds[n.Op].behaviors, name):
		panic(invalidBehavior(n, clause).At(behavior.Location))
	}
	var e *expr.Expr
	switch name {
	case "TRUE", "FALSE":
		e = expr.NewBool(name == "TRUE")
	case "EMPTY_ARRAY":
		e = expr.NewConst(types.JSONB.Column(jsonb.EmptyArray))
	case "EMPTY_OBJECT":
		e = expr.NewConst(types.JSONB.Column(jsonb.EmptyObject))
	case "DEFAULT":
		e = b.jsonDefault(behavior.Expr)
	default:
		return nil
	}
	if e.Type.Is(types.Bool) && !result.Type.Is(types.Int4) {
		e = b.calls.Builtin("to_jsonb", expr.Nowhere, e)
	}
	if e.Type.Is(types.JSONB) && !result.Type.Is(types.JSONB) {
		whole := b.names.ParseLiteral("$", types.JSONPath.Type, types.NoTypmod, expr.Nowhere)
		options := json.Fallback | jsonOptions(n)&(json.OmitQuotes|json.ErrorOnError)
		described := clause + " expression (" + strings.ReplaceAll(name, "_", " ") + ")"
		return build.FieldAt(b.jsonAnswer(jsonQueryOp, e, whole, options, described, b.jsonPassing(nil), result), 1)
	}
	if coerce.FindRoute(e.Type, result.Type, functions.Explicit) == coerce.NoRoute && !typing.IsUnknown(e) {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast behavior expression of type %s to %s", e.Type, result.Type).At(e.Location()).
			WithHint("You will need to explicitly cast the expression to type %s.", result.Type))
	}
	return b.castUntruncated(e, result, e.Location())
}

func invalidBehavior(n *pg.JsonFuncExpr, clause string) *pgerr.Error {
	const detail = "Only ERROR, %s is allowed in %s for %s."
	allowed := jsonKinds[n.Op].described
	if n.ColumnName == "" {
		return pgerr.New(pgerr.SyntaxError, "invalid %s behavior", clause).WithDetail(detail, allowed, clause, jsonFunctionName(n.Op)+"()")
	}
	columns := map[pg.JsonExprOp]string{jsonExistsOp: "EXISTS columns", jsonValueOp: "scalar columns", jsonQueryOp: "formatted columns"}
	return pgerr.New(pgerr.SyntaxError, `invalid %s behavior for column "%s"`, clause, n.ColumnName).WithDetail(detail, allowed, clause, columns[n.Op])
}

func (b *jsonBinder) jsonDefault(node *pg.Node) *expr.Expr {
	e := b.noted(node)
	reject := func(condition bool, message string) {
		if condition {
			panic(pgerr.New(pgerr.DatatypeMismatch, "%s", message).At(e.Location()))
		}
	}
	usesColumns := false
	e.FreeVars(func(*expr.Expr) { usesColumns = true })
	reject(e.Kind == expr.Var || e.Kind == expr.Param || e.Kind == expr.Subquery,
		"can only specify a constant, non-aggregate function, or operator expression for DEFAULT")
	reject(usesColumns, "DEFAULT expression must not contain column references")
	reject(e.Contains(expr.ReturnsSet), "DEFAULT expression must not return a set")
	return e
}
