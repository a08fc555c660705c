package bind

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
)

// nowhere is the location of an error that points at no text.
const nowhere int32 = -1

// Limits on one statement. The first four are PostgreSQL's.
const (
	maxColumns      = 1664
	maxArguments    = 100
	maxGroupingSets = 4096
	maxParameters   = math.MaxUint16
	// maxRepeatedNodes bounds what (expression).* copies, which nesting would multiply.
	maxRepeatedNodes = 1 << 20
)

// catch, when deferred, stores the error that ended binding.
var catch = pgerr.Catch

// poll ends binding if the statement has been cancelled.
func (b *resolver) poll() {
	if err := b.env.Context.Poll(); err != nil {
		panic(pgerr.From(err))
	}
}

// annotate, when deferred, lets f add to an error on its way up.
func annotate(f func(*pgerr.Error)) {
	failure := recover()
	if e, ok := failure.(*pgerr.Error); ok {
		f(e)
	}
	if failure != nil {
		panic(failure)
	}
}

func errorAt(at int32, code pgerr.Code, format string, args ...any) *pgerr.Error {
	return pgerr.New(code, format, args...).At(at)
}

func unsupported(at int32, feature string) *pgerr.Error { return pgerr.Unsupported(feature).At(at) }

func needsCast(at int32, format string, args ...any) *pgerr.Error {
	return errorAt(at, pgerr.DatatypeMismatch, format, args...).WithHint("You will need to rewrite or cast the expression.")
}

// unsupportedNode refuses syntax by its name in SQL or, failing that, in the grammar.
func unsupportedNode(node *pg.Node) *pgerr.Error {
	kind := strings.TrimPrefix(fmt.Sprintf("%T", node.Node), "*pg_query.Node_")
	return unsupported(parse.Location(node), cmp.Or(featureNames[kind], kind))
}

var featureNames = map[string]string{
	"CurrentOfExpr": "WHERE CURRENT OF",
	"XmlExpr":       "XML", "XmlSerialize": "XMLSERIALIZE", "RangeTableFunc": "XMLTABLE",
}

// located records where e, which nothing else refers to yet, was written.
func located(e *expr.Expr, at int32) *expr.Expr {
	if at != nowhere && (e.Position == 0 || at < e.Position) {
		e.Position = at + 1
	}
	return e
}

// mention returns a copy of a shared node for one place that refers to it.
func mention(e *expr.Expr, at int32) *expr.Expr {
	clone := *e
	clone.Position = at + 1
	return &clone
}

// location returns where the text of e starts.
func location(e *expr.Expr) int32 {
	at := e.Position - 1
	if len(e.Args) > 0 {
		if first := location(e.Args[0]); at == nowhere || first != nowhere && first < at {
			return first
		}
	}
	return at
}

func checkWidth(what string, entries int, at int32) {
	if entries > maxColumns {
		panic(errorAt(at, pgerr.TooManyColumns, "%s can have at most %d entries", what, maxColumns))
	}
}
