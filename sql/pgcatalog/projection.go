package pgcatalog

import (
	"math"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// projection is a table[R] with its R erased.
type projection interface {
	shape(constrained bool) []catalog.Column
	// open lists the rows.
	open(r *Reader) *rowSet
	// openWhere lists those in which any of the keyed columns has one of the keys given for it.
	openWhere(r *Reader, keyed []int, keys [][]key) *rowSet
	finder(position int) finder
	// size returns about how many rows there are, or 0 if they are quick to list.
	size(c *catalog.Catalog) int
	isLive() bool
}

// rowSet is the rows of a relation at one moment.
type rowSet struct {
	count   int
	column  func(position int) *types.Column
	indexes []columnIndex // by position
}

// table is a relation with a row for each of some values of type R.
type table[R any] struct {
	rows    func(*Reader) []R
	columns []column[R]
	live    bool // its rows may change while the catalog does not
	// It has about so many rows in a new database, and so many more for each OID of the catalog.
	fixed, perOID float64
}

type column[R any] struct {
	name           string
	t              *types.Type
	nullable, live bool
	read           func(*Reader, []R) *types.Column
	holders        finder // or nil
}

func project[R any](rows func(*Reader) []R, columns ...column[R]) *table[R] {
	return &table[R]{rows: rows, columns: columns}
}

func projectLive[R any](rows func(*Reader) []R, columns ...column[R]) *table[R] {
	return &table[R]{rows: rows, columns: columns, live: true}
}

// about spares the planner from listing the rows of a relation that takes a look at every object.
func (t *table[R]) about(fixed, perOID float64) *table[R] {
	t.fixed, t.perOID = fixed, perOID
	return t
}

func (t *table[R]) size(c *catalog.Catalog) int {
	return int(math.Ceil(t.fixed + t.perOID*float64(c.Size())))
}

func (t *table[R]) isLive() bool { return t.live }

func (t *table[R]) shape(constrained bool) []catalog.Column {
	return mapped(t.columns, func(c column[R]) catalog.Column { return newColumn(c.name, c.t, constrained && !c.nullable) })
}

func (t *table[R]) open(r *Reader) *rowSet { return t.setOf(r, t.rows(r)) }

func (t *table[R]) setOf(r *Reader, rows []R) *rowSet {
	kept := make([]*types.Column, len(t.columns))
	return &rowSet{count: len(rows), column: func(i int) *types.Column {
		if kept[i] == nil || t.columns[i].live {
			kept[i] = t.columns[i].read(r, rows)
		}
		return kept[i]
	}}
}

// lookUp returns a column whose values depend on the session, and are NULL where f reports false.
func lookUp[R, T any](name string, t types.Of[T], f func(*Reader, R) (T, bool)) column[R] {
	return column[R]{name: name, t: t.Type, nullable: true, read: func(r *Reader, rows []R) *types.Column {
		c := t.NewColumn(len(rows))
		for _, row := range rows {
			if v, ok := f(r, row); ok {
				types.Append(c, v)
			} else {
				c.AppendNull()
			}
		}
		return c
	}}
}

// ask is lookUp for a column without NULLs.
func ask[R, T any](name string, t types.Of[T], f func(*Reader, R) T) column[R] {
	return column[R]{name: name, t: t.Type, read: func(r *Reader, rows []R) *types.Column {
		return t.Column(mapped(rows, func(row R) T { return f(r, row) })...)
	}}
}

// col returns a column that follows from the row alone.
func col[R, T any](name string, t types.Of[T], f func(R) T) column[R] {
	return ask(name, t, func(_ *Reader, row R) T { return f(row) })
}

// opt is col with NULL in place of the zero value.
func opt[R any, T comparable](name string, t types.Of[T], f func(R) T) column[R] {
	return lookUp(name, t, func(_ *Reader, row R) (T, bool) {
		var zero T
		v := f(row)
		return v, v != zero
	})
}

// list returns a column of arrays of elem, with NULL in place of a nil slice.
func list[R, T any](name string, elem types.Of[T], f func(R) []T) column[R] {
	return lookUp(name, elem.ArrayOf(), func(_ *Reader, row R) (types.Array, bool) {
		values := f(row)
		return types.NewArray(elem.Column(values...)), values != nil
	})
}

// vector returns a column of type int2vector or oidvector.
func vector[R, T any](name string, t types.Of[types.Array], f func(*Reader, R) []T) column[R] {
	return ask(name, t, func(r *Reader, row R) types.Array { return types.NewList(types.Wrap(t.Elem, f(r, row), nil)) })
}

// tree returns a column of references to stored expressions, which pg_get_expr prints. f gives the
// arguments of deparse.Tree, with an owner of 0 for NULL.
func tree[R any](name string, f func(R) (owner, part types.OID)) column[R] {
	return lookUp(name, types.NodeTree, func(_ *Reader, row R) (string, bool) {
		if owner, part := f(row); owner != 0 {
			return deparse.Tree(owner, part), true
		}
		return "", false
	})
}

// same returns a column with one value in every row.
func same[R, T any](name string, t types.Of[T], value T) column[R] {
	return col(name, t, func(R) T { return value })
}

// null returns a column of NULLs.
func null[R any](name string, t types.Ref) column[R] {
	return column[R]{name: name, t: t.Untyped(), nullable: true, read: func(_ *Reader, rows []R) *types.Column {
		c := t.Untyped().NewColumn(len(rows))
		c.Fill(len(rows), t.Untyped().Null(), 0)
		return c
	}}
}

func (c column[R]) notNull() column[R] { c.nullable = false; return c }

// changing marks a column whose values may change while the catalog does not.
func (c column[R]) changing() column[R] { c.live = true; return c }

// mapped, unlike lists.Map, keeps an empty list apart from nil, which stands for NULL.
func mapped[A, B any](list []A, f func(A) B) []B {
	if list == nil {
		return nil
	}
	result := make([]B, len(list))
	for i, a := range list {
		result[i] = f(a)
	}
	return result
}

// when returns v if condition holds, and otherwise the zero value.
func when[T any](condition bool, v T) (zero T) {
	if condition {
		return v
	}
	return zero
}
