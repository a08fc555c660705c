package typing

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
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Every collation here sorts by code point, so COLLATE never changes an order. The collations differ
// in whether they are ASCII-only: whether other characters are without case and class.
var knownCollations = map[string]bool{
	"default": false, "C.utf8": false, "C.UTF-8": false, "pg_c_utf8": false, "C": true, "POSIX": true, "ucs_basic": true,
}

// ASCIIMark names the Relabel node that puts a string in an ASCII-only collation.
const ASCIIMark = "C"

// Find reports whether the collation is ASCII-only.
func (co *Collations) Find(n *pg.CollateClause) bool {
	name := co.names.Qualify(n.Collname, n.Location)
	ascii, known := knownCollations[name.Name]
	switch {
	case known && co.names.Sees("", name.Schema):
		return ascii
	case name.Name == "unicode" || name.Name == "pg_unicode_fast" || localeName.MatchString(name.Name):
		panic(pgerr.Unsupported(fmt.Sprintf(`collation "%s"`, name)).At(n.Location))
	}
	panic(pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name).At(n.Location))
}

var localeName = regexp.MustCompile(`^[a-z]{2,3}_[A-Z]{2}\b|-x-icu$`)

func isCollatable(t *types.Type) bool {
	if t = t.Underlying(); t.Elem != nil {
		return isCollatable(t.Elem)
	}
	return t.Category == types.StringCategory || t.Is(types.Unknown)
}

// Apply returns e in the collation that a clause names.
func (co *Collations) Apply(e *expr.Expr, n *pg.CollateClause) *expr.Expr {
	if !isCollatable(e.Type) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type).At(n.Location))
	}
	ascii := co.Find(n)
	syntax := new(expr.Syntax).Operand("(", e).Text(" COLLATE " + ident.Quote(parse.Word(n.Collname[len(n.Collname)-1])) + ")")
	if !ascii && !co.IsASCIIOnly(e) {
		return e.Spelled(syntax)
	}
	e = co.casts.OrText(e)
	e = build.Relabel(e, e.Type, e.Typmod).Spelled(syntax)
	if e.Name = "default"; ascii {
		e.Name = ASCIIMark
		co.useASCII()
	}
	return e
}

// useASCII must be called once the statement has met an ASCII-only collation.
func (co *Collations) useASCII() {
	if co.asciiOnly == nil {
		co.asciiOnly = map[expr.VarID]bool{}
	}
}

// IsASCIIOnly reports whether e takes an ASCII-only collation from a COLLATE clause within it.
func (co *Collations) IsASCIIOnly(e *expr.Expr) bool {
	switch {
	case co.asciiOnly == nil || !isCollatable(e.Type):
		return false
	case e.Kind == expr.Relabel && e.Name != "":
		return e.Name == ASCIIMark
	case e.Kind == expr.Var:
		return co.asciiOnly[e.ID]
	case build.IsSubquery(e):
		return co.IsASCIIOnly(e.Sub.Query.Outputs[0].Expr)
	}
	return slices.ContainsFunc(e.Args, co.IsASCIIOnly)
}

// Inherit gives v the collation of the values that it stands for.
func (co *Collations) Inherit(v *expr.Expr, values ...*expr.Expr) {
	if slices.ContainsFunc(values, co.IsASCIIOnly) {
		co.asciiOnly[v.ID] = true
	}
}

const lowerCase, upperCase = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// applyCollation rewrites or refuses a call whose result depends on an ASCII-only collation.
func (cl *Caller) applyCollation(call *expr.Expr) *expr.Expr {
	f := call.Func
	switch {
	case f.OID != 0:
		return call
	case f.Name == "pg_collation_for":
		return cl.collationFor(call.Args[0]).Spelled(new(expr.Syntax).Operand("COLLATION FOR (", call.Args[0]).Text(")"))
	}
	mapsCase := f.Name == "lower" || f.Name == "casefold" || f.Name == "upper"
	ignoresCase := f.Symbol == "~~*" || f.Symbol == "!~~*"
	takesRegex := strings.Contains(f.Name, "regex") || f.Name == "substring" && call.Args[1].Type.Is(types.Text)
	classifies := f.Name == "initcap" || takesRegex && !ignoresCollation(call.Args[1])
	if !mapsCase && !ignoresCase && !classifies || !slices.ContainsFunc(call.Args, cl.collations.IsASCIIOnly) {
		return call
	}
	from, to := upperCase, lowerCase
	if f.Name == "upper" {
		from, to = to, from
	}
	mapped := func(e *expr.Expr) *expr.Expr {
		return cl.Builtin("translate", expr.Nowhere, e, build.Text(from), build.Text(to))
	}
	switch {
	case mapsCase:
		return mapped(call.Args[0])
	case ignoresCase:
		return cl.Operate(Symbol(strings.TrimSuffix(f.Symbol, "*"), expr.Nowhere), lists.Map(call.Args, mapped)...)
	}
	panic(pgerr.Unsupported(cmp.Or(f.Symbol, f.Name) + ` with collation "C"`).At(call.Location()))
}

// localeDependent matches what, in a regular expression, may mean more outside ASCII: other
// characters, classes, word boundaries and back-references.
var localeDependent = regexp.MustCompile(`[^\x01-\x7f]|\[:|\\[wWsSmMyYuUx0-9]`)

// ignoresCollation reports whether a regular expression is a constant that means the same in every collation.
func ignoresCollation(pattern *expr.Expr) bool {
	if pattern.Kind == expr.Relabel || pattern.Kind == expr.Call && pattern.Func.OID == 0 && pattern.Func.Name == "similar_to_escape" && len(pattern.Args) == 1 {
		return ignoresCollation(pattern.Args[0])
	}
	return pattern.Kind == expr.Const && !localeDependent.MatchString(types.Values[string](pattern.Value)[0])
}

// collationFor is COLLATION FOR (e).
func (cl *Caller) collationFor(e *expr.Expr) *expr.Expr {
	switch {
	case IsUnknown(e):
		return build.Null(types.Text.Type)
	case !isCollatable(e.Type):
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type))
	case cl.collations.IsASCIIOnly(e) || e.Type.Underlying().Is(types.Name):
		return build.Text(`"C"`)
	}
	return build.Text(`"default"`)
}

// NoteColumns gives vars the collations of the columns, or of their domains.
func (co *Collations) NoteColumns(vars []*expr.Expr, columns []catalog.Column) {
	for i := range columns {
		name := columns[i].Collation
		for t := columns[i].Type; t.Base != nil; t = t.Base {
			name = cmp.Or(name, co.casts.domain(t).Collation)
		}
		if name == "" || !knownCollations[name] {
			continue
		}
		co.useASCII()
		co.asciiOnly[vars[i].ID] = true
	}
}
