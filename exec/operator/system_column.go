package operator

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	entries "github.com/pgflat/pgflat/storage/index"
)

// addAddressed is addTo for a range of plan.ByTID.
func (r *indexRange) addAddressed(spans *entries.Spans) (usable bool, err error) {
	if len(r.probes) == 0 {
		return r.addAddressedBetween(spans)
	}
	tids, err := r.probes[0].Value()
	if err != nil || tids.IsNull(0) {
		return true, err
	}
	if r.Probes[0].Any {
		tids = types.Values[types.Array](tids)[0].Elements()
	} else {
		tids = tids.Slice(0, 1)
	}
	spans.AddLive(r.table.Addressed(tids))
	return true, nil
}

func (r *indexRange) addAddressedBetween(spans *entries.Spans) (usable bool, err error) {
	var first, last int64 = 0, 1<<48 - 1
	for i, edge := range r.edges {
		values, err := edge.Values()
		if err != nil || values[0].IsNull(0) {
			return true, err
		}
		if tid := types.Values[int64](values[0])[0]; r.Edges[i].IsEnd {
			last = min(last, tid)
		} else {
			first = max(first, tid)
		}
	}
	ids, usable := r.table.AddressedBetween(first, last, r.table.Len()/entryCost+fewEntries)
	spans.AddLive(ids)
	return usable, nil
}

// systemColumns returns the System columns of a write, for rows that it has just stored or, from old, deleted.
func (w *tableWriter) systemColumns(kind expr.WriteKind, old storage.Locked, rows types.Selection) (columns []*types.Column) {
	if len(w.node.System) == 0 {
		return nil
	}
	if kind != expr.Delete {
		old = w.Tx.LastAdded(w.table, len(rows))
	}
	for _, number := range w.node.System {
		var values *types.Column
		switch number {
		case catalog.CTID:
			values = w.Tx.Read(w.table, old, storage.TIDColumn)
		case catalog.XMin:
			values = w.Tx.Read(w.table, old, storage.WriterColumn)
		default:
			values = w.xmax(kind, len(rows))
		}
		column := values.Type.NewColumn(0)
		column.Reset(rows.Extent())
		for k, row := range rows {
			column.Set(int(row), values, k)
		}
		columns = append(columns, column)
	}
	return columns
}

// xmax names the transaction in a row that it has deleted, or has locked in order to resolve a conflict.
func (w *tableWriter) xmax(kind expr.WriteKind, rows int) *types.Column {
	var holder uint32
	if kind == expr.Delete || kind == expr.Update && w.node.Kind == expr.Insert {
		holder = uint32(w.Tx.ID())
	}
	values := types.XID.NewColumn(0)
	values.Fill(rows, types.XID.Column(holder), 0)
	return values
}
