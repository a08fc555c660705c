package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Item is a table, or anything else in FROM that has columns.
type Item struct {
	Name    string
	Level   *Level
	Columns []Column
	// Relation defines the variables of the columns. It is nil if they are other expressions.
	Relation   *expr.Relation
	Object     catalog.Object // the table or view, if it is one
	aliased    bool
	RowType    *types.Type // nil for an anonymous record
	IsPadded   bool        // by an outer join
	isAbsent   bool        // the old row of an INSERT, or the new row of a DELETE
	IsWritten  bool        // the rows that a write yields
	IsProposed bool        // the row that ON CONFLICT calls excluded
	IsScalar   bool        // a function whose whole row is its one column
}

// Column is a column of an item, under the name that reaches it.
type Column struct {
	Name  string
	Value *expr.Expr
	Item  *Item
	// The table column that it shows, as in expr.Output.
	Table  types.OID
	Number int16
	Hidden bool // from *
	isRow  bool // stands for all of the item's columns
}

// Entry says how an item can be reached.
type Entry struct {
	*Item
	ByName, ByColumn bool
	// barred is set where SQL makes the item visible to LATERAL, and yet forbids its use.
	barred bool
}

func (it *Item) answersTo(n resolve.QualifiedName) bool {
	return it.Name == n.Name && (n.Schema == "" || it.Object != nil && !it.aliased && it.Object.Identity().Name.Schema == n.Schema)
}

// UsingColumn returns the one column that a name in USING stands for, on one side of the join.
func (it *Item) UsingColumn(name, side string) *Column {
	named := func(c Column) bool { return c.Name == name }
	i := slices.IndexFunc(it.Columns, named)
	if i < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side))
	}
	if slices.ContainsFunc(it.Columns[i+1:], named) {
		panic(pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side))
	}
	return &it.Columns[i]
}

// Rename gives the first columns the names of an alias.
func (it *Item) Rename(what string, names []*pg.Node) {
	if len(names) > len(it.Columns) {
		panic(pgerr.New(pgerr.InvalidColumnReference, `%s "%s" has %d columns available but %d columns specified`,
			what, it.Name, len(it.Columns), len(names)))
	}
	for i, name := range names {
		it.Columns[i].Name = parse.Word(name)
	}
}

// InFull returns the entry by which both the item's name and its columns are visible.
func (it *Item) InFull() []Entry { return []Entry{{Item: it, ByName: true, ByColumn: true}} }

// Find returns the column of that name, or nil.
func (it *Item) Find(name string, at int32) (found *Column) {
	for i := range it.Columns {
		if it.Columns[i].Name != name {
			continue
		}
		if found != nil {
			panic(ambiguousColumn(name, at))
		}
		found = &it.Columns[i]
	}
	return found
}

func ambiguousColumn(name string, at int32) *pgerr.Error {
	return pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name).At(at)
}

// CheckConflicts fails if two lists that are visible together give one name to different items.
func CheckConflicts(left, right []Entry) {
	for _, r := range right {
		for _, l := range left {
			distinctTables := l.Object != nil && r.Object != nil && l.Object != r.Object && !l.aliased && !r.aliased
			if l.ByName && r.ByName && l.Name == r.Name && !distinctTables {
				panic(pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.Name))
			}
		}
	}
}

// Barred returns a copy of entries that LATERAL must not use.
func Barred(entries []Entry) []Entry {
	return lists.Map(entries, func(e Entry) Entry { e.barred = true; return e })
}
