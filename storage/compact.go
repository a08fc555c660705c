package storage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// rewrites returns the runs of parts that should each become one segment: small neighbours, segments that are mostly
// deleted or waste or that borrow and, if there are files, large segments on the heap. Neighbours merge only if the
// older is no more than twice the size of the newer, so a row is copied a logarithmic number of times.
func (ps Parts) rewrites(table *catalog.Table, files bool) (groups []Parts) {
	limit := fullSegment(table)
	merges := func(older, newer size) bool {
		if older.rows == 0 || newer.rows == 0 { // dropping one need not copy the other
			return older.rows == newer.rows
		}
		return older.rows+newer.rows <= limit.rows && older.bytes+newer.bytes <= limit.bytes && older.rows <= 2*newer.rows
	}
	type run struct {
		from, to int
		live     size
	}
	runs := make([]run, 0, 128)
	for i, p := range ps {
		current := run{i, i + 1, size{p.Live(), p.bytes * p.Live() / p.Len()}}
		for len(runs) > 0 && !p.isTail() && merges(runs[len(runs)-1].live, current.live) {
			older := runs[len(runs)-1]
			both := size{older.live.rows + current.live.rows, older.live.bytes + current.live.bytes}
			current, runs = run{older.from, current.to, both}, runs[:len(runs)-1]
		}
		runs = append(runs, current)
	}
	for _, r := range runs {
		if p := ps[r.from]; r.to-r.from > 1 || p.needsCopy() || files && p.needsFile() {
			groups = append(groups, ps[r.from:r.to])
		}
	}
	return groups
}

func (p Part) needsCopy() bool {
	return p.mostlyDeleted() || p.waste > 1.0/2 || p.borrows && !p.isTail()
}

// growthsPerTerm makes of the term of a loan the patience of mayGrow.
const growthsPerTerm = 5

// mayGrow reports whether a small group should wait to be merged or filed. Under steady small commits, the
// result would only be merged again.
func (ps Parts) mayGrow(table *catalog.Table, patience time.Duration) bool {
	var all size
	for _, p := range ps {
		all = size{all.rows + p.Len(), all.bytes + p.heapBytes}
	}
	return !all.reaches(size{fullSegment(table).rows / 2, segmentBytes / 4}) &&
		time.Since(ps[len(ps)-1].sealedAt) < patience && !slices.ContainsFunc(ps, Part.needsCopy)
}

// replaced returns the parts with one segment, or none if it is nil, in place of a group, which is
// some of them as they were when the segment was made of their live rows. Rows that have been deleted
// since are deleted in it too.
func (ps Parts) replaced(group Parts, segment *Segment) Parts {
	at, _ := slices.BinarySearchFunc(ps, group[0].first, func(p Part, id RowID) int { return cmp.Compare(p.first, id) })
	var replacement Parts
	if segment != nil {
		var dead []RowID
		for i, now := range ps[at : at+len(group)] {
			for row := 0; now.dead() > group[i].dead() && row < now.Len(); row++ {
				if now.IsDeleted(row) && !group[i].IsDeleted(row) {
					dead = append(dead, now.id(row))
				}
			}
		}
		replacement = Parts{{Segment: segment}}.without(dead)
	}
	return slices.Concat(ps[:at], replacement, ps[at+len(group):])
}

func (p Part) mostlyDeleted() bool { return !p.isTail() && p.dead() > p.Live() }

// isUntidy reports whether a copy of the part would take less room.
func (p Part) isUntidy() bool { return p.dead() > 0 || p.waste > 1.0/16 }

// merged returns one sealed segment of the live rows, which keep their ids.
func (ps Parts) merged(table *catalog.Table) *Segment {
	live := ps.Live()
	merged := newSegment(table, ps[0].first, live)
	offsets := make([]int64, 0, live)
	var ordinals []int64
	positions := make([]int, len(table.Columns))
	for i := range positions {
		positions[i] = i
	}
	_ = ps.Scan(context.Background(), table, positions, func(p Part, lo int, batch types.Batch) error { // nothing fails
		ordinals = ordinals[:0]
		for _, i := range batch.Rows {
			ordinals = append(ordinals, p.Ordinals[lo+int(i)])
			offsets = append(offsets, p.id(lo+int(i))-merged.first)
		}
		originOf := func(k int) origin { return p.origins.of(lo + int(batch.Rows[k])) }
		merged = merged.extended(&newRows{Batch: batch, ordinals: ordinals, originOf: originOf}, 0, len(batch.Rows), live)
		return nil
	})
	if offsets[live-1] != int64(live-1) {
		merged.offsets = offsets
	}
	return merged.sealed()
}
