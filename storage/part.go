package storage

import (
	"context"
	"math/bits"
	"slices"
	"sort"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Part is a segment together with the rows of it that are deleted.
type Part struct {
	*Segment
	*deletions
}

// Live returns the number of rows that are not deleted.
func (p Part) Live() int { return p.Len() - p.dead() }

// Select returns the live rows among lo to hi-1, a batch at most, counted from lo. It uses *scratch
// unless all are live.
func (p Part) Select(lo, hi int, scratch *types.Selection) types.Selection {
	if p.dead() == 0 {
		return types.FirstRows(hi - lo)
	}
	var deleted [types.BatchSize/64 + 1]uint64
	p.fill(deleted[:], lo/64)
	rows := (*scratch)[:0]
	for i, first := 0, lo&^63; first < hi; i, first = i+1, first+64 {
		for live := ^deleted[i]; live != 0; live &= live - 1 {
			if row := first + bits.TrailingZeros64(live); lo <= row && row < hi {
				rows = append(rows, int32(row-lo))
			}
		}
	}
	*scratch = rows
	return rows
}

// Scan visits the live rows, a batch at a time and counted from lo. The batches have views of the
// table's columns at the given positions, and nil for the others.
func (ps Parts) Scan(ctx context.Context, table *catalog.Table, positions []int, visit func(p Part, lo int, rows types.Batch) error) error {
	columns := make([]*types.Column, len(table.Columns))
	for _, position := range positions {
		columns[position] = table.Columns[position].Type.NewColumn(0)
	}
	var live types.Selection
	for _, p := range ps {
		for lo, hi := range types.Batches(p.Len()) {
			rows := types.Batch{Columns: columns, Rows: p.Select(lo, hi, &live)}
			if len(rows.Rows) == 0 {
				continue
			}
			for _, position := range positions {
				p.Read(position, columns[position], lo, hi)
			}
			if err := visit(p, lo, rows); err != nil {
				return err
			}
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Parts is the rows of a table in ascending order of RowID. Its methods never write to it, but for
// those that say they need a copy.
type Parts []Part

// Place is where a row lies within Parts.
type Place struct{ Part, Row int }

// Live returns the number of rows that are not deleted.
func (ps Parts) Live() (total int) {
	for _, p := range ps {
		total += p.Live()
	}
	return total
}

// locate returns the place of a row, if it is there and live.
func (ps Parts) locate(id RowID) (Place, bool) {
	if len(ps) == 0 || id < ps[0].first {
		return Place{}, false
	}
	// The guess is right where the parts are full and have lost no rows, as after a load.
	last := len(ps) - 1
	i := int(min((id-ps[0].first)/segmentRows, RowID(last)))
	if ps[i].first > id || i < last && ps[i+1].first <= id {
		i = sort.Search(len(ps), func(i int) bool { return ps[i].first > id }) - 1
	}
	row, ok := ps[i].find(id)
	return Place{i, row}, ok && !ps[i].IsDeleted(row)
}

func (ps Parts) lacks(id RowID) bool {
	_, ok := ps.locate(id)
	return !ok
}

// copied returns a copy to write to, with room for a new tail.
func (ps Parts) copied() Parts { return append(make(Parts, 0, len(ps)+1), ps...) }

// without returns the parts with those of the given rows deleted that they have.
func (ps Parts) without(ids []RowID) Parts {
	if len(ids) == 0 {
		return ps
	}
	return ps.copyWithout(ids)
}

// from returns parts in which no row below an id is live.
func (ps Parts) from(id RowID) Parts {
	rest := ps[sort.Search(len(ps), func(i int) bool { return ps[i].id(ps[i].Len()-1) >= id }):]
	if len(rest) == 0 {
		return nil
	}
	earlier := make([]RowID, rest[0].rowFrom(id))
	for row := range earlier {
		earlier[row] = rest[0].id(row)
	}
	return rest.without(earlier)
}

// copyWithout is without that always returns a copy.
func (ps Parts) copyWithout(ids []RowID) Parts {
	next := ps.copied()
	for _, id := range ids {
		if at, ok := next.locate(id); ok {
			next[at.Part].delete(at.Row, ps[at.Part].deletions)
		}
	}
	return next
}

// newRows is rows to append. The k-th that is selected has ordinals[k], originOf(k) and the id first+k.
type newRows struct {
	types.Batch
	ordinals []int64
	originOf func(k int) origin
	first    RowID
	loans    [][]loan // if set, by position: nil, or what takes the place of that column's values
}

// extend appends rows to a copy. A tail that reaches limit is sealed.
func (ps Parts) extend(table *catalog.Table, added newRows, limit size) Parts {
	for done := 0; done < len(added.Rows); {
		last, length := len(ps), 0
		if tail := ps.tail(); tail != nil {
			last, length = last-1, tail.Len()
		}
		n := min(len(added.Rows)-done, limit.rows-length)
		capacity := min(limit.rows, max(length+n, 4*length))
		if last > 0 && ps[last-1].Len() == limit.rows {
			capacity = limit.rows // a load that has filled one segment is likely to fill another
		}
		if last == len(ps) {
			ps = append(ps, Part{Segment: newSegment(table, added.first+RowID(done), capacity)})
		}
		tail := &ps[last]
		tail.Segment = tail.extended(&added, done, done+n, capacity)
		if done += n; tail.size().reaches(limit) {
			tail.Segment = tail.sealed()
		}
	}
	return ps
}

// tail returns the last part, unless that is sealed or there is none.
func (ps Parts) tail() *Part {
	if len(ps) == 0 || !ps[len(ps)-1].isTail() {
		return nil
	}
	return &ps[len(ps)-1]
}

// withTailSealed returns the parts with their tail sealed, if it reaches a size.
func (ps Parts) withTailSealed(limit size) Parts {
	tail := ps.tail()
	if tail == nil || !tail.size().reaches(limit) {
		return ps
	}
	next := slices.Clone(ps)
	next[len(ps)-1].Segment = tail.sealed()
	return next
}

// Gather appends the values of one column at the given places to out.
func (ps Parts) Gather(position int, out *types.Column, places []Place) {
	gather(position, out, places, func(part int) *Segment { return ps[part].Segment })
}

func gather(position int, out *types.Column, places []Place, segment func(part int) *Segment) {
	if areConsecutive(places) {
		segment(places[0].Part).Gather(position, out, everyRow[places[0].Row:][:len(places)])
		return
	}
	rows := make(types.Selection, 0, min(len(places), types.BatchSize))
	for i, at := range places {
		if rows = append(rows, int32(at.Row)); i+1 == len(places) || places[i+1].Part != at.Part {
			segment(at.Part).Gather(position, out, rows)
			rows = rows[:0]
		}
	}
}

// areConsecutive reports whether places are one or more rows of a part, each right after the last.
func areConsecutive(places []Place) bool {
	for i, at := range places {
		if at != (Place{places[0].Part, places[0].Row + i}) {
			return false
		}
	}
	return len(places) > 0
}

// everyRow has the rows of a full segment, so that selecting a stretch of them allocates nothing.
var everyRow = func() (rows [segmentRows]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

func oneRow(row int) types.Selection { return everyRow[row : row+1] }

// Only returns parts in which no rows are live but those given.
func (ps Parts) Only(ids []RowID) (only Parts) {
	for _, id := range slices.Sorted(slices.Values(ids)) {
		at, ok := ps.locate(id)
		if !ok {
			continue
		}
		if segment := ps[at.Part].Segment; len(only) == 0 || only[len(only)-1].Segment != segment {
			all := slices.Repeat([]uint64{^uint64(0)}, (segment.Len()+63)/64)
			all[len(all)-1] >>= 64*len(all) - segment.Len()
			only = append(only, Part{segment, deletionsOf(all, segment.Len())})
		}
		p := &only[len(only)-1]
		p.bitmap[at.Row/64] &^= 1 << (at.Row % 64)
		p.count--
	}
	return only
}
