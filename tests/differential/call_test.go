package differential_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

var expressionSchema = []string{"CREATE EXTENSION vector", `CREATE EXTENSION "uuid-ossp"`}

// caller makes calls of the built-in functions, operators, casts and aggregates on edge values.
type caller struct {
	dice
	rows     []*functions.Builtin
	byResult map[types.OID][]*functions.Builtin // the scalar functions that may be nested
	elements []*types.Type                      // what a polymorphic argument may stand for
}

func newCaller(d dice) *caller {
	c := &caller{dice: d, byResult: map[types.OID][]*functions.Builtin{}}
	for t := range types.All() {
		if edgeValues[t.Name] != nil && t.Array != nil {
			c.elements = append(c.elements, t)
		}
	}
	for b := range builtin.All() {
		if !isComparable(b) {
			continue
		}
		c.rows = append(c.rows, b)
		if b.Class == expr.Scalar {
			c.byResult[b.Result.OID] = append(c.byResult[b.Result.OID], b)
		}
	}
	return c
}

// isComparable reports whether two servers must agree on a function, and values exist to call it with.
func isComparable(b *functions.Builtin) bool {
	lacksValues := func(t *types.Type) bool {
		if t.Elem != nil && t.Elem.Array == t { // which leaves out the catalog's vector types
			t = t.Elem
		}
		return edgeValues[t.Name] == nil && polymorphs[t.Name] == nil
	}
	return b.Volatility != expr.Volatile && len(b.Args) > 0 && !slices.ContainsFunc(b.Args, lacksValues) &&
		b.Class != expr.Window && b.DirectArgs == 0 && b.Name+b.Symbol != "" && !incomparable.MatchString(b.Name)
}

func itself(t *types.Type) *types.Type  { return t }
func arrayOf(t *types.Type) *types.Type { return t.Array }

var polymorphs = map[string]func(element *types.Type) *types.Type{
	"any": itself, "anyelement": itself, "anynonarray": itself, "anycompatible": itself,
	"anyarray": arrayOf, "anycompatiblearray": arrayOf,
}

func (c *caller) statement() statement {
	if c.oneIn(10) {
		return statement{sql: fmt.Sprintf("SELECT %s::%s", c.value(pick(c.dice, c.elements), 1), pick(c.dice, c.elements))}
	}
	b := pick(c.dice, c.rows)
	args := c.argumentTypes(b)
	if b.Class == expr.Scalar || b.Class == expr.SetReturning {
		return statement{sql: "SELECT " + c.call(b, args, 1) + " LIMIT 20", ordered: true}
	}
	names := list(len(args), func(i int) string { return fmt.Sprint("c", i) })
	rows := list(c.between(1, 4), func(int) string { return "(" + c.values(args, 0) + ")" })
	return statement{sql: fmt.Sprintf(`SELECT "%s"(%s) FROM (VALUES %s) t (%[2]s)`, b.Name, names, rows)}
}

func (c *caller) argumentTypes(b *functions.Builtin) []*types.Type {
	args, element := slices.Clone(b.Args), pick(c.dice, c.elements)
	if b.IsVariadic {
		args = append(args, slices.Repeat(args[len(args)-1:], c.IntN(3))...)
	} else {
		args = args[:len(args)-c.IntN(len(b.Defaults)+1)]
	}
	for i, t := range args {
		if resolve := polymorphs[t.Name]; resolve != nil {
			args[i] = resolve(element)
		}
	}
	return args
}

func (c *caller) call(b *functions.Builtin, args []*types.Type, depth int) string {
	switch {
	case b.Symbol != "" && len(args) == 1:
		return fmt.Sprintf("(%s %s)", b.Symbol, c.value(args[0], depth))
	case b.Symbol != "":
		return fmt.Sprintf("(%s %s %s)", c.value(args[0], depth), b.Symbol, c.value(args[1], depth))
	}
	return fmt.Sprintf(`"%s"(%s)`, b.Name, c.values(args, depth))
}

func (c *caller) values(args []*types.Type, depth int) string {
	return list(len(args), func(i int) string { return c.value(args[i], depth) })
}

func (c *caller) value(t *types.Type, depth int) string {
	name := `"` + t.Name + `"`
	switch producers := c.byResult[t.OID]; {
	case c.oneIn(25):
		return "NULL::" + name
	case depth > 0 && len(producers) > 0 && c.oneIn(6):
		b := pick(c.dice, producers)
		return c.call(b, c.argumentTypes(b), depth-1)
	case t.Elem != nil:
		row := func(n int) string { return "[" + c.values(slices.Repeat([]*types.Type{t.Elem}, n), 0) + "]" }
		if c.oneIn(6) {
			return fmt.Sprintf("ARRAY[%s, %s]::%s", row(2), row(2), name)
		}
		return "ARRAY" + row(c.IntN(4)) + "::" + name
	}
	return "'" + strings.ReplaceAll(pick(c.dice, edgeValues[t.Name]), "'", "''") + "'::" + name
}
