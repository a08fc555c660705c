package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage"
)

// Untouched returns what each of the node's updates copies from the old row, unless a trigger interferes.
func (w *Write) Untouched() (untouched storage.Untouched) {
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
		return untouched
	}
	kept := make([]bool, len(w.Table.Columns))
	for i, position := range w.Target.Positions {
		mayChange := func(values []*expr.Expr) bool {
			return w.Table.Columns[position].MayChange(w.Target.Columns[i], values[position])
		}
		if position >= 0 && !slices.ContainsFunc(updates, mayChange) {
			kept[position], untouched.Columns = true, append(untouched.Columns, position)
		}
	}
	for _, index := range w.Table.Indexes {
		if index.Unique && !slices.ContainsFunc(w.Table.IndexedColumns(index), func(position int) bool { return !kept[position] }) {
			untouched.Indexes = append(untouched.Indexes, index)
		}
	}
	return untouched
}
