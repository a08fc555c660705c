package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// tableFunction is one function in FROM.
type tableFunction struct {
	expr.FunctionRows
	name string
}

func (b *queryBinder) rangeFunction(n *pg.RangeFunction) (expr.Source, *scope.Item) {
	var calls []tableFunction
	for _, node := range n.Functions {
		pair := node.GetList().Items
		definitions := pair[1].GetList().GetItems()
		parts := splitUnnest(pair[0], definitions)
		if n.Coldeflist != nil {
			checkOuterDefinitions(n, len(parts), definitions)
			definitions = n.Coldeflist
		}
		for _, part := range parts {
			calls = append(calls, b.tableFunction(part, definitions))
		}
	}
	source := &expr.Functions{Ordinality: n.Ordinality}
	var fields []types.Field
	for _, f := range calls {
		alias := ""
		if len(calls) == 1 {
			alias = n.Alias.GetAliasname()
		}
		source.Calls, fields = append(source.Calls, f.FunctionRows), append(fields, f.fields(alias)...)
		if len(fields) > maxColumns {
			panic(pgerr.New(pgerr.TooManyColumns, "functions in FROM can return at most %d columns", maxColumns))
		}
	}
	if n.Ordinality {
		fields = append(fields, functions.Out("ordinality", types.Int8))
	}
	it := b.scope.DefineItem(&source.Relation, calls[0].name, fields, n.Alias)
	if slices.ContainsFunc(calls, func(f tableFunction) bool { return populates(f.Expr) }) {
		for i := range it.Columns {
			it.Columns[i].Value = b.casts.Validated(it.Columns[i].Value)
		}
	}
	if only := calls[0]; len(calls) == 1 && !n.Ordinality {
		if it.IsScalar = !only.Expand; only.Expr.Type.Category == types.CompositeCategory {
			it.RowType = only.Expr.Type
		}
	}
	return source, it
}

// splitUnnest reads unnest(a, b) as unnest(a), unnest(b).
func splitUnnest(node *pg.Node, definitions []*pg.Node) []*pg.Node {
	n := node.GetFuncCall()
	if len(n.GetArgs()) < 2 || parse.Dotted(n.Funcname) != "unnest" || aggregateSyntax(n) != "" || n.Over != nil || n.FuncVariadic || definitions != nil {
		return []*pg.Node{node}
	}
	name := []*pg.Node{pg.MakeStrNode(catalog.SystemSchema), n.Funcname[0]}
	return lists.Map(n.Args, func(arg *pg.Node) *pg.Node { return pg.MakeFuncCallNode(name, []*pg.Node{arg}, n.Location) })
}

// checkOuterDefinitions checks a column definition list that follows the alias.
func checkOuterDefinitions(n *pg.RangeFunction, parts int, inner []*pg.Node) {
	at := n.Coldeflist[0].GetColumnDef().Location
	switch {
	case len(n.Functions) > 1:
		panic(pgerr.New(pgerr.SyntaxError, "ROWS FROM() with multiple functions cannot have a column definition list").At(at).
			WithHint("Put a separate column definition list for each function inside ROWS FROM()."))
	case parts > 1:
		panic(pgerr.New(pgerr.SyntaxError, "UNNEST() with multiple arguments cannot have a column definition list").At(at).
			WithHint("Use separate UNNEST() calls inside ROWS FROM(), and attach a column definition list to each one."))
	case inner != nil:
		panic(pgerr.New(pgerr.SyntaxError, "multiple column definition lists are not allowed for the same function").At(at))
	case n.Ordinality:
		panic(pgerr.New(pgerr.SyntaxError, "WITH ORDINALITY cannot be used with a column definition list").At(at).
			WithHint("Put the column definition list inside ROWS FROM()."))
	}
}

func (b *queryBinder) tableFunction(node *pg.Node, definitions []*pg.Node) tableFunction {
	e := b.casts.OrText(b.exprIn(functionClause, node))
	e.Contains(func(inner *expr.Expr) bool {
		if inner != e && expr.ReturnsSet(inner) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM").At(inner.Location()))
		}
		return false
	})
	if definitions != nil {
		e.Type = b.definedRecord(e, definitions)
	} else if e.Type.Is(types.Record) && declaredOutputs(e) == nil {
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is required for functions returning "record"`).At(e.Location()))
	}
	if coerce.IsRow(e.Type) && !expr.ReturnsSet(e) {
		e = build.Underlying(e)
	}
	return tableFunction{expr.FunctionRows{Expr: e, Expand: coerce.IsRow(e.Type) && e.Type.Base == nil}, b.columnName(node)}
}

// definedRecord returns the type that a column definition list gives to the result of e.
func (b *queryBinder) definedRecord(e *expr.Expr, definitions []*pg.Node) *types.Type {
	at := definitions[0].GetColumnDef().Location
	switch {
	case len(declaredOutputs(e)) > 1:
		panic(pgerr.New(pgerr.SyntaxError, "a column definition list is redundant for a function with OUT parameters").At(at))
	case e.Type.Category == types.CompositeCategory:
		panic(pgerr.New(pgerr.SyntaxError, "a column definition list is redundant for a function returning a named composite type").At(at))
	case !e.Type.Is(types.Record):
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`).At(at))
	}
	checkWidth("column definition lists", len(definitions), at)
	var fields []types.Field
	for _, node := range definitions {
		def := node.GetColumnDef()
		if slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == def.Colname }) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" specified more than once`, def.Colname))
		}
		if def.CollClause != nil {
			b.collations.Find(def.CollClause)
		}
		t, typmod := b.names.Type(def.TypeName)
		fields = append(fields, types.Field{Name: def.Colname, Type: t, Typmod: typmod})
	}
	defined := types.RecordOf(fields)
	if e.Type == types.Record.Type && (e.Kind != expr.Call || slices.Contains(e.Func.Args, types.AnyArray.Type)) {
		panic(pgerr.Unsupported("a column definition list for rows of unknown or mixed shape").At(at))
	}
	if e.Type != types.Record.Type && !coerce.SameShape(e.Type, defined) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
	}
	return defined
}

func declaredOutputs(e *expr.Expr) []types.Field {
	if e.Kind != expr.Call {
		return nil
	}
	return builtin.Of(e.Func).Outputs
}

// fields returns the function's columns. A lone column takes alias, unless the function names it.
func (f tableFunction) fields(alias string) []types.Field {
	if f.Expand {
		return f.Expr.Type.Fields
	}
	if outputs := declaredOutputs(f.Expr); len(outputs) == 1 {
		alias = outputs[0].Name
	}
	return []types.Field{build.FieldOf(cmp.Or(alias, f.name), f.Expr)}
}
