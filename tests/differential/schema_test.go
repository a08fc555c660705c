package differential_test

import (
	"fmt"
	"slices"
	"strconv"
)

// kind is a group of types whose values compare with each other, and print alike when equal.
type kind string

const (
	integer kind = "int"
	text    kind = "text"
	boolean kind = "bool"
	numeric kind = "numeric"
)

var kinds = []kind{integer, integer, integer, integer, integer, text, text, boolean, numeric}

// column is anything that an expression may refer to.
type column struct {
	sql  string
	kind kind
}

type relation struct {
	name    string
	columns []column
}

// as returns the relation's columns under an alias.
func (r relation) as(alias string) []column {
	columns := slices.Clone(r.columns)
	for i := range columns {
		columns[i].sql = alias + "." + columns[i].sql
	}
	return columns
}

func (r relation) names() string {
	return list(len(r.columns), func(i int) string { return r.columns[i].sql })
}

var (
	// The first column of keyed and items is a key, as are the first two of pairs together.
	keyed = relation{"keyed", []column{{"id", integer}, {"a", integer}, {"b", integer}, {"s", text}, {"n", numeric}}}
	pairs = relation{"pairs", []column{{"a", integer}, {"s", text}, {"b", integer}, {"f", boolean}}}
	heap  = relation{"heap", []column{{"a", integer}, {"b", integer}, {"s", text}, {"f", boolean}, {"n", numeric}}}
	items = relation{"items", []column{{"id", integer}, {"a", integer}, {"s", text}}}

	smallTables = []relation{keyed, pairs, heap}
)

// schema creates and fills the tables, and some views. items is large enough for joins to look rows
// up by key. Its vectors are whole numbers, so that distances are exact.
func (g *generator) schema() []string {
	setup := []string{
		"CREATE EXTENSION vector",
		"CREATE TABLE keyed (id int PRIMARY KEY, a int, b bigint, s text, n numeric(4,1))",
		"CREATE TABLE pairs (a smallint, s varchar(8), b int, f boolean, UNIQUE (a, s))",
		"CREATE TABLE heap (a int, b smallint, s text, f boolean, n numeric(4,1))",
		"CREATE TABLE items (id bigint PRIMARY KEY, a int, s text, v vector(2))",
		`INSERT INTO items SELECT i, nullif(i % 7, 6), chr(97 + i % 3), CASE WHEN i % 11 > 0 THEN ARRAY[i % 13, i % 17]::vector END
			FROM generate_series(1, 1500) i`,
	}
	for _, table := range smallTables {
		for row := range g.between(4, 12) {
			setup = append(setup, fmt.Sprintf("INSERT INTO %s VALUES (%s)", table.name, list(len(table.columns), func(i int) string {
				if i == 0 && table.name != heap.name {
					return strconv.Itoa(row)
				}
				return g.constant(table.columns[i].kind)
			})))
		}
	}
	g.relations = slices.Clone(smallTables)
	for range 3 {
		view := g.newRelation("view")
		g.budget, g.plain = 1, true
		setup = append(setup, fmt.Sprintf("CREATE VIEW %s (%s) AS %s", view.name, view.names(), g.query(nil, view.kinds())))
		g.relations = append(g.relations, view)
	}
	return append(setup, "ANALYZE")
}

func (r relation) kinds() []kind {
	result := make([]kind, len(r.columns))
	for i, c := range r.columns {
		result[i] = c.kind
	}
	return result
}

// newRelation invents a name and columns, of which the first is an integer.
func (g *generator) newRelation(prefix string) relation {
	r := relation{g.newName(prefix), []column{{"c0", integer}}}
	for i := range g.IntN(4) {
		r.columns = append(r.columns, column{"c" + strconv.Itoa(i+1), pick(g.dice, kinds)})
	}
	return r
}

func (g *generator) newName(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}
