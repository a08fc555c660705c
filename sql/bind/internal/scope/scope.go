// Package scope knows what the names of columns and tables can reach at each level of a query, and
// explains why one reaches nothing.
//
// Invariants:
//   - A column is used only through its Level, which notes the reference and the privilege that it takes.
//   - It fails by a panic of *pgerr.Error.
package scope

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/parse"
)

// Set is what the levels of one statement share.
type Set struct {
	names *resolve.Resolver
	// origins describes each variable that the statement has used as a column.
	origins   map[expr.VarID]*Column
	relations int // counted against their limit
}

// NewSet returns the set of a statement.
func NewSet(names *resolve.Resolver) *Set {
	return &Set{names: names, origins: map[expr.VarID]*Column{}}
}

// Level is one level of query.
type Level struct {
	set    *Set
	parent *Level

	Clause  *Clause // the one being bound
	Visible []Entry // what names can reach from that clause
	Items   []*Item // all of FROM so far, to explain why a name fails
	// References lists the uses of this level's variables, from any depth, outside its aggregates.
	References []*expr.Expr
}

// Level returns a level within parent, which is nil for the outermost.
func (set *Set) Level(parent *Level) Level { return Level{set: set, parent: parent, Clause: From} }

// From is the clause in which a level starts.
var From = &Clause{Name: "FROM clause of their own query level"}

// Clause says what the expressions in one part of a statement may contain.
type Clause struct {
	Name                      string // as in "not allowed in WHERE"
	Aggregates, Windows, Sets bool
	// WithoutSubqueries, if set, is how the error that refuses a subquery names the clause.
	WithoutSubqueries string
	Stored            bool // outlives the statement, and so its parameters
}

// Output returns e under a name, with the table column that it shows unchanged, if any.
func (set *Set) Output(name string, e *expr.Expr) expr.Output {
	out := expr.Output{Name: name, Expr: e}
	if c := set.Origin(e); c != nil {
		out.Table, out.Column = c.Table, c.Number
	}
	return out
}

// Origin returns the column that e is, if the statement has used it as one; or nil.
func (set *Set) Origin(e *expr.Expr) *Column {
	if e.Kind != expr.Var {
		return nil
	}
	return set.origins[e.ID]
}

// ItemOfRow returns the item whose whole row e is, or nil.
func (set *Set) ItemOfRow(e *expr.Expr) *Item {
	if c := set.Origin(e); c != nil && c.isRow {
		return c.Item
	}
	return nil
}

// Field returns field i of a row. For the whole row of an item that is a use of the one column alone.
func (set *Set) Field(row *expr.Expr, i int) *expr.Expr {
	if it := set.ItemOfRow(row); it != nil {
		if last := len(it.Level.References) - 1; last >= 0 && it.Level.References[last] == row {
			it.Level.References = it.Level.References[:last]
		}
		return it.Level.Use(&it.Columns[i], row.Location())
	}
	return build.FieldAt(build.Underlying(row), i)
}

// CountRelation fails once the statement has named too many.
func (set *Set) CountRelation() {
	set.names.Poll()
	if set.relations++; set.relations > limit.Relations.Get() {
		panic(pgerr.TooDeep().WithDetail("A statement may name at most %d relations.", limit.Relations.Get()))
	}
}

// NewItem adds to the current level an item whose columns are the variables vars.
func (l *Level) NewItem(name string, vars []*expr.Expr) *Item {
	l.set.CountRelation()
	it := &Item{Name: name, Level: l, Columns: make([]Column, len(vars))}
	for i, v := range vars {
		it.Columns[i] = Column{Name: v.Name, Value: v, Item: it}
	}
	l.Items = append(l.Items, it)
	return it
}

// DefineItem fills in relation with a variable for each field, under the names that alias gives.
func (l *Level) DefineItem(relation *expr.Relation, name string, fields []types.Field, alias *pg.Alias) *Item {
	relation.Alias = cmp.Or(alias.GetAliasname(), name)
	relation.Columns = expr.NewVars(fields, func(f types.Field) types.Field { return f })
	it := l.NewItem(relation.Alias, relation.Columns)
	it.Relation, it.aliased = relation, alias != nil
	it.Rename("table", alias.GetColnames())
	for i, name := range alias.GetColnames() {
		relation.Columns[i].Name = parse.Word(name)
	}
	return it
}

// UseRow returns a reference to the whole row of an item of this level.
func (l *Level) UseRow(it *Item, at int32) *expr.Expr {
	if it.IsScalar {
		return l.Use(&it.Columns[0], at)
	}
	if it.isAbsent {
		return build.Null(it.RowType)
	}
	if it.Relation == nil && it.IsPadded {
		panic(pgerr.Unsupported("the whole row of a join within an outer join").At(at))
	}
	if it.Relation == nil {
		outputs := l.AppendColumns(nil, it, at)
		return expr.New(expr.RowOf, types.RecordOf(build.FieldsOf(outputs)), build.ExprsOf(outputs)...).At(at)
	}
	t := it.RowType
	if t == nil {
		t = types.RecordOf(lists.Map(it.Columns, func(c Column) types.Field { return build.FieldOf(c.Name, c.Value) }))
	}
	if it.Relation.Row == nil {
		it.Relation.Row = expr.NewVar(it.Name, t, types.NoTypmod)
	}
	return l.Use(&Column{Name: "*", isRow: true, Value: it.Relation.Row, Item: it}, at)
}

// Use returns a reference to a column of this level.
func (l *Level) Use(c *Column, at int32) *expr.Expr {
	if c.Item != nil && c.Item.Object != nil {
		l.set.names.Demand(c.Item.Object.Identity().OID, acl.Select, c.Number)
	}
	if c.Value.Kind == expr.Var {
		if l.set.origins[c.Value.ID] == nil {
			l.set.origins[c.Value.ID] = c
		}
		return l.Refer(c.Value, at)
	}
	e := c.Value.Replace(func(v *expr.Expr) *expr.Expr {
		if v.Kind != expr.Var {
			return nil
		}
		return v.CopyAt(at)
	})
	e.FreeVars(func(v *expr.Expr) { l.References = append(l.References, v) })
	return e.CopyAt(at)
}

// Refer returns a reference to a variable of this level.
func (l *Level) Refer(v *expr.Expr, at int32) *expr.Expr {
	v = v.CopyAt(at)
	l.References = append(l.References, v)
	return v
}
