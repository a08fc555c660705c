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
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (b *writeBinder) insert(n *pg.InsertStmt) *expr.Query {
	table := b.writable(expr.Insert, n.Relation)
	b.names.Demand(table.OID, acl.Insert)
	in := inserter{b, table, insertTargets(table, n.Cols), n.Cols != nil}
	write := newInsert(table)
	written := b.defineObject(&write.Relation, table, n.Relation.Alias)
	written.IsWritten = true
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
	override(write, in.targets, query.GetValuesLists(), n.Override)
	b.casts.FillDefaults(write, table)
	var existing *scope.Item
	if n.OnConflictClause != nil {
		existing = b.onConflict(write, table, n)
	}
	b.scope.Visible = written.InFull()
	return b.returning(write, existing, written, n.ReturningList)
}

func newInsert(table *catalog.Table) *expr.Write {
	return &expr.Write{Kind: expr.Insert, Table: table.OID, Values: make([]*expr.Expr, len(table.Columns))}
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
			targets = append(targets, target{Column: &table.Columns[i], index: i, at: expr.Nowhere})
		}
	}
	checkWidth("target lists", len(nodes), expr.Nowhere)
	for _, node := range nodes {
		n := cmp.Or(node.GetResTarget(), &pg.ResTarget{Name: parse.Word(node), Location: expr.Nowhere})
		t := findTarget(table, n.Name, n.Indirection, n.Location)
		if slices.ContainsFunc(targets, t.overlaps) {
			panic(pgerr.RepeatedColumn(t.Name).At(t.at))
		}
		targets = append(targets, t)
	}
	return targets
}

type inserter struct {
	*writeBinder
	table   *catalog.Table
	targets []target
	listed  bool // the statement names the targets, so each needs a value
}

func (in inserter) checkCount(values []*expr.Expr) {
	if len(values) > len(in.targets) {
		at := expr.Nowhere
		if extra := values[len(in.targets)]; extra != nil {
			at = extra.Location()
		}
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more expressions than target columns").At(at))
	}
	if in.listed && len(values) < len(in.targets) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more target columns than expressions").At(in.targets[len(values)].at))
	}
}

// assignRow stores in columns, by their position in the table, what values give to the targets.
func (in inserter) assignRow(columns, values []*expr.Expr) {
	in.checkCount(values)
	for i, value := range values {
		t := in.targets[i]
		in.names.Demand(in.table.OID, acl.Insert, t.Number)
		columns[t.index] = in.assign(t, columns[t.index], value)
	}
}

// assignedList is exprList for a row in which DEFAULT may stand, as nil.
func (b *writeBinder) assignedList(nodes []*pg.Node) []*expr.Expr {
	values := make([]*expr.Expr, 0, len(nodes))
	for _, node := range nodes {
		if outputs, isStar := b.expandStar(node); isStar {
			values = append(values, build.ExprsOf(outputs)...)
		} else {
			values = append(values, b.valueOrDefault(node))
		}
	}
	return values
}

func (in inserter) fromRow(write *expr.Write, row *pg.Node) {
	in.scope.Clause = singleRowClause
	in.assignRow(write.Values, in.assignedList(row.GetList().Items))
	if in.scope.lastSet != nil {
		write.Input = liftSets(nil, write.Values)
	}
}

// fromRows leaves in the list what differs between rows, so that the rest is done a batch at a time.
func (in inserter) fromRows(write *expr.Write, rows []*pg.Node) {
	in.scope.Clause = valuesClause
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
	case !typing.IsUnknown(value):
		return value
	}
	part := in.partOf(t)
	if value.Kind == expr.Const && part.Type.Base == nil {
		return in.casts.ResolveLiteral(value, part.Type, part.Typmod)
	}
	return in.casts.Convert(value, part.Type, part.Typmod, functions.Assignment)
}

// partOf returns the type of what t sets.
func (in inserter) partOf(t target) types.Field {
	if t.path == nil {
		return t.Field
	}
	return build.FieldOf(t.Name, in.follow(in.assign(t, nil, build.Null(types.Unknown.Type)), t.path))
}

// alignColumn makes the values at position i of one type, and returns the variable for them. If they
// already are, but for NULLs, their conversion is left to that variable.
func (in inserter) alignColumn(rows [][]*expr.Expr, i int) *expr.Expr {
	t := in.targets[i]
	part, sample := in.partOf(t), rows[0][i]
	hasValue := func(row []*expr.Expr) bool { return row[i].Type != part.Type || !typing.IsNullConstant(row[i]) }
	if r := slices.IndexFunc(rows, hasValue); r >= 0 {
		sample = rows[r][i]
	}
	differs := func(row []*expr.Expr) bool { return row[i].Type != sample.Type && hasValue(row) }
	if coerce.IsRow(sample.Type) || slices.ContainsFunc(rows, differs) {
		for _, row := range rows {
			row[i] = in.casts.Assignable(row[i], part, row[i].Location(), typing.ColumnMismatch)
		}
		return expr.NewVar(t.Name, part.Type, part.Typmod)
	}
	for _, row := range rows {
		if row[i].Type != sample.Type {
			row[i] = build.Null(sample.Type)
		}
	}
	return expr.NewVar(t.Name, sample.Type, types.NoTypmod).At(sample.Location())
}

func (in inserter) fromQuery(write *expr.Write, n *pg.SelectStmt) {
	q := selectFrom(in.selectStmt(n))
	write.Input = q.From
	in.assignRow(write.Values, build.ExprsOf(q.Outputs))
}
