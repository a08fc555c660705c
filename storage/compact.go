package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// compacted returns the parts with mostly deleted segments rewritten and small neighbours merged.
// Neighbours merge only if the older is no more than twice the size of the newer, so a row is copied
// a logarithmic number of times.
func (ps Parts) compacted(table *catalog.Table) Parts {
	limit := rowsPerSegment(table)
	merges := func(older, newer int) bool { return older+newer <= limit && older <= 2*newer }
	type run struct{ from, live int }
	var runs []run
	changed := false
	for i, p := range ps {
		current := run{i, p.Live()}
		for len(runs) > 0 && !p.isTail() && merges(runs[len(runs)-1].live, current.live) {
			older := runs[len(runs)-1]
			current, runs = run{older.from, older.live + current.live}, runs[:len(runs)-1]
		}
		runs = append(runs, current)
		changed = changed || current.from < i || p.mostlyDeleted()
	}
	if !changed {
		return ps
	}
	var next Parts
	end := len(ps)
	for _, r := range slices.Backward(runs) {
		switch group := ps[r.from:end]; {
		case len(group) == 1 && !group[0].mostlyDeleted():
			next = append(next, group[0])
		case r.live > 0:
			next = append(next, Part{Segment: group.merged(table)})
		}
		end = r.from
	}
	slices.Reverse(next)
	return next
}

func (p Part) mostlyDeleted() bool { return !p.isTail() && p.dead > p.Live() }

// merged returns one sealed segment of the live rows, which keep their ids.
func (ps Parts) merged(table *catalog.Table) *Segment {
	live := ps.Live()
	merged := newSegment(table, ps[0].first)
	offsets := make([]int64, 0, live)
	var ordinals []int64
	for _, p := range ps {
		p.eachBatch(table, func(columns []*types.Column, rows types.Selection, lo int) {
			ordinals = ordinals[:0]
			for _, i := range rows {
				ordinals = append(ordinals, p.Ordinals[lo+int(i)])
				offsets = append(offsets, p.id(lo+int(i))-merged.first)
			}
			merged = merged.extended(columns, rows, ordinals, live)
		})
	}
	if offsets[live-1] != int64(live-1) {
		merged.offsets = offsets
	}
	return merged.sealed()
}
