package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/storage"
)

// Untouched is what each of a Write's updates copies from the old row, unless a trigger interferes.
type Untouched struct {
	storage.Untouched
	Columns []int // by position. Those that are generated need not be computed again.
	// Unread is those of Bulky that nothing but storage needs. Their Values are NULL, and are not checked.
	Unread []int
}

// findUntouched sets that of a Write whose Target still has all of its columns.
func (p *lowering) findUntouched(w *Write) {
	var updates [][]*expr.Expr
	if w.Kind == expr.Update {
		updates = append(updates, w.Values)
	}
	for i := 0; w.Choice != nil && i < len(w.Choice.Actions); i++ {
		if action := w.Choice.Actions[i]; action.Kind == expr.Update {
			updates = append(updates, action.Values)
		}
	}
	if len(updates) == 0 {
		return
	}
	table, kept := w.Table, make([]bool, len(w.Table.Columns))
	areKept := func(positions []int) bool {
		return !slices.ContainsFunc(positions, func(position int) bool { return position < 0 || !kept[position] })
	}
	for i := range table.Columns {
		kept[i] = !slices.ContainsFunc(updates, func(values []*expr.Expr) bool { return table.Columns[i].MayChange(w.Target.Columns[i], values[i]) })
	}
	for i := range table.Columns {
		c := &table.Columns[i]
		if c.Generated && w.isPlainUpdate() && isBuiltIn(c.Default) && areKept(table.ColumnsIn(c.Default)) {
			kept[i], w.Values[i] = true, w.Target.Columns[i]
		}
		if kept[i] {
			w.Untouched.Columns = append(w.Untouched.Columns, i)
		}
	}
	for _, index := range table.Indexes {
		if areKept(table.IndexedColumns(index)) {
			w.Untouched.Indexes = append(w.Untouched.Indexes, index)
		}
	}
	if p.Bulky != nil {
		w.Untouched.Bulky = p.Bulky(table.OID, w.Untouched.Columns)
	}
}

func (w *Write) isPlainUpdate() bool {
	return w.Kind == expr.Update && !w.Instead && len(w.Table.Triggers) == 0
}

// isBuiltIn reports whether e calls no function that may have been replaced since it was last computed.
func isBuiltIn(e *expr.Expr) bool {
	builtIn := true
	tree.Each(e, func(e *expr.Expr) bool {
		builtIn = builtIn && (e.Func == nil || e.Func.OID == 0)
		return builtIn
	})
	return builtIn
}

// leaveUnread spares an update the reading of the bulky values that it only passes on.
func (w *Write) leaveUnread(needed varSet) {
	if len(w.Untouched.Bulky) == 0 || !w.isPlainUpdate() {
		return
	}
	examined := w.examined()
	stored := w.Columns[len(w.Columns)-len(w.System)-len(w.Table.Columns):]
	for _, i := range w.Untouched.Bulky {
		if !needed.has(stored[i]) && !slices.Contains(examined, i) && !slices.Contains(examined, -1) && !slices.Contains(w.Untouched.Unread, i) {
			w.Values[i], w.Untouched.Unread = expr.NewConst(w.Table.Columns[i].Type.Null()), append(w.Untouched.Unread, i)
		}
	}
}

// examined returns the positions at which the table's own rules read an updated row; -1 is the whole row.
func (w *Write) examined() (positions []int) {
	table := w.Table
	for _, check := range table.Checks {
		positions = append(positions, table.ColumnsIn(check.Condition)...)
	}
	for i := range table.Columns {
		if c := &table.Columns[i]; c.Generated && !slices.Contains(w.Untouched.Columns, i) {
			positions = append(positions, table.ColumnsIn(c.Default)...)
		}
	}
	for _, index := range table.Indexes {
		if index.HasEntries() || !slices.Contains(w.Untouched.Indexes, index) {
			positions = append(positions, table.IndexedColumns(index)...)
		}
	}
	for _, key := range table.ForeignKeys {
		for _, number := range key.Columns {
			positions = append(positions, table.Position(number))
		}
	}
	if w.Admission != nil {
		w.Admission.Tests[expr.Update].FreeVars(func(v *expr.Expr) {
			positions = append(positions, slices.IndexFunc(w.Admission.Row, v.Equal))
		})
	}
	return positions
}
