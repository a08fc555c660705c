package differential_test

import (
	"fmt"
	"slices"
	"strings"
)

// scope is what an expression may refer to: the columns of its own query level, and of outer ones.
type scope struct{ local, outer []column }

func (s scope) all() []column { return slices.Concat(s.outer, s.local) }

var constants = map[kind][]string{
	integer: {"0", "1", "1", "2", "2", "3", "4", "5", "(-1)", "2::bigint", "3::smallint", "NULL::int", "NULL::int"},
	text:    {"'a'::text", "'a'::text", "'b'::text", "'c'::varchar", "''::text", "'ab'::text", "NULL::text"},
	boolean: {"true", "true", "false", "NULL::bool"},
	numeric: {"0.0", "1.0", "1.5", "2.0", "(-0.5)", "NULL::numeric"},
}

var medians = map[kind]string{integer: "2", text: "'a'", boolean: "true", numeric: "1.0"}

// In these forms a hole names a kind. {T} is the kind of the result, and {X} any one kind.
var (
	anyKindForms = []string{
		"coalesce({T}, {T})", "nullif({T}, {T})", "greatest({T}, {T})", "CASE WHEN {bool} THEN {T} ELSE {T} END",
		"CASE WHEN {bool} THEN {T} END", "CASE {X} WHEN {X} THEN {T} ELSE {T} END",
		"CASE WHEN random() < 2 THEN {T} END", // volatile, so the planner may not move it
	}
	forms = map[kind][]string{
		integer: {"({int} + {int})", "({int} - {int})", "({int} % 3)", "({int} / nullif({int}, 0))", "abs({int})", "length({text})", "({int})::bigint", "({bool})::int"},
		text:    {"({text} || {text})", "upper({text})", "({int})::text", "concat({text}, {int})", "left({text}, 1)"},
		numeric: {"({numeric} + {int})", "(- {numeric})"},
		boolean: {
			"({X} = {X})", "({X} = {X})", "({X} = {X})", "({X} = {X})", "({X} < {X})", "({X} >= {X})", "({X} <> {X})", "({int} = {numeric})",
			"({bool} AND {bool})", "({bool} AND {bool})", "({bool} OR {bool})", "({bool} OR {bool})", "(NOT {bool})",
			"({X} IS NULL)", "({X} IS NULL)", "({X} IS NOT NULL)", "({X} IS DISTINCT FROM {X})", "({X} IS NOT DISTINCT FROM {X})",
			"({bool} IS NOT TRUE)", "({bool} IS FALSE)", "({X} IN ({X}, {X}))", "({int} IN (1, 2, 2, NULL))", "({int} NOT IN (1, 3))",
			"({int} = ANY (ARRAY[{int}, {int}]))", "({int} <> ALL (ARRAY[]::int[]))", "(NOT {int} = ANY (ARRAY[]::int[]))",
			"({int} BETWEEN {int} AND {int})", "({text} LIKE 'a%')", "(({int}, {X}) = ({int}, {X}))", "(({int}, {X}) < ({int}, {X}))",
			"(ROW({int}, {X}) IS NULL)", "(ROW({int}, {X}) IS NOT NULL)",
		},
	}
	aggregateForms = map[kind][]string{
		integer: {"count(*)", "count({X})", "count(DISTINCT {X})", "sum(({int})::int)", "sum(DISTINCT ({int})::int)", "min({int})", "max({int})"},
		text:    {"min({text})", "max({text})"},
		boolean: {"bool_and({bool})", "bool_or({bool})"},
		numeric: {"sum({numeric})", "min({numeric})"},
	}
)

func (g *generator) constant(k kind) string { return pick(g.dice, constants[k]) }

