package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/coerce"
)

// jsonTable is JSON_TABLE as a query: a function yields the current item of each path, from which
// the query functions compute the columns.
type jsonTable struct {
	*jsonBinder
	passing        jsonPassing
	paths, parents *types.Column
	items          []*expr.Expr // for each path, its item and that item's ordinal
	outputs        []expr.Output
	names          map[string]bool
}

func (b *jsonBinder) jsonTable(n *pg.JsonTable) *expr.Derived {
	onError := behaviorName(n.OnError)
	if onError != "" && onError != "ERROR" && onError != "EMPTY_ARRAY" {
		panic(pgerr.New(pgerr.SyntaxError, "invalid ON ERROR behavior").At(n.OnError.Location).
			WithDetail("Only EMPTY [ ARRAY ] or ERROR is allowed in the top-level ON ERROR clause."))
	}
	lastSet := b.scope.lastSet
	b.scope.Clause = functionClause
	document := b.jsonDocument(n.ContextItem)
	t := jsonTable{
		jsonBinder: b, passing: b.jsonPassing(n.Passing), names: map[string]bool{},
		paths: types.JSONPath.NewColumn(1), parents: types.Int4.NewColumn(1),
	}
	b.forbidSets(lastSet, "set-returning functions must appear at top level of FROM")
	t.addPath(n.Pathspec, n.Columns, 0)
	args := []*expr.Expr{
		document, expr.NewBool(onError == "ERROR"), constantArray(t.paths), constantArray(t.parents), t.passing.names, build.Null(types.Bool.Type),
	}
	call := b.calls.Builtin("sqljson_table", n.Location, append(args, t.passing.values...)...)
	call.Type = build.RowOf(t.items).Type
	from := &expr.Functions{Relation: expr.Relation{Alias: "items", Columns: t.items}, Calls: []expr.FunctionRows{{Expr: call, Expand: true}}}
	return &expr.Derived{Query: &expr.Query{From: from, Outputs: t.outputs}, Syntax: b.spellJSONTable(n)}
}

func (t *jsonTable) claimName(name string, at int32) {
	if name != "" && t.names[name] {
		panic(pgerr.New(pgerr.DuplicateAlias, "duplicate JSON_TABLE column or path name: %s", name).At(at))
	}
	t.names[name] = true
}

// addPath adds a path and its own columns, and then the paths nested in it.
func (t *jsonTable) addPath(spec *pg.JsonTablePathSpec, columns []*pg.Node, parent int32) {
	t.claimName(spec.Name, spec.NameLocation)
	self := int32(t.paths.Len())
	t.paths.AppendRow(t.jsonPath(spec.String_).Value, 0)
	types.Append(t.parents, parent)
	current, ordinal := expr.NewVar("item", types.JSONB.Type, types.NoTypmod), expr.NewVar("ordinal", types.Int4.Type, types.NoTypmod)
	t.items = append(t.items, current, ordinal)
	checkWidth("JSON_TABLE", max(len(t.items), len(t.outputs)+len(columns)), spec.Location)
	numbered := false
	for _, node := range columns {
		switch c := node.GetJsonTableColumn(); {
		case c.Coltype == pg.JsonTableColumnType_JTC_NESTED:
		case c.Coltype != pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			t.addColumn(c, t.column(c, current))
		case numbered:
			panic(pgerr.New(pgerr.SyntaxError, "only one FOR ORDINALITY column is allowed").At(c.Location))
		default:
			numbered = true
			t.addColumn(c, ordinal)
		}
	}
	for _, node := range columns {
		if c := node.GetJsonTableColumn(); c.Coltype == pg.JsonTableColumnType_JTC_NESTED {
			t.addPath(c.Pathspec, c.Columns, self)
		}
	}
}

func (t *jsonTable) addColumn(c *pg.JsonTableColumn, value *expr.Expr) {
	t.claimName(c.Name, c.Location)
	t.outputs = append(t.outputs, expr.Output{Name: c.Name, Expr: value})
}

// column applies the query function that suits a column's type and clauses.
func (t *jsonTable) column(c *pg.JsonTableColumn, current *expr.Expr) *expr.Expr {
	result := t.jsonResult(&pg.JsonOutput{TypeName: c.TypeName, Returning: &pg.JsonReturning{Format: c.Format}}, nil)
	n := &pg.JsonFuncExpr{
		Op: jsonValueOp, ColumnName: c.Name, OnEmpty: c.OnEmpty, OnError: c.OnError, Wrapper: c.Wrapper, Quotes: c.Quotes, Location: c.Location,
	}
	switch base := result.Type.Underlying(); {
	case c.Coltype == pg.JsonTableColumnType_JTC_EXISTS:
		n.Op = jsonExistsOp
	case c.Coltype == pg.JsonTableColumnType_JTC_FORMATTED, isJSONType(base), coerce.IsRow(base), base.Elem != nil,
		c.Wrapper > pg.JsonWrapper_JSW_UNSPEC, c.Quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC:
		n.Op = jsonQueryOp
	}
	path := c.Pathspec.GetString_()
	if path == nil {
		path = pg.MakeAConstStrNode(string(jsontext.AppendQuoted([]byte("$."), c.Name)), c.Location)
	}
	return t.jsonQuery(n, current, t.jsonPath(path), t.passing, result)
}
