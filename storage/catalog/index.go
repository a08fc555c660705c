package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// BTree is the default access method.
const BTree = "btree"

// Index is the definition of an index, and of the constraint that it backs, which has its name.
// It is a part of its Table: a Catalog finds it by name and OID, but it changes with the table.
type Index struct {
	Ident
	Table types.OID
	// Storage identifies the entries. An index that is rebuilt gets a new one.
	Storage types.OID
	Method  string
	Keys    []IndexKey
	Include []int16    // the Number of each INCLUDE column
	Where   *expr.Expr // on the table's Vars; nil unless the index is partial
	Options []string   // as name=value

	Unique, NullsNotDistinct bool
	Clustered                bool // named by CLUSTER ON, which is only kept

	// Constraint is the OID of the PRIMARY KEY or UNIQUE constraint, or 0 if there is none.
	Constraint                             types.OID
	ConstraintComment                      string
	Primary, Deferrable, InitiallyDeferred bool
}

// HasEntries reports whether storage keeps the index's keys in order. That answers all that
// the methods other than a B-tree would.
func (i *Index) HasEntries() bool {
	return i.Method == BTree || i.Method == "hash" || i.Method == "brin" || i.Method == "spgist"
}

// IsInverted reports whether storage can find rows by the terms of the index's keys.
func (i *Index) IsInverted() bool { return i.Method == "gin" || i.Method == "gist" }

// IndexKey is a column or an expression that an index orders by.
type IndexKey struct {
	Column int16      // its Number, or 0 for an expression
	Expr   *expr.Expr // on the table's Vars; nil for a column
	Name   string     // as a column of the index

	Class        string // the operator class
	ClassDefault bool   // whether it would be chosen without being named
	ClassOptions []string
	Collation    string // "" unless one was written

	Descending, NullsFirst bool
}

// Position returns where the column with a Number lies in Columns, or -1.
func (t *Table) Position(number int16) int { return ColumnNumbered(t.Columns, number) }

// PrimaryKey returns the index of the table's primary key, or nil.
func (t *Table) PrimaryKey() *Index {
	if i := slices.IndexFunc(t.Indexes, func(index *Index) bool { return index.Primary }); i >= 0 {
		return t.Indexes[i]
	}
	return nil
}

// KeyExprs returns each key of one of the table's indexes as an expression on its Vars.
func (t *Table) KeyExprs(index *Index) []*expr.Expr {
	exprs := make([]*expr.Expr, len(index.Keys))
	for i, key := range index.Keys {
		if exprs[i] = key.Expr; key.Expr == nil {
			exprs[i] = t.Columns[t.Position(key.Column)].Var
		}
	}
	return exprs
}

// IndexedColumns returns the positions of the columns that an index's keys and predicate read.
func (t *Table) IndexedColumns(index *Index) []int {
	return t.ColumnsIn(append(t.KeyExprs(index), index.Where)...)
}

// ColumnsIn returns the positions of the columns that expressions on the table's Vars read, in order.
func (t *Table) ColumnsIn(exprs ...*expr.Expr) (positions []int) {
	for _, e := range exprs {
		e.FreeVars(func(v *expr.Expr) {
			positions = append(positions, slices.IndexFunc(t.Columns, func(c Column) bool { return c.Var.ID == v.ID }))
		})
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// IsPlain reports whether an index is of columns only, and of all rows.
func (i *Index) IsPlain() bool {
	return i.Where == nil && !slices.ContainsFunc(i.Keys, func(key IndexKey) bool { return key.Expr != nil })
}

// Columns returns the Number of each key, or nil unless the index IsPlain.
func (i *Index) Columns() []int16 {
	if !i.IsPlain() {
		return nil
	}
	numbers := make([]int16, len(i.Keys))
	for k, key := range i.Keys {
		numbers[k] = key.Column
	}
	return numbers
}
