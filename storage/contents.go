package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// contents is the committed rows of a table.
type contents struct {
	layout layout // of every part
	parts  Parts
	nextID RowID
	// serials is how many versions have been written, committed or not. Copies of a database share it.
	serials *atomic.Int64
	commits int64       // how many have written to the table; compaction does not count
	indexes *indexCache // not nil if there are parts
	// newest maps the ordinal of each row that has been updated to its live version.
	newest *btree.Map[int64, RowID]
}

// newestDegree keeps the nodes of that tree small, as each commit copies a path through them.
const newestDegree = 8

var noContents = &contents{}

// stored returns the rows that are kept under a table's Storage.
func (r *root) stored(storage types.OID) *contents {
	if c := r.tables[storage]; c != nil {
		return c
	}
	return noContents
}

// table returns the rows of a table, with the columns that it has now.
func (r *root) table(table *catalog.Table) *contents {
	c := r.stored(table.Storage)
	if len(c.parts) == 0 || c.layout.suits(table) {
		return c
	}
	conformed := *c
	conformed.layout, conformed.parts = layoutOf(table), c.parts.conformed(c.layout, table)
	return &conformed
}

func restoredContents(im tableImage) *contents {
	return &contents{layout: im.Layout, parts: im.Parts, nextID: im.NextID, serials: counterAt(im.Serials), indexes: new(indexCache)}
}

func counterAt(n int64) *atomic.Int64 {
	counter := new(atomic.Int64)
	counter.Store(n)
	return counter
}

// forking is held while a tree is copied, which writes to it: copies of a database share their trees.
var forking sync.Mutex

// fork returns contents whose tree may be changed without affecting c.
func (c *contents) fork() *contents {
	forking.Lock()
	defer forking.Unlock()
	forked := *c
	if forked.newest = btree.NewMap[int64, RowID](newestDegree); c.newest != nil {
		forked.newest = c.newest.Copy()
	}
	return &forked
}

// merged returns c with a transaction's changes.
func (c *contents) merged(o *overlay) *contents {
	next := c.fork()
	next.layout, next.serials = layoutOf(o.table), o.serials
	next.parts = o.over(c)
	shift := c.nextID - firstPrivateID
	for _, p := range o.added {
		next.adopt(o.table, p, shift)
	}
	next.nextID = o.nextID + shift
	next.indexes = c.mergedIndexes(o, next.parts, shift)
	for _, id := range o.replacements {
		if at, ok := o.added.locate(id); ok {
			next.newest.Load(o.added.ordinal(at), id+shift)
		}
	}
	for _, id := range o.deleted {
		at, _ := c.parts.locate(id)
		if newest, _ := next.newest.Get(c.parts.ordinal(at)); newest == id {
			next.newest.Delete(c.parts.ordinal(at))
		}
	}
	return next
}

// adopt appends a part of an overlay, whose ids move by shift. A sealed segment is taken over as it
// is; the rows of a small one join the tail.
func (c *contents) adopt(table *catalog.Table, p Part, shift RowID) {
	if p.isTail() {
		var dead []RowID
		Part{Segment: p.Segment}.eachBatch(table, func(columns []*types.Column, rows types.Selection, lo int) {
			c.parts = c.parts.extended(table, columns, rows, p.Ordinals[lo:], p.originsAt(rows, lo), p.id(lo)+shift, fullTail)
		})
		for row := range p.Len() {
			if p.IsDeleted(row) {
				dead = append(dead, p.id(row)+shift)
			}
		}
		c.parts = c.parts.without(dead)
		return
	}
	moved := *p.Segment
	moved.first += shift
	p.Segment = &moved
	c.parts = append(slices.Clip(c.parts.withTailSealed(size{})), p)
}

// withTailSealed returns the parts with their tail sealed, if it reaches a size.
func (ps Parts) withTailSealed(limit size) Parts {
	last := len(ps) - 1
	if last < 0 || !ps[last].isTail() || !ps[last].size().reaches(limit) {
		return ps
	}
	next := slices.Clone(ps)
	next[last].Segment = ps[last].sealed()
	return next
}
