package storage

import (
	"context"
	"math/bits"
	"slices"

	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// Table is the rows of one table in a snapshot.
type Table struct {
	tx   *Tx
	def  *catalog.Table
	base *contents
	own  *overlay // nil if the transaction has not written to the table

	parts Parts      // once they have been put together
	found indexSet   // the Entries, likewise
	runs  index.Runs // the memory of those
}

// Parts returns the rows. Once it has been called, any goroutine may call it.
func (t *Table) Parts() Parts {
	if t.own == nil {
		return t.base.parts.all()
	}
	if t.parts == nil {
		t.parts = append(t.own.over(t.base).copied(), t.own.added...)
	}
	return t.parts
}

// segment returns that of a part, so that a statement that works by key need not put the Parts together.
func (t *Table) segment(part int) *Segment {
	if committed := t.base.parts.len(); part >= committed {
		return t.own.added[part-committed].Segment
	}
	return t.base.parts.segment(part)
}

// Gather is that of Parts.
func (t *Table) Gather(position int, out *types.Column, places []Place) {
	gather(position, out, places, t.segment)
}

// Prefetch says that a column will soon be gathered.
func (t *Table) Prefetch(position int, places []Place, through *simd.Prefetcher) {
	for k := 0; k < len(places) && position >= 0; k++ {
		t.segment(places[k].Part).chunks[position].prefetch(places[k].Row, through)
	}
}

// Len returns about how many rows a scan goes through, deleted or not.
func (t *Table) Len() int {
	if t.own == nil {
		return t.base.length
	}
	return t.base.length + int(t.own.nextID-firstPrivateID-t.own.unused)
}

// Entries returns the entries of a B-tree index of the table. Locate tells which are visible.
func (t *Table) Entries(ctx context.Context, def *catalog.Index) (index.Runs, error) {
	runs, err := t.tx.committedEntries(ctx, t.base, t.def, def)
	if err != nil || t.own == nil {
		return runs, err
	}
	all, ok := t.found.find(def)
	if !ok {
		if all, err = t.tx.privateEntries(ctx, t.own, def); err != nil {
			return nil, err
		}
		start := len(t.runs)
		t.runs = append(append(t.runs, runs...), all.runs...)
		all.runs = t.thin(slices.Clip(t.runs[start:]))
		t.found = append(t.found, all)
	}
	return all.runs, nil
}

// Locate appends the place of a row, if it is visible.
func (t *Table) Locate(places []Place, id RowID) []Place {
	if at, ok := t.locate(id); ok {
		return append(places, at)
	}
	return places
}

func (t *Table) locate(id RowID) (Place, bool) {
	switch {
	case t.own == nil:
		return t.base.parts.locate(id)
	case t.parts != nil:
		return t.parts.locate(id)
	}
	return t.own.locate(t.base, id)
}

// InScanOrder sorts places and drops repeats. If they are dense enough, it does so through a bitmap.
func InScanOrder(places []Place) []Place {
	const few, wordsPerPlace = 128, 16
	order := func(a, b Place) int { return (a.Part-b.Part)<<32 + a.Row - b.Row }
	if slices.IsSortedFunc(places, order) {
		return slices.Compact(places)
	}
	var last Place
	for _, at := range places {
		last = Place{max(last.Part, at.Part), max(last.Row, at.Row)}
	}
	stride := last.Row/64 + 1
	if len(places) < few || (last.Part+1)*stride > wordsPerPlace*len(places) {
		slices.SortFunc(places, order)
		return slices.Compact(places)
	}
	bitmap := make([]uint64, (last.Part+1)*stride)
	for _, at := range places {
		bitmap[at.Part*stride+at.Row/64] |= 1 << (at.Row % 64)
	}
	places = places[:0]
	for part := range last.Part + 1 {
		for i, word := range bitmap[part*stride:][:stride] {
			for ; word != 0; word &= word - 1 {
				places = append(places, Place{part, i*64 + bits.TrailingZeros64(word)})
			}
		}
	}
	return places
}
