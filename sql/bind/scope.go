package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// scope is one level of query.
type scope struct {
	binder *Binder
	parent *scope
	clause *clause // the one being bound

	visible []entry // what names can reach from that clause
	items   []*item // all of FROM so far, to explain why a name fails
	with    *withList

	// references lists the uses of this level's variables, from any depth, outside its aggregates.
	references []*expr.Expr
	lastSet    *expr.Expr // the latest call of a set-returning function
	taken      *expr.Expr // what merge_action() stands for, in the RETURNING list of a MERGE
	recursive  bool       // FROM reads the working table of a recursive CTE

	aggregates   []*expr.AggregateCall
	groupings    []*groupingCall
	windows      []*expr.WindowCall
	namedWindows []*namedWindow
	computed     map[expr.VarID]computation // the variables that those calls define
}

// computation is a kind of value that a query computes from many rows.
type computation uint8

const (
	aggregation computation = iota + 1
	windowing
)

// item is a table, or anything else in FROM that has columns.
type item struct {
	name    string
	level   *scope
	columns []column
	// relation defines the variables of the columns. It is nil if they are other expressions.
	relation   *expr.Relation
	object     catalog.Object // the table or view, if it is one
	aliased    bool
	rowType    *types.Type // nil for an anonymous record
	isPadded   bool        // by an outer join
	isAbsent   bool        // the old row of an INSERT, or the new row of a DELETE
	isWritten  bool        // the rows that a write yields
	isProposed bool        // the row that ON CONFLICT calls excluded
	isScalar   bool        // a function whose whole row is its one column
}

type column struct {
	name  string
	value *expr.Expr
	item  *item
	// The table column that it shows, as in expr.Output.
	table  types.OID
	number int16
	hidden bool // from *
	isRow  bool // stands for all of the item's columns
}

// entry says how an item can be reached.
type entry struct {
	*item
	byName, byColumn bool
	// barred is set where SQL makes the item visible to LATERAL, and yet forbids its use.
	barred bool
}

func (b *Binder) enter() *scope {
	b.scope = &scope{binder: b, parent: b.scope, clause: fromClause}
	return b.scope
}

func (s *scope) leave() { s.binder.scope = s.parent }

// define returns a variable for a value that the level computes.
func (s *scope) define(kind computation, name string, t *types.Type, at int32) *expr.Expr {
	if s.computed == nil {
		s.computed = map[expr.VarID]computation{}
	}
	v := located(expr.NewVar(name, t, types.NoTypmod), at)
	s.computed[v.ID] = kind
	return v
}

// firstComputed returns the first of references that is a value of the given kind, or nil.
func (s *scope) firstComputed(kind computation, references []*expr.Expr) *expr.Expr {
	for _, ref := range references {
		if s.computed[ref.ID] == kind {
			return ref
		}
	}
	return nil
}

func (b *Binder) countRelation() {
	b.poll()
	if b.relations++; b.relations > limit.Relations.Get() {
		panic(pgerr.TooDeep().WithDetail("A statement may name at most %d relations.", limit.Relations.Get()))
	}
}

// newItem adds to the current level an item whose columns are the variables vars.
func (b *Binder) newItem(name string, vars []*expr.Expr) *item {
	b.countRelation()
	it := &item{name: name, level: b.scope, columns: make([]column, len(vars))}
	for i, v := range vars {
		it.columns[i] = column{name: v.Name, value: v, item: it}
	}
	b.scope.items = append(b.scope.items, it)
	return it
}

// defineItem fills in relation with a variable for each field, under the names that alias gives.
func (b *Binder) defineItem(relation *expr.Relation, name string, fields []types.Field, alias *pg.Alias) *item {
	relation.Alias = cmp.Or(alias.GetAliasname(), name)
	relation.Columns = expr.NewVars(fields, func(f types.Field) types.Field { return f })
	it := b.newItem(relation.Alias, relation.Columns)
	it.relation, it.aliased = relation, alias != nil
	it.rename("table", alias.GetColnames())
	for i, name := range alias.GetColnames() {
		relation.Columns[i].Name = word(name)
	}
	return it
}

