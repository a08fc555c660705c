package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// UntouchedIndexes returns the unique indexes whose columns each of the node's updates copies from the old
// row, unless a trigger interferes.
func (w *Write) UntouchedIndexes() (untouched []*catalog.Index) {
	var updates [][]*expr.Expr
	if w.Kind == expr.Update {
		updates = append(updates, w.Values)
	}
	for i := 0; w.Choice != nil && i < len(w.Choice.Actions); i++ {
		if action := w.Choice.Actions[i]; action.Kind == expr.Update {
			updates = append(updates, action.Values)
		}
	}
	mayChange := func(position int) bool {
		i := slices.Index(w.Target.Positions, position)
		return i < 0 || slices.ContainsFunc(updates, func(values []*expr.Expr) bool {
			return w.Table.Columns[position].MayChange(w.Target.Columns[i], values[position])
		})
	}
	for _, index := range w.Table.Indexes {
		if len(updates) > 0 && index.Unique && !slices.ContainsFunc(w.Table.IndexedColumns(index), mayChange) {
			untouched = append(untouched, index)
		}
	}
	return untouched
}
