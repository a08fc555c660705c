package storage

import (
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// contents is the committed rows of a table.
type contents struct {
	layout layout // of every part
	parts  partList
	// length is how many rows the parts have, and live how many of those are not deleted.
	length, live int
	nextID       RowID
	// serials is how many versions have been written, committed or not. Copies of a database share it.
	serials *atomic.Int64
	commits int64       // how many have written to the table; compaction does not count
	indexes *indexCache // not nil if there are parts
	// unreviewed is how many rows have come or gone since the parts were last considered for compaction.
	unreviewed int
}

func restoredContents(im tableImage) *contents {
	c := &contents{layout: im.Layout, nextID: im.NextID, serials: counterAt(im.Serials), indexes: newIndexCache(nil, im.Indexes)}
	c.setParts(im.Parts)
	return c
}

func (c *contents) setParts(parts Parts) {
	c.parts, c.length, c.live = listOf(parts), 0, parts.Live()
	for _, p := range parts {
		c.length += p.Len()
	}
}

// eachFile calls visit with the files that c reads, some of them repeatedly.
func (c *contents) eachFile(visit func(*segmentFile)) {
	for _, p := range c.parts.all() {
		p.eachFile(visit)
	}
	for _, filed := range c.filedIndexes() {
		for _, run := range filed.Runs {
			visit(run.File)
		}
		for _, v := range filed.Inversions {
			visit(v.File)
		}
	}
}

func counterAt(n int64) *atomic.Int64 {
	counter := new(atomic.Int64)
	counter.Store(n)
	return counter
}

// merged returns c with a transaction's changes.
func (c *contents) merged(o *overlay) *contents {
	shift := c.nextID - firstPrivateID
	next := &contents{layout: c.layout, nextID: o.nextID + shift, serials: o.serials}
	if !c.layout.suits(o.table) {
		next.layout = layoutOf(o.table)
	}
	visible, pending := o.rebased(c)
	next.parts = visible.copyWithout(pending)
	next.length = c.length
	for _, p := range o.added {
		next.length += p.Len()
		if p.borrows {
			p.Segment = p.borrowingFrom(&c.parts)
		}
		next.adopt(o.table, p, shift)
	}
	added := int(next.nextID - c.nextID)
	next.live = c.live + added - o.deaths()
	next.indexes = c.mergedIndexes(o, next.parts.lacks, shift)
	// A review takes a step for each part, which as many changed rows must pay for.
	changed := added + len(o.deleted)
	if unreviewed := c.unreviewed + changed; changed > 0 && unreviewed < next.parts.len() && next.parts.len() == c.parts.len() {
		next.unreviewed = unreviewed
	}
	return next
}

// adopt appends a part of an overlay, whose ids move by shift, to parts that nobody else has yet. A
// sealed segment is taken over as it is; the rows of a small one join the tail.
func (c *contents) adopt(table *catalog.Table, p Part, shift RowID) {
	if !p.isTail() {
		moved := *p.Segment
		moved.first += shift
		c.parts.recent = append(c.parts.recent.withTailSealed(size{}), Part{&moved, p.deletions})
		return
	}
	rows := types.Batch{Columns: make([]*types.Column, len(p.chunks)), Rows: everyRow[:p.Len()]}
	var loans [][]loan
	if p.borrows {
		loans = make([][]loan, len(p.chunks))
	}
	for i, chunk := range p.chunks {
		if b, ok := chunk.(*borrower); ok {
			rows.Columns[i], loans[i] = b.of.NewColumn(0), b.passedOn()
		} else {
			rows.Columns[i] = chunk.(heapChunk).column()
		}
	}
	c.parts.recent = c.parts.recent.extend(table, newRows{rows, p.Ordinals, p.origins.of, p.first + shift, loans}, fullTail)
	var dead []RowID
	for row := 0; len(dead) < p.dead(); row++ {
		if p.IsDeleted(row) {
			dead = append(dead, p.id(row)+shift)
		}
	}
	c.parts.recent = c.parts.recent.without(dead)
}
