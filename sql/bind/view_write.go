package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// A write to a view is bound as if the view were a table. It is then moved to the relation beneath,
// again and again, until that is a table or has an INSTEAD OF trigger.

// asTable returns a table, or one with the columns of a view. Those that show a column of the relation
// beneath get their values in its way, unless they have a default of their own.
func (b *writeBinder) asTable(kind expr.WriteKind, object catalog.Object) *catalog.Table {
	view, isView := object.(*catalog.View)
	if !isView {
		return object.(*catalog.Table)
	}
	table := view.AsTable()
	if table.Columns = slices.Clone(view.Columns); view.WhyNotUpdatable() != "" || view.Replaces(kind) {
		return table
	}
	base := b.asTable(kind, b.names.Env.Catalog.ByOID(view.Base()))
	for i, position := range view.Shown(base.Columns) {
		if c := &table.Columns[i]; position >= 0 && c.Default == nil {
			shown := base.Columns[position]
			c.Default, c.Generated, c.Identity = shown.Default, shown.Generated, shown.Identity
			if kind == expr.Update && !c.Generated { // SET … = DEFAULT looks no further than the view
				c.Default = nil
			}
		}
	}
	return table
}

// viewWrite is a statement on its way down through views.
type viewWrite struct {
	Query    *expr.Query
	Checks   []viewCheck
	write    *expr.Write
	cascaded bool // a view above asks that the conditions of all beneath be checked
}

// viewCheck is the condition of a view, on the row that the write stores.
type viewCheck struct {
	View      string
	Condition *expr.Expr
}

// throughViews makes a statement that writes to a view write to its table.
func (b *writeBinder) throughViews(q *expr.Query) *expr.Query {
	w := &viewWrite{Query: q, write: q.From.(*expr.Write)}
	w.write.Reads, w.write.Returns = b.readsTarget(w.write), q.Outputs != nil
	for {
		object := b.names.Env.Catalog.ByOID(w.write.Table)
		view, isView := object.(*catalog.View)
		if isView && view.Replaces(w.write.Kind) {
			b.leaveToTriggers(w, view)
			return q
		}
		b.names.Intend(w.write.Table, lock.RowExclusive)
		if !isView {
			w.enforceChecks(object.(*catalog.Table))
			return q
		}
		b.descend(w, view)
	}
}

var writeVerbs = map[expr.WriteKind][2]string{
	expr.Insert: {"insert into", "inserting into"}, expr.Update: {"update", "updating"}, expr.Delete: {"delete from", "deleting from"},
}

func (b *writeBinder) descend(w *viewWrite, view *catalog.View) {
	write, reason := w.write, view.WhyNotUpdatable()
	if write.Kind == expr.Merge {
		panic(pgerr.Unsupported("MERGE into a view"))
	}
	if reason == "" && catalog.KindOf(b.names.Env.Catalog.ByOID(view.Base())) == catalog.MaterializedKind {
		reason = "Views that do not select from a single table or view are not automatically updatable."
	}
	if verbs := writeVerbs[write.Kind]; reason != "" {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, verbs[0], view.Name.Name).WithDetail("%s", reason).WithHint(
			"To enable %s the view, provide an INSTEAD OF %s trigger or an unconditional ON %[2]s DO INSTEAD rule.", verbs[1], write.Kind))
	}
	d := descent{b, view, b.asTable(write.Kind, b.names.Env.Catalog.ByOID(view.Base())), map[expr.VarID]*expr.Expr{}}
	write.Table, write.Via = d.base.OID, view.OID
	condition := d.redefine(&write.Relation)
	if level := view.CheckOption(); level != "" || w.cascaded {
		if w.cascaded = w.cascaded || level == "cascaded"; condition != nil && write.Kind != expr.Delete {
			w.Checks = append(w.Checks, viewCheck{view.Name.Name, condition})
		}
	}
	if write.Kind == expr.Insert {
		write.Values = d.inserted(write.Values)
	}
	if write.Conflict != nil && write.Actions != nil {
		d.redefine(&write.Conflict.Excluded)
	}
	if target := write.Target; target != nil {
		shown := target.Columns
		target.OID, target.Via, condition = d.base.OID, view.OID, d.redefine(&target.Relation)
		if view.IsBarrier() || target.Barriers != nil {
			target.Barriers = append(target.Barriers, condition)
		} else if write.Kind != expr.Insert {
			write.Where = expr.Conjoin(append(condition.Conjuncts(), write.Where.Conjuncts()...)...)
		}
		if write.Kind == expr.Update {
			write.Values = d.updated(write.Values, shown, target.Columns)
		}
		for _, action := range write.Actions {
			action.Values = d.updated(action.Values, shown, target.Columns)
		}
	}
	tree.Substitute(w, d.values)
}

