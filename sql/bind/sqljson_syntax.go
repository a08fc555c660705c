package bind

import (
	"cmp"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
)

// This file keeps the syntax of those SQL/JSON constructs whose functions PostgreSQL does not have.

// noted binds a part of such a construct, and notes it for the construct's syntax.
func (b *jsonBinder) noted(node *pg.Node) *expr.Expr {
	e := b.expr(node)
	b.operands[node] = e
	return e
}

// jsonSyntax writes a construct that has been bound.
type jsonSyntax struct {
	*expr.Syntax
	b *jsonBinder
}

// spellJSON gives e the syntax of node.
func (b *jsonBinder) spellJSON(node *pg.Node, e *expr.Expr) *expr.Expr {
	s := jsonSyntax{new(expr.Syntax), b}
	switch n := node.Node.(type) {
	case *pg.Node_JsonIsPredicate:
		shape := strings.TrimPrefix(n.JsonIsPredicate.ItemType.String(), "JS_TYPE_")
		s.Operand("(", b.operands[n.JsonIsPredicate.Expr]).Text(" IS JSON" + build.Only(shape != "ANY", " "+shape) + uniqueKeys(n.JsonIsPredicate.UniqueKeys))
	case *pg.Node_JsonParseExpr:
		s.value("JSON(", n.JsonParseExpr.Expr)
		s.Text(uniqueKeys(n.JsonParseExpr.UniqueKeys))
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		s.members("JSON_OBJECT(", c.Exprs)
		s.Text(build.Only(c.AbsentOnNull, " ABSENT ON NULL")+uniqueKeys(c.Unique)).Type(" RETURNING ", e.Type, e.Typmod)
	case *pg.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		s.members("JSON_ARRAY(", c.Exprs)
		s.Text(build.Only(!c.AbsentOnNull, " NULL ON NULL")).Type(" RETURNING ", e.Type, e.Typmod)
	case *pg.Node_JsonFuncExpr:
		s.function(n.JsonFuncExpr, e)
	default:
		return e
	}
	return e.Spelled(s.Text(")"))
}

func uniqueKeys(unique bool) string { return build.Only(unique, " WITH UNIQUE KEYS") }

func (s jsonSyntax) value(text string, n *pg.JsonValueExpr) {
	s.Operand(text, s.b.operands[n.RawExpr]).Text(build.Only(saysFormatJSON(n.Format), " FORMAT JSON"))
}

func (s jsonSyntax) members(opening string, parts []*pg.Node) {
	s.Text(opening)
	for i, part := range parts {
		if s.Text(build.ListSeparator(i)); part.GetJsonKeyValue() != nil {
			s.Operand("", s.b.operands[part.GetJsonKeyValue().Key]).Text(" : ")
		}
		s.value("", cmp.Or(part.GetJsonKeyValue().GetValue(), part.GetJsonValueExpr()))
	}
}

func (s jsonSyntax) path(text string, node *pg.Node) {
	path := s.b.operands[node]
	if path.Kind == expr.Const && typing.IsUnknown(path) && !path.Value.IsNull(0) {
		canonical := s.b.casts.Cast(path, types.JSONPath.Type, types.NoTypmod, expr.Nowhere).Value.FormatText(s.b.names.Env.Context, nil, 0)
		path = expr.NewConst(types.Unknown.Column(string(canonical)))
	}
	s.Operand(text, path)
}

func (s jsonSyntax) passing(arguments []*pg.Node) {
	for i, node := range arguments {
		s.value(build.Only(i == 0, " PASSING ")+build.ListSeparator(i), node.GetJsonArgument().Val)
		s.Text(" AS " + ident.Quote(node.GetJsonArgument().Name))
	}
}

func (s jsonSyntax) function(n *pg.JsonFuncExpr, e *expr.Expr) {
	s.value(jsonFunctionName(n.Op)+"(", n.ContextItem)
	s.path(", ", n.Pathspec)
	if s.passing(n.Passing); n.Op != jsonExistsOp {
		s.Type(" RETURNING ", e.Type, e.Typmod)
	}
	if n.Op == jsonQueryOp {
		s.wrapping(max(n.Wrapper, pg.JsonWrapper_JSW_NONE), max(n.Quotes, pg.JsonQuotes_JS_QUOTES_KEEP))
	}
	s.behavior(n.OnEmpty, "EMPTY")
	s.behavior(n.OnError, "ERROR")
}

var (
	wrapperWords = map[pg.JsonWrapper]string{
		pg.JsonWrapper_JSW_NONE: " WITHOUT WRAPPER", pg.JsonWrapper_JSW_CONDITIONAL: " WITH CONDITIONAL WRAPPER",
		pg.JsonWrapper_JSW_UNCONDITIONAL: " WITH UNCONDITIONAL WRAPPER",
	}
	quoteWords = map[pg.JsonQuotes]string{pg.JsonQuotes_JS_QUOTES_KEEP: " KEEP QUOTES", pg.JsonQuotes_JS_QUOTES_OMIT: " OMIT QUOTES"}
)

func (s jsonSyntax) wrapping(wrapper pg.JsonWrapper, quotes pg.JsonQuotes) {
	s.Text(wrapperWords[wrapper] + quoteWords[quotes])
}

func (s jsonSyntax) behavior(n *pg.JsonBehavior, event string) {
	switch name := behaviorName(n); name {
	case "", "NULL":
	case "DEFAULT":
		s.Operand(" DEFAULT ", s.b.operands[n.Expr]).Text(" ON " + event)
	default:
		s.Text(" " + strings.ReplaceAll(name, "_", " ") + " ON " + event)
	}
}

func (b *jsonBinder) spellJSONTable(n *pg.JsonTable) *expr.Syntax {
	s := jsonSyntax{new(expr.Syntax), b}
	s.value("JSON_TABLE(", n.ContextItem)
	s.rowPath(", ", n.Pathspec)
	s.passing(n.Passing)
	s.columns(n.Columns)
	s.behavior(n.OnError, "ERROR")
	return s.Text(")")
}

func (s jsonSyntax) rowPath(text string, spec *pg.JsonTablePathSpec) {
	s.path(text, spec.String_)
	s.Text(build.Only(spec.Name != "", " AS "+ident.Quote(spec.Name)))
}

func (s jsonSyntax) columns(nodes []*pg.Node) {
	s.Text(" COLUMNS (")
	for i, node := range nodes {
		switch c := node.GetJsonTableColumn(); c.Coltype {
		case pg.JsonTableColumnType_JTC_NESTED:
			s.rowPath(build.ListSeparator(i)+"NESTED PATH ", c.Pathspec)
			s.columns(c.Columns)
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			s.Text(fmt.Sprint(build.ListSeparator(i), ident.Quote(c.Name), " FOR ORDINALITY"))
		default:
			s.Text(build.ListSeparator(i))
			s.column(c)
		}
	}
	s.Text(")")
}

func (s jsonSyntax) column(c *pg.JsonTableColumn) {
	t, typmod := s.b.names.Type(c.TypeName)
	s.Type(ident.Quote(c.Name)+" ", t, typmod)
	s.Text(build.Only(c.Coltype == pg.JsonTableColumnType_JTC_EXISTS, " EXISTS") + build.Only(saysFormatJSON(c.Format), " FORMAT JSON"))
	if c.Pathspec != nil {
		s.path(" PATH ", c.Pathspec.String_)
	}
	if c.Coltype != pg.JsonTableColumnType_JTC_EXISTS {
		s.wrapping(c.Wrapper, c.Quotes)
	}
	s.behavior(c.OnEmpty, "EMPTY")
	s.behavior(c.OnError, "ERROR")
}
