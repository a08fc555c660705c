package storage

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Locked is rows that a transaction may change.
type Locked struct {
	Rows types.Selection // those of the selection given to Lock
	// Moved holds the newest versions of rows that others have updated since the statement's
	// snapshot. They are locked too; the statement must check its condition on them afresh.
	Moved []RowID

	ids       []RowID
	ordinals  []int64
	deletions int // of the transaction until then
}

// First returns the first n of the rows.
func (l Locked) First(n int) Locked {
	return Locked{Rows: l.Rows[:n], ids: l.ids[:n], ordinals: l.ordinals[:n], deletions: l.deletions}
}

// Only returns those of the rows that are in a selection.
func (l Locked) Only(rows types.Selection) (some Locked) {
	if len(rows) >= len(l.Rows) {
		return l
	}
	for k, row := range l.Rows {
		if n := len(some.Rows); n < len(rows) && rows[n] == row {
			some.Rows, some.ids, some.ordinals = append(some.Rows, row), append(some.ids, l.ids[k]), append(some.ordinals, l.ordinals[k])
		}
	}
	return some
}

// LastAdded returns, for Read, the n rows that the transaction has most recently added to a table.
func (tx *Tx) LastAdded(table *catalog.Table, n int) Locked {
	o, ids := tx.overlays.get(table.Storage), make([]RowID, n)
	for k := range ids {
		ids[k] = o.nextID - RowID(n-k)
	}
	return Locked{ids: ids}
}

// Read returns a column of rows that Lock has just returned, with the k-th of them at position k.
func (tx *Tx) Read(table *catalog.Table, old Locked, position int) *types.Column {
	values, committed := typeAt(table, position).NewColumn(len(old.ids)), &tx.db.root.Load().table(table).parts
	for _, id := range old.ids {
		segment, row := tx.find(table, committed, id)
		segment.Gather(position, values, oneRow(row))
	}
	return values
}

// find returns where a locked row lies, given the table's newest committed parts.
func (tx *Tx) find(table *catalog.Table, parts *partList, id RowID) (segment *Segment, row int) {
	if id >= firstPrivateID {
		parts = &partList{recent: tx.overlays.get(table.Storage).added}
	}
	at, _ := parts.locate(id)
	return parts.segment(at.Part), at.Row
}

func typeAt(table *catalog.Table, position int) *types.Type {
	switch position {
	case TIDColumn:
		return types.TID.Type
	case WriterColumn:
		return types.XID.Type
	}
	return table.Columns[position].Type
}

// StillLive returns those of the rows from Lock that the transaction has not changed since. Only they may be updated.
func (tx *Tx) StillLive(table *catalog.Table, old Locked) Locked {
	if old.deletions == tx.deletions || len(old.ids) == 0 {
		return old
	}
	o, base, live := tx.overlay(table), tx.db.root.Load().table(table), make(types.Selection, 0, len(old.Rows))
	for k, id := range old.ids {
		if o.has(base, id) {
			live = append(live, old.Rows[k])
		}
	}
	return old.Only(live)
}
