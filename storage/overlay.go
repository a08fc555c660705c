package storage

import (
	"slices"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/types"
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

	added   Parts
	nextID  RowID
	unused  RowID         // how many of the ids before that are of no added row
	serials *atomic.Int64 // those of the table's contents
	deleted []RowID       // committed rows

	indexes  indexSet     // of added rows; it is replaced, never written to
	guard    lock.Subject // of the latest claim on keys
	suspects []suspect

	// visible caches the parts of base less the first applied of deleted.
	base    *contents
	visible partList
	applied int
}

// rebased returns the parts of base less some of the overlay's deletes, and the rest of those.
func (o *overlay) rebased(base *contents) (visible *partList, pending []RowID) {
	if o.base != base {
		if carried := o.carriedTo(base); carried != nil {
			o.visible = partList{recent: carried}
		} else {
			o.visible, o.applied = base.parts, 0
		}
		o.base = base
	}
	return &o.visible, o.deleted[o.applied:]
}

// over returns the committed parts that remain visible under the overlay.
func (o *overlay) over(base *contents) Parts {
	visible, pending := o.rebased(base)
	o.visible, o.applied = partList{recent: visible.all().without(pending)}, len(o.deleted)
	return o.visible.recent
}

// carriedTo returns the parts of another base less the deletes that have been applied, or nil if their
// rows have moved. It works on bitmaps, so that a long transaction beside other writers does not look
// up all of its deletes again for each statement.
func (o *overlay) carriedTo(base *contents) Parts {
	if o.applied == 0 {
		return nil
	}
	next, carried := slices.Clone(base.parts.all()), 0
	for i, visible := range o.visible.all() {
		was := o.base.parts.all()[i]
		if visible.deletions == was.deletions {
			continue
		}
		if i >= len(next) || !next[i].extends(was.Segment) {
			return nil
		}
		carried += visible.dead() - was.dead()
		if p := &next[i]; p.deletions == was.deletions {
			p.deletions = visible.deletions
		} else {
			p.deleteAlso(visible, was)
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

// locate returns the place of a row that is live under the overlay. The added parts follow those of base.
func (o *overlay) locate(base *contents, id RowID) (Place, bool) {
	if id >= firstPrivateID {
		at, ok := o.added.locate(id)
		return Place{base.parts.len() + at.Part, at.Row}, ok
	}
	visible, pending := o.rebased(base)
	if len(pending) > fewDeletes {
		return o.over(base).locate(id)
	}
	at, ok := visible.locate(id)
	return at, ok && !slices.Contains(pending, id)
}

func (o *overlay) has(base *contents, id RowID) bool {
	_, ok := o.locate(base, id)
	return ok
}

// append adds rows, which get the next ids.
func (o *overlay) append(table *catalog.Table, rows types.Batch, ordinals []int64, loans [][]loan, writer uint32) {
	n := int64(len(rows.Rows))
	if tail := o.added.tail(); tail != nil && tail.isOvertaken() {
		// After a return to a savepoint the tail must be copied, which is cheap only if it stays short.
		o.added = o.added.withTailSealed(size{tailRows / 4, tailBytes})
	}
	first := o.serials.Add(n) - n
	originOf := func(k int) origin { return origin{first + int64(k), writer} }
	o.added = o.added.copied().extend(table, newRows{rows, ordinals, originOf, o.nextID, loans}, fullSegment(table))
	o.nextID += n
}

// appendSealed adds a part whose ids are not below the next, and gives its rows their origins.
func (o *overlay) appendSealed(p Part, writer uint32) {
	n := int64(p.Len())
	p.origins = restoredOrigins([]int64{o.serials.Add(n) - n, int64(writer)}, p.Len())
	o.skipTo(p.id(p.Len()-1) + 1)
	o.added, o.unused = append(o.added.copied(), p), o.unused-n
}

// skipTo leaves the ids below next unused.
func (o *overlay) skipTo(next RowID) { o.unused, o.nextID = o.unused+next-o.nextID, next }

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
	} else if len(o.added) > 0 && relabels(o.table, table) {
		o.added = o.added.withTailSealed(size{})
	}
	o.table = table
}

// isCurrent reports whether the table still exists, and has not been emptied or rewritten.
func (o *overlay) isCurrent(c *catalog.Catalog) bool {
	table, ok := c.ByOID(o.table.OID).(*catalog.Table)
	return ok && table.Storage == o.table.Storage
}