// defineObject is defineItem for a table or view.
func (b *Binder) defineObject(relation *expr.Relation, object catalog.Object, alias *pg.Alias) *item {
	id, rowType := object.Identity(), catalog.TypeOf(object)
	it := b.defineItem(relation, id.Name.Name, rowType.Fields, alias)
	it.object, it.rowType = object, rowType
	columns := catalog.ColumnsOf(object)
	for i := range columns {
		it.columns[i].table, it.columns[i].number = id.OID, columns[i].Number
	}
	b.collateColumns(relation.Columns, columns)
	return it
}

func (it *item) rename(what string, names []*pg.Node) {
	if len(names) > len(it.columns) {
		panic(pgerr.New(pgerr.InvalidColumnReference, `%s "%s" has %d columns available but %d columns specified`,
			what, it.name, len(it.columns), len(names)))
	}
	for i, name := range names {
		it.columns[i].name = word(name)
	}
}

func (it *item) inFull() []entry { return []entry{{item: it, byName: true, byColumn: true}} }

// find returns the column of that name, or nil.
func (it *item) find(name string, at int32) (found *column) {
	for i := range it.columns {
		if it.columns[i].name != name {
			continue
		}
		if found != nil {
			panic(ambiguousColumn(name, at))
		}
		found = &it.columns[i]
	}
	return found
}

func ambiguousColumn(name string, at int32) *pgerr.Error {
	return errorAt(at, pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
}

// useRow returns a reference to the whole row of an item of this level.
func (s *scope) useRow(it *item, at int32) *expr.Expr {
	if it.isScalar {
		return s.use(&it.columns[0], at)
	}
	if it.isAbsent {
		return null(it.rowType)
	}
	if it.relation == nil && it.isPadded {
		panic(unsupported(at, "the whole row of a join within an outer join"))
	}
	if it.relation == nil {
		outputs := s.appendColumns(nil, it, at)
		return located(expr.New(expr.RowOf, types.RecordOf(fieldsOf(outputs)), expressions(outputs)...), at)
	}
	t := it.rowType
	if t == nil {
		t = types.RecordOf(lists.Map(it.columns, func(c column) types.Field { return fieldOf(c.name, c.value) }))
	}
	if it.relation.Row == nil {
		it.relation.Row = expr.NewVar(it.name, t, types.NoTypmod)
	}
	return s.use(&column{name: "*", isRow: true, value: it.relation.Row, item: it}, at)
}

func fieldOf(name string, e *expr.Expr) types.Field {
	return types.Field{Name: name, Type: e.Type, Typmod: e.Typmod}
}

// use returns a reference to a column of this level.
func (s *scope) use(c *column, at int32) *expr.Expr {
	if c.item != nil && c.item.object != nil {
		s.binder.demand(c.item.object.Identity().OID, acl.Select, c.number)
	}
	if c.value.Kind == expr.Var {
		if s.binder.origins[c.value.ID] == nil {
			s.binder.origins[c.value.ID] = c
		}
		return s.refer(c.value, at)
	}
	e := c.value.Replace(func(v *expr.Expr) *expr.Expr {
		if v.Kind != expr.Var {
			return nil
		}
		return mention(v, at)
	})
	e.FreeVars(func(v *expr.Expr) { s.references = append(s.references, v) })
	return mention(e, at)
}

// refer returns a reference to a variable of this level.
func (s *scope) refer(v *expr.Expr, at int32) *expr.Expr {
	v = mention(v, at)
	s.references = append(s.references, v)
	return v
}

// checkConflicts fails if two lists that are visible together give one name to different items.
func checkConflicts(left, right []entry) {
	for _, r := range right {
		for _, l := range left {
			distinctTables := l.object != nil && r.object != nil && l.object != r.object && !l.aliased && !r.aliased
			if l.byName && r.byName && l.name == r.name && !distinctTables {
				panic(pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.name))
			}
		}
	}
}

// barred returns a copy of entries that LATERAL must not use.
func barred(entries []entry) []entry {
	return lists.Map(entries, func(e entry) entry { e.barred = true; return e })
}
