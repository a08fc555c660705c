package storage

import (
	"slices"

	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// firstPrivateID is where the ids of uncommitted rows start, above every committed one.
const firstPrivateID RowID = 1 << 62

// overlay is one transaction's changes to one table. Once a snapshot or savepoint refers to it, it
// is frozen, and the transaction goes on with a copy.
type overlay struct {
	table *catalog.Table
	epoch int // the transaction may write to it while its own epoch is the same

	added        Parts
	nextID       RowID
	replacements []RowID // the added rows that are new versions
	deleted      []RowID // committed rows

	indexes  indexSet     // of added rows; it is replaced, never written to
	guard    lock.Subject // of the latest claim on keys
	suspects []suspect

	// visible caches the parts of base less the first applied of deleted.
	base    *contents
	visible Parts
	applied int
}

// over returns the committed parts that remain visible under the overlay.
func (o *overlay) over(base *contents) Parts {
	if o.base != base {
		o.base, o.visible, o.applied = base, base.parts, 0
	}
	o.visible, o.applied = o.visible.without(o.deleted[o.applied:]), len(o.deleted)
	return o.visible
}

// has reports whether a row is live under the overlay.
func (o *overlay) has(base *contents, id RowID) bool {
	if id >= firstPrivateID {
		return o.added.has(id)
	}
	return o.over(base).has(id)
}

func (o *overlay) remove(ids []RowID) {
	var own []RowID
	for _, id := range ids {
		if id >= firstPrivateID {
			own = append(own, id)
		} else {
			o.deleted = append(o.deleted, id)
		}
	}
	o.added = o.added.without(own)
}

// redefine follows a change to the table's definition.
func (o *overlay) redefine(table *catalog.Table) {
	if from := layoutOf(o.table); !from.suits(table) {
		o.added = o.added.conformed(from, table)
	}
	o.table = table
}

// thawed returns a copy to write to. It appends to the same lists: only versions that a rollback
// has discarded could see what it overwrites.
func (o *overlay) thawed(epoch int) *overlay {
	next := *o
	next.epoch = epoch
	return &next
}

// rows returns every part that is visible under the overlay.
func (o *overlay) rows(base *contents) Parts { return slices.Concat(o.over(base), o.added) }
