package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (b *Binder) insert(n *pg.InsertStmt) *expr.Query {
	table := b.writable(expr.Insert, n.Relation)
	b.demand(table.OID, acl.Insert)
	in := inserter{b, table, insertTargets(table, n.Cols), n.Cols != nil}
	write := newInsert(table)
	written := b.defineObject(&write.Relation, table, n.Relation.Alias)
	written.isWritten = true
	query := n.SelectStmt.GetSelectStmt()
	switch {
	case query == nil:
	case !isBareValues(query):
		in.fromQuery(write, query)
	case len(query.ValuesLists) == 1:
		in.fromRow(write, query.ValuesLists[0])
	default:
		in.fromRows(write, query.ValuesLists)
	}
	override(write.Values, in.targets, query.GetValuesLists(), n.Override)
	b.fillDefaults(write, table)
	var existing *item
	if n.OnConflictClause != nil {
		existing = b.onConflict(write, table, n)
	}
	b.scope.visible = written.inFull()
	return b.returning(write, existing, written, n.ReturningList)
}

func newInsert(table *catalog.Table) *expr.Write {
	return &expr.Write{Kind: expr.Insert, Table: table.OID, Values: make([]*expr.Expr, len(table.Columns))}
}

func (b *converter) fillDefaults(write *expr.Write, table *catalog.Table) {
	for i, value := range write.Values {
		if value == nil {
			write.Values[i] = b.defaultOf(&table.Columns[i])
		}
	}
}

// isBareValues reports whether n is a VALUES list whose items take the types of their columns.
func isBareValues(n *pg.SelectStmt) bool {
	return n.ValuesLists != nil && n.SortClause == nil && n.LimitOffset == nil && n.LimitCount == nil &&
		n.LockingClause == nil && n.WithClause == nil
}

// insertTargets resolves the column list of INSERT or COPY; an empty one means every column.
func insertTargets(table *catalog.Table, nodes []*pg.Node) (targets []target) {
	if len(nodes) == 0 {
		for i := range table.Columns {
			targets = append(targets, target{Column: &table.Columns[i], index: i, at: nowhere})
		}
	}
	checkWidth("target lists", len(nodes), nowhere)
	for _, node := range nodes {
		n := cmp.Or(node.GetResTarget(), &pg.ResTarget{Name: word(node), Location: nowhere})
		t := findTarget(table, n.Name, n.Indirection, n.Location)
		if slices.ContainsFunc(targets, t.overlaps) {
			panic(errorAt(t.at, pgerr.DuplicateColumn, `column "%s" specified more than once`, t.Name))
		}
		targets = append(targets, t)
	}
	return targets
}

type inserter struct {
	*Binder
	table   *catalog.Table
	targets []target
	listed  bool // the statement names the targets, so each needs a value
}

func (in inserter) checkCount(values []*expr.Expr) {
	if len(values) > len(in.targets) {
		at := nowhere
		if extra := values[len(in.targets)]; extra != nil {
			at = location(extra)
		}
		panic(errorAt(at, pgerr.SyntaxError, "INSERT has more expressions than target columns"))
	}
	if in.listed && len(values) < len(in.targets) {
		panic(errorAt(in.targets[len(values)].at, pgerr.SyntaxError, "INSERT has more target columns than expressions"))
	}
}

// assignRow stores in columns, by their position in the table, what values give to the targets.
func (in inserter) assignRow(columns, values []*expr.Expr) {
	in.checkCount(values)
	for i, value := range values {
		t := in.targets[i]
		in.demand(in.table.OID, acl.Insert, t.Number)
		columns[t.index] = in.assign(t, columns[t.index], value)
	}
}

// assignedList is exprList for a row in which DEFAULT may stand, as nil.
func (b *Binder) assignedList(nodes []*pg.Node) []*expr.Expr {
	values := make([]*expr.Expr, 0, len(nodes))
	for _, node := range nodes {
		if outputs, isStar := b.expandStar(node); isStar {
			values = append(values, expressions(outputs)...)
		} else {
			values = append(values, b.valueOrDefault(node))
		}
	}
	return values
}

func (in inserter) fromRow(write *expr.Write, row *pg.Node) {
	in.scope.clause = singleRowClause
	in.assignRow(write.Values, in.assignedList(row.GetList().Items))
	if in.scope.lastSet != nil {
		write.Input = liftSets(nil, write.Values)
	}
}

// fromRows leaves in the list what differs between rows, so that the rest is done a batch at a time.
func (in inserter) fromRows(write *expr.Write, rows []*pg.Node) {
	in.scope.clause = valuesClause
	source := &expr.Values{Relation: expr.Relation{Alias: "*VALUES*"}, Rows: make([][]*expr.Expr, len(rows))}
	for r, node := range rows {
		row := in.assignedList(node.GetList().Items)
		source.Rows[r] = row
		checkRowLength(row, len(source.Rows[0]))
		in.checkCount(row)
		for i, value := range row {
			row[i] = in.typed(in.targets[i], value)
		}
	}
	for i := range source.Rows[0] {
		source.Columns = append(source.Columns, in.alignColumn(source.Rows, i))
	}
	write.Input = source
	in.assignRow(write.Values, source.Columns)
}

// typed gives a type to a value for t that has none: DEFAULT, a literal or a parameter.
func (in inserter) typed(t target, value *expr.Expr) *expr.Expr {
	switch {
	case value == nil:
		return in.assign(t, nil, nil)
	case !isUnknown(value):
		return value
	}
	part := in.partOf(t)
	if value.Kind == expr.Const && part.Type.Base == nil {
		return in.resolveLiteral(value, part.Type, part.Typmod)
	}
	return in.convert(value, part.Type, part.Typmod, functions.Assignment)
}

// partOf returns the type of what t sets.
func (in inserter) partOf(t target) types.Field {
	if t.path == nil {
		return t.Field
	}
	return fieldOf(t.Name, in.follow(in.assign(t, nil, null(types.Unknown.Type)), t.path))
}

// alignColumn makes the values at position i of one type, and returns the variable for them. If they
// already are, but for NULLs, their conversion is left to that variable.
func (in inserter) alignColumn(rows [][]*expr.Expr, i int) *expr.Expr {
	t := in.targets[i]
	part, sample := in.partOf(t), rows[0][i]
	hasValue := func(row []*expr.Expr) bool { return row[i].Type != part.Type || !isNullConstant(row[i]) }
	if r := slices.IndexFunc(rows, hasValue); r >= 0 {
		sample = rows[r][i]
	}
	differs := func(row []*expr.Expr) bool { return row[i].Type != sample.Type && hasValue(row) }
	if coerce.IsRow(sample.Type) || slices.ContainsFunc(rows, differs) {
		for _, row := range rows {
			row[i] = in.assignable(row[i], part, location(row[i]), columnMismatch)
		}
		return expr.NewVar(t.Name, part.Type, part.Typmod)
	}
	for _, row := range rows {
		if row[i].Type != sample.Type {
			row[i] = null(sample.Type)
		}
	}
	return located(expr.NewVar(t.Name, sample.Type, types.NoTypmod), location(sample))
}

func (in inserter) fromQuery(write *expr.Write, n *pg.SelectStmt) {
	q := selectFrom(in.selectStmt(n))
	write.Input = q.From
	in.assignRow(write.Values, expressions(q.Outputs))
}
