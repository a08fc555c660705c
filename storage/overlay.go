package storage

import (
	"math/bits"
	"slices"
	"sync/atomic"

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
	serials      *atomic.Int64 // those of the table's contents
	replacements []RowID       // the added rows that are new versions
	deleted      []RowID       // committed rows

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
		if o.visible = o.carriedTo(base); o.visible == nil {
			o.visible, o.applied = base.parts, 0
		}
		o.base = base
	}
	o.visible, o.applied = o.visible.without(o.deleted[o.applied:]), len(o.deleted)
	return o.visible
}

// carriedTo returns the parts of another base less the deletes that have been applied, or nil if their
// rows have moved. It works on bitmaps, so that a long transaction beside other writers does not look
// up all of its deletes again for each statement.
func (o *overlay) carriedTo(base *contents) Parts {
	if o.applied == 0 {
		return nil
	}
	next, carried := slices.Clone(base.parts), 0
	for i, visible := range o.visible {
		was := o.base.parts[i]
		if visible.dead == was.dead {
			continue
		}
		if i >= len(next) || !next[i].extends(was.Segment) {
			return nil
		}
		carried += visible.dead - was.dead
		if p := &next[i]; p.dead == was.dead && (p.dead == 0 || &p.Deleted[0] == &was.Deleted[0]) {
			p.Deleted, p.dead = visible.Deleted, visible.dead
		} else {
			p.deleteAlso(visible.Deleted, was.Deleted)
		}
	}
	if carried < o.applied { // some were of rows that the old base lacked
		return nil
	}
	return next
}

// extends reports whether each row of another segment has the same place in s.
func (s *Segment) extends(other *Segment) bool {
	if s.first != other.first || s.Len() < other.Len() || (s.offsets == nil) != (other.offsets == nil) {
		return false
	}
	return s.offsets == nil || &s.offsets[0] == &other.offsets[0]
}

// deleteAlso deletes the rows that are in one bitmap and not in another.
func (p *Part) deleteAlso(rows, except []uint64) {
	deleted := make([]uint64, (p.Len()+63)/64)
	copy(deleted, p.Deleted)
	for i, word := range rows {
		if i < len(except) {
			word &^= except[i]
		}
		p.dead += bits.OnesCount64(word &^ deleted[i])
		deleted[i] |= word
	}
	p.Deleted = deleted
}

// has reports whether a row is live under the overlay.
func (o *overlay) has(base *contents, id RowID) bool {
	const fewDeletes = 32 // are searched sooner than a bitmap is copied
	if id >= firstPrivateID {
		return o.added.has(id)
	}
	if pending := o.deleted[o.applied:]; o.base == base && len(pending) <= fewDeletes {
		return o.visible.has(id) && !slices.Contains(pending, id)
	}
	return o.over(base).has(id)
}

// deaths returns how many rows the overlay has deleted or replaced.
func (o *overlay) deaths() int {
	return len(o.deleted) + int(o.nextID-firstPrivateID) - o.added.Live()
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
