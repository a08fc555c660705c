package foreign

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// families lists the types that compare with each other as they are.
var families = [][]types.Ref{
	{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8},
	{types.Date, types.Timestamp, types.TimestampTZ}, {types.Text, types.Varchar, types.Name},
}

// Compatible reports whether a column of one type may refer to a column of another.
func Compatible(from, to *types.Type) bool {
	_, ok := coercion(from, to)
	return ok
}

// coercion returns the cast, if one is needed, by which a value compares with a referenced one.
func coercion(from, to *types.Type) (cast string, ok bool) {
	from, to = from.Underlying(), to.Underlying()
	related := func(family []types.Ref) bool {
		return slices.ContainsFunc(family, from.Is) && slices.ContainsFunc(family, to.Is)
	}
	if from.Is(to) || slices.ContainsFunc(families, related) {
		return "", true
	}
	conversion := builtin.Cast(from, to)
	return "::" + catalog.SystemSchema + "." + ident.Quote(to.Name), conversion != nil && conversion.CastContext == functions.Implicit
}

// side is one table of a foreign key, with its columns in the key's order.
type side struct {
	*catalog.Table
	columns []*catalog.Column
	casts   []string // what makes each comparable with the other side
}

func newSide(table *catalog.Table, positions []int) side {
	return side{table, lists.Map(positions, func(i int) *catalog.Column { return &table.Columns[i] }), make([]string, len(positions))}
}

func (s side) as(alias string) string {
	return ident.Quote(s.Name.Schema) + "." + ident.Quote(s.Name.Name) + " " + alias
}

func (s side) column(alias string, i int) string { return alias + "." + ident.Quote(s.columns[i].Name) }

// matches returns the condition that the columns under an alias equal values of the side other.
func (s side) matches(alias string, other side, value func(i int) string) string {
	return list(len(s.columns), " AND ", func(i int) string { return s.column(alias, i) + s.casts[i] + " = " + value(i) + other.casts[i] })
}

func list(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

// orphans returns the query for the keys in from that to lacks.
func orphans(from, to side) string {
	column := func(i int) string { return from.column("f", i) }
	return "SELECT " + list(len(from.columns), ", ", column) + " FROM " + from.as("f") + " WHERE " + nullCount(from) + " = 0" +
		" AND NOT EXISTS (SELECT FROM " + to.as("t") + " WHERE " + to.matches("t", from, column) + ")"
}

// partlyNull returns the query for a row whose key is NULL in some columns only.
func partlyNull(from side) string {
	return "SELECT 1 FROM " + from.as("f") + " WHERE " + nullCount(from) + " NOT IN (0, " + strconv.Itoa(len(from.columns)) + ")"
}

func nullCount(s side) string {
	return "pg_catalog.num_nulls(" + list(len(s.columns), ", ", func(i int) string { return s.column("f", i) }) + ")"
}

// keyList is keys from one side. Further values may follow each key.
type keyList struct {
	of     *side
	values []*types.Column
}

func (k keyList) len() int {
	if k.values == nil {
		return 0
	}
	return k.values[0].Len()
}

func (k keyList) slice(lo, hi int) keyList {
	if hi-lo == k.len() {
		return k
	}
	return keyList{k.of, lists.Map(k.values, func(column *types.Column) *types.Column { return column.Slice(lo, hi) })}
}

// parts yields the lists that each go into one query, with the number of their first key. That is
// the whole, unless its values are of a type that has no arrays.
func (k keyList) parts() iter.Seq2[int, keyList] {
	size := k.len()
	if slices.ContainsFunc(k.values, func(column *types.Column) bool { return column.Type.Array == nil }) {
		size = 1
	}
	return func(yield func(int, keyList) bool) {
		for lo := 0; lo < k.len() && yield(lo, k.slice(lo, lo+size)); {
			lo += size
		}
	}
}

// value returns the expression for the i-th of values. One key is passed as it is, and more as arrays.
func (k keyList) value(i int) string {
	if k.len() == 1 {
		return "$" + strconv.Itoa(i+1)
	}
	return "k.v" + strconv.Itoa(i)
}

// params returns the values for the query of the list.
func (k keyList) params() []*types.Column {
	if k.len() == 1 {
		return k.values
	}
	return lists.Map(k.values, func(column *types.Column) *types.Column {
		return types.Wrap(column.Type.Array, []types.Array{types.NewArray(column)}, nil)
	})
}

// query completes a statement on the table t with the keys, which follow the given keyword, and with
// the condition that they match.
func (k keyList) query(head, keyword string, t *side) string {
	where := " WHERE " + t.matches("t", *k.of, k.value)
	if k.len() == 1 {
		return head + where
	}
	outputs := list(len(k.values), ", ", func(i int) string {
		return "pg_catalog.unnest($" + strconv.Itoa(i+1) + ") AS v" + strconv.Itoa(i)
	})
	return head + keyword + " (SELECT " + outputs + ") k" + where
}

// numbered returns the list with its number after each key.
func (k keyList) numbered() keyList {
	numbers := types.Int4.NewColumn(k.len())
	for i := range int32(k.len()) {
		types.Append(numbers, i)
	}
	return keyList{k.of, append(slices.Clip(k.values), numbers)}
}

// search returns the query that locks the rows with numbered keys, and yields the numbers.
func (k keyList) search(in *side) string {
	return k.query("SELECT "+k.value(len(k.values)-1)+" FROM "+in.as("t"), ",", in) + " FOR KEY SHARE OF t"
}

func (k keyList) delete(from *side) string {
	return k.query("DELETE FROM "+from.as("t"), " USING", from)
}

func (k keyList) update(table *side, assignments []string) string {
	return k.query("UPDATE "+table.as("t")+" SET "+strings.Join(assignments, ", "), " FROM", table)
}
