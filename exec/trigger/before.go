package trigger

import (
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Before fires the BEFORE ROW or INSTEAD OF triggers for each row of a change in turn.
func (t *Statement) Before(change after.Change, admit func(k int, replacement types.Row)) (fired bool, err error) {
	firings := t.matching(change.Table, change.Kind, catalog.Before|catalog.ForEachRow)
	if firings == nil {
		return false, nil
	}
	all := changedRows(change)
	for i, column := range change.Table.Columns {
		if column.Generated && change.Kind == expr.Update { // it is computed after the triggers
			types.Values[types.Row](all[bind.NewRow])[0].Columns[i].Fill(all[bind.NewRow].Len(), column.Type.Null(), 0)
		}
	}
	count, views := all[bind.NewRow].Len(), [2]*types.Column(all)
	if count > 1 {
		views = [2]*types.Column{all[0].Slice(0, 0), all[1].Slice(0, 0)}
	}
	rows := slices.Clone(views[:])
	for k := range count {
		for side := 0; count > 1 && side < len(views); side++ {
			views[side].View(all[side], k, k+1)
			rows[side] = views[side]
		}
		switch admitted, err := t.fireInTurn(firings, rows); {
		case err != nil:
			return true, err
		case admitted && change.Kind == expr.Delete:
			admit(k, types.Row{})
		case admitted:
			admit(k, types.Values[types.Row](rows[bind.NewRow])[0])
		}
	}
	return true, nil
}

// fireInTurn gives each trigger the row that the one before has returned, and leaves the last in rows.
func (t *Statement) fireInTurn(firings []firing, rows []*types.Column) (admitted bool, err error) {
	for _, f := range firings {
		f.rows = rows
		if holds, err := t.holds(f); err != nil {
			return false, err
		} else if !holds {
			continue
		}
		result, err := t.fire(f)
		if err != nil || result.IsNull(0) {
			return false, err
		}
		if f.kind != expr.Delete {
			rows[bind.NewRow] = result
		}
	}
	return true, t.Session.Env().Interrupted()
}
