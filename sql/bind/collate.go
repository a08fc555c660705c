package bind

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Every collation here sorts by code point, so COLLATE never changes an order. The collations differ
// in whether they are ASCII-only: whether other characters are without case and class.
var collations = map[string]bool{
	"default": false, "C.utf8": false, "C.UTF-8": false, "pg_c_utf8": false, "C": true, "POSIX": true, "ucs_basic": true,
}

// asciiMark names the Relabel node that puts a string in an ASCII-only collation.
const asciiMark = "C"

// collation reports whether the collation is ASCII-only.
func (b *caller) collation(n *pg.CollateClause) bool {
	name := b.qualified(n.Collname, n.Location)
	ascii, known := collations[name.name]
	switch {
	case known && b.sees("", name.schema):
		return ascii
	case name.name == "unicode" || name.name == "pg_unicode_fast" || localeName.MatchString(name.name):
		panic(unsupported(n.Location, fmt.Sprintf(`collation "%s"`, name)))
	}
	panic(errorAt(n.Location, pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name))
}

var localeName = regexp.MustCompile(`^[a-z]{2,3}_[A-Z]{2}\b|-x-icu$`)

func isCollatable(t *types.Type) bool {
	if t = t.Underlying(); t.Elem != nil {
		return isCollatable(t.Elem)
	}
	return t.Category == types.StringCategory || t.Is(types.Unknown)
}

func (b *Binder) collate(n *pg.CollateClause) *expr.Expr {
	e := b.expr(n.Arg)
	if !isCollatable(e.Type) {
		panic(errorAt(n.Location, pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type))
	}
	ascii := b.collation(n)
	syntax := new(expr.Syntax).Operand("(", e).Text(" COLLATE " + ident.Quote(word(n.Collname[len(n.Collname)-1])) + ")")
	if !ascii && !b.isASCIIOnly(e) {
		return e.Spelled(syntax)
	}
	e = b.orText(e)
	e = relabel(e, e.Type, e.Typmod).Spelled(syntax)
	if e.Name = "default"; ascii {
		e.Name = asciiMark
		if b.asciiOnly == nil {
			b.asciiOnly = map[expr.VarID]bool{}
		}
	}
	return e
}

// isASCIIOnly reports whether e takes an ASCII-only collation from a COLLATE clause within it.
func (b *caller) isASCIIOnly(e *expr.Expr) bool {
	switch {
	case b.asciiOnly == nil || !isCollatable(e.Type):
		return false
	case e.Kind == expr.Relabel && e.Name != "":
		return e.Name == asciiMark
	case e.Kind == expr.Var:
		return b.asciiOnly[e.ID]
	case isSubquery(e):
		return b.isASCIIOnly(e.Sub.Query.Outputs[0].Expr)
	}
	return slices.ContainsFunc(e.Args, b.isASCIIOnly)
}

// inheritCollation gives v the collation of the values that it stands for.
func (b *caller) inheritCollation(v *expr.Expr, values ...*expr.Expr) {
	if slices.ContainsFunc(values, b.isASCIIOnly) {
		b.asciiOnly[v.ID] = true
	}
}

const lowerCase, upperCase = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// applyCollation rewrites or refuses a call whose result depends on an ASCII-only collation.
func (b *caller) applyCollation(call *expr.Expr) *expr.Expr {
	f := call.Func
	if f.Name == "pg_collation_for" {
		return b.collationFor(call.Args[0])
	}
	mapsCase := f.Name == "lower" || f.Name == "casefold" || f.Name == "upper"
	ignoresCase := f.Symbol == "~~*" || f.Symbol == "!~~*"
	takesRegex := strings.Contains(f.Name, "regex") || f.Name == "substring" && call.Args[1].Type.Is(types.Text)
	classifies := f.Name == "initcap" || takesRegex && !ignoresCollation(call.Args[1])
	if !mapsCase && !ignoresCase && !classifies || !slices.ContainsFunc(call.Args, b.isASCIIOnly) {
		return call
	}
	from, to := upperCase, lowerCase
	if f.Name == "upper" {
		from, to = to, from
	}
	mapped := func(e *expr.Expr) *expr.Expr { return b.callBuiltin("translate", nowhere, e, text(from), text(to)) }
	switch {
	case mapsCase:
		return mapped(call.Args[0])
	case ignoresCase:
		return b.operate(symbol(strings.TrimSuffix(f.Symbol, "*"), nowhere), lists.Map(call.Args, mapped)...)
	}
	panic(unsupported(location(call), cmp.Or(f.Symbol, f.Name)+` with collation "C"`))
}

// localeDependent matches what, in a regular expression, may mean more outside ASCII: other
// characters, classes, word boundaries and back-references.
var localeDependent = regexp.MustCompile(`[^\x01-\x7f]|\[:|\\[wWsSmMyYuUx0-9]`)

// ignoresCollation reports whether a regular expression is a constant that means the same in every collation.
func ignoresCollation(pattern *expr.Expr) bool {
	if pattern.Kind == expr.Relabel || pattern.Kind == expr.Call && pattern.Func.Name == "similar_to_escape" && len(pattern.Args) == 1 {
		return ignoresCollation(pattern.Args[0])
	}
	return pattern.Kind == expr.Const && !localeDependent.MatchString(types.Values[string](pattern.Value)[0])
}

// collationFor is COLLATION FOR (e).
func (b *caller) collationFor(e *expr.Expr) *expr.Expr {
	switch {
	case isUnknown(e):
		return null(types.Text.Type)
	case !isCollatable(e.Type):
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type))
	case b.isASCIIOnly(e) || e.Type.Underlying().Is(types.Name):
		return text(`"C"`)
	}
	return text(`"default"`)
}