// descent is the step from a view to the relation beneath.
type descent struct {
	*writeBinder
	view   *catalog.View
	base   *catalog.Table
	values map[expr.VarID]*expr.Expr // of the variables that stood for the view's columns
}

// redefine makes r, which is rows of the view, rows of base. It returns the view's condition on them.
func (d descent) redefine(r *expr.Relation) *expr.Expr {
	vars := lists.Map(d.base.Columns, func(c catalog.Column) *expr.Expr { return expr.NewVar(c.Name, c.Type, c.Typmod) })
	q, inner := tree.Clone(d.view.Query), map[expr.VarID]*expr.Expr{}
	source := q.From.Defines()
	for i, v := range source.Columns {
		inner[v.ID] = vars[d.view.BasePosition(d.base.Columns, i)]
	}
	if source.Row != nil {
		inner[source.Row.ID] = expr.New(expr.RowOf, d.base.RowType, vars...)
	}
	for _, v := range source.System {
		inner[v.ID] = scope.SystemVar(r, build.FieldOf(v.Name, v))
	}
	tree.Substitute(q, inner)
	markVia(q, d.view.OID)
	for i, v := range r.Columns {
		d.values[v.ID] = q.Outputs[i].Expr
	}
	if r.Row != nil {
		d.values[r.Row.ID] = expr.New(expr.RowOf, d.view.RowType, build.ExprsOf(q.Outputs)...)
	}
	r.Columns, r.Row = vars, nil
	return q.Where
}

// markVia notes the view in a copy of its query, whose tables are still to be read as its Actor.
func markVia(q *expr.Query, view types.OID) {
	tree.Each(q, func(table *expr.Table) bool {
		table.Via = view
		return true
	})
}

func (d descent) inserted(values []*expr.Expr) []*expr.Expr {
	row, columns := make([]*expr.Expr, len(d.base.Columns)), d.asTable(expr.Insert, d.view).Columns
	given := make([]bool, len(row))
	for i, position := range d.view.Shown(d.base.Columns) {
		isGiven := !values[i].Equal(d.casts.DefaultOf(&columns[i]))
		switch {
		case position < 0 && isGiven:
			panic(d.notAColumn("insert into", i))
		case position < 0:
		case isGiven && given[position]:
			panic(d.assignedTwice(position))
		case isGiven || row[position] == nil:
			row[position], given[position] = values[i], isGiven
		}
	}
	d.casts.FillDefaults(&expr.Write{Values: row}, d.base)
	return row
}

// updated returns the new row of base, given that of the view and the old rows of both.
func (d descent) updated(values, shown, old []*expr.Expr) []*expr.Expr {
	row := slices.Clone(old)
	for i, position := range d.view.Shown(d.base.Columns) {
		switch {
		case values[i] == shown[i]:
		case position < 0:
			panic(d.notAColumn("update", i))
		case row[position] != old[position]:
			panic(d.assignedTwice(position))
		default:
			row[position] = values[i]
			d.assigned = append(d.assigned, catalog.Ref{OID: d.base.OID, Column: d.base.Columns[position].Number})
		}
	}
	return row
}

func (d descent) assignedTwice(position int) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, d.base.Columns[position].Name)
}

func (d descent) notAColumn(verb string, i int) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, verb, d.view.Columns[i].Name, d.view.Name.Name).
		WithDetail("View columns that are not columns of their base relation are not updatable.")
}

// enforceChecks makes the first value of each new row fail unless the views would show the row.
func (w *viewWrite) enforceChecks(table *catalog.Table) {
	write := w.write
	if len(w.Checks) == 0 || len(write.Values) == 0 {
		return
	}
	if write.Conflict != nil {
		panic(pgerr.Unsupported("ON CONFLICT on a view WITH CHECK OPTION"))
	}
	shared, row := build.Sharing(write.Shared), map[expr.VarID]*expr.Expr{}
	for i, value := range write.Values {
		write.Values[i] = shared.Add(value)
		row[table.Columns[i].Var.ID], row[write.Columns[i].ID] = write.Values[i], write.Values[i]
	}
	for i, column := range table.Columns {
		if column.Generated {
			row[write.Columns[i].ID] = tree.Substituted(column.Default, row)
		}
	}
	for _, check := range slices.Backward(w.Checks) {
		holds := expr.NewIsTrue(tree.Substituted(check.Condition, row))
		write.Values[0] = expr.New(expr.Require, write.Values[0].Type, write.Values[0], holds)
		write.Values[0].Failure = pgerr.New(pgerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, check.View)
	}
	write.Shared = shared
}