// leaf returns a column if it can, and mostly one of the query's own level.
func (g *generator) leaf(s scope, k kind) string {
	columns := s.local
	if len(s.outer) > 0 && g.oneIn(4) {
		columns = s.outer
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
	if len(columns) == 0 || !g.plain && g.oneIn(7) {
		return g.constant(k)
	}
	return pick(g.dice, columns).sql
}

func (g *generator) scalar(s scope, k kind) string { return g.nested(s, k, 2) }

func (g *generator) nested(s scope, k kind, depth int) string {
	switch {
	case g.plain && k == boolean && depth > 0:
		return g.comparison(s)
	case depth < 0 || g.plain || k != boolean && (depth == 0 || !g.oneIn(4)) || g.oneIn(10):
		return g.leaf(s, k)
	case g.oneIn(4) && g.spend():
		return g.subquery(s, k)
	case g.oneIn(3) && k != boolean || g.oneIn(12):
		return g.form(s, pick(g.dice, anyKindForms), k, depth-1)
	}
	return g.form(s, pick(g.dice, forms[k]), k, depth-1)
}

// comparison tests one column, so that it mostly holds for some rows and not for others.
func (g *generator) comparison(s scope) string {
	columns := s.local
	if len(columns) == 0 || g.oneIn(4) {
		columns = append(s.all(), column{"1", integer})
	}
	c := pick(g.dice, columns)
	if g.oneIn(10) {
		return "(" + c.sql + " IS NULL)"
	}
	median := medians[c.kind]
	return "(" + c.sql + g.oneOf(" IS NOT NULL", " <= "+median, " >= "+median, " <> "+median, " IS DISTINCT FROM "+g.leaf(s, c.kind)) + ")"
}

func (g *generator) form(s scope, form string, result kind, depth int) string {
	free := pick(g.dice, kinds)
	return fill(form, func(hole string) string {
		return g.nested(s, kind(strings.NewReplacer("T", string(result), "X", string(free)).Replace(hole)), depth)
	})
}

func (g *generator) subquery(s scope, k kind) string {
	outer := s.all()
	if g.oneIn(4) {
		outer = nil
	}
	if k != boolean {
		if k == integer && g.oneIn(5) {
			return "cardinality(ARRAY(" + g.query(outer, []kind{integer}) + "))"
		}
		if g.oneIn(2) {
			return fmt.Sprintf("(SELECT * FROM (%s) %s ORDER BY 1 LIMIT 1)", g.query(outer, []kind{k}), g.newName("t"))
		}
		from, inner := g.fromWhere(outer)
		return fmt.Sprintf("(SELECT %s%s)", g.aggregate(inner, k), from)
	}
	x := pick(g.dice, kinds)
	switch g.IntN(6) {
	case 0, 1, 2:
		return fmt.Sprintf("(%s (%s))", g.oneOf("EXISTS", "NOT EXISTS"), g.query(outer, []kind{x}))
	case 3:
		return fmt.Sprintf("((%s, %s) %s (%s))", g.leaf(s, integer), g.leaf(s, x), g.oneOf("IN", "NOT IN"), g.query(outer, []kind{integer, x}))
	}
	return fmt.Sprintf("(%s %s (%s))", g.nested(s, x, 1), g.oneOf("IN", "IN", "IN", "NOT IN", "NOT IN", "< ANY", ">= ALL"), g.query(outer, []kind{x}))
}

// aggregate leaves outer columns out, since an aggregate of those alone belongs to the outer query.
func (g *generator) aggregate(s scope, k kind) string {
	s.outer = nil
	call := g.form(s, pick(g.dice, aggregateForms[k]), k, 1)
	if k == text && g.oneIn(2) {
		value := g.leaf(s, text)
		call = fmt.Sprintf("string_agg(%s, '' ORDER BY %s || '' DESC)", value, value)
	}
	if g.oneIn(6) {
		call += " FILTER (WHERE " + g.nested(s, boolean, 1) + ")"
	}
	return call
}

// window returns a call that gives peers the same value or, if byRow, one that orders by every column,
// so that peers cannot be told apart.
func (g *generator) window(s scope, k kind, byRow bool) string {
	key := func(int) string { return pick(g.dice, s.local).sql }
	var clauses string
	if !g.oneIn(3) {
		clauses = "PARTITION BY " + list(g.between(1, 2), key)
	}
	call, frame := strings.Replace(g.form(s, pick(g.dice, aggregateForms[k]), k, 0), "DISTINCT ", "", 1), ""
	switch {
	case byRow:
		clauses += " ORDER BY " + list(len(s.local), func(i int) string { return s.local[i].sql + g.direction() })
		frame = " ROWS"
		if g.oneIn(2) {
			call = g.form(s, g.oneOf("lag({T})", "lead({T}, 2)", "first_value({T})", "last_value({T})", "nth_value({T}, 2)"), k, 0)
		}
	case !g.oneIn(3):
		clauses += " ORDER BY " + key(0) + g.direction()
		frame = " GROUPS"
	}
	if k == integer && g.oneIn(3) {
		call = g.oneOf("rank()", "dense_rank()")
		if byRow {
			call = g.oneOf("row_number()", "ntile(3)")
		}
	}
	if frame != "" && g.oneIn(2) {
		clauses += frame + " BETWEEN " + g.oneOf("UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW") +
			" AND " + g.oneOf("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING") + g.oneOf("", "", " EXCLUDE GROUP", " EXCLUDE TIES")
	}
	return call + " OVER (" + clauses + ")"
}

func (g *generator) direction() string {
	return g.oneOf("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}
