package storage

import (
	"slices"
	"sort"

	"github.com/pgflat/pgflat/internal/types"
)

// origin is where a version of a row comes from. Unlike its RowID, that is final once the version is
// written, so clients may be told: it is their ctid and xmin.
type origin struct {
	// serial counts the versions that the table had been given before. None is given out twice, so a
	// stale ctid finds no row rather than another.
	serial int64
	writer uint32
}

// blockRows is how many versions share the block number of their ctid. Offset 0 means no row.
const blockRows = 1<<16 - 1

func (o origin) tid() int64 { return o.serial/blockRows<<16 | (o.serial%blockRows + 1) }

func serialOf(tid int64) (serial int64, ok bool) {
	return tid>>16*blockRows + tid&blockRows - 1, tid&blockRows != 0
}

// origins holds those of a segment's rows, by runs of rows that have one writer and consecutive serials.
type origins struct {
	// runs has two words for each: its first serial, and its first row above its writer. A run lasts
	// until the next, so a tail grows without rewriting any.
	runs            []int64
	least, greatest int64 // serial
	shuffled        bool  // writers have committed in another order than they wrote
}

func (o *origins) count() int { return len(o.runs) / 2 }

func (o *origins) start(run int) int { return int(o.runs[2*run+1] >> 32) }

// in returns the origin that a row has if it lies in a run.
func (o *origins) in(run, row int) origin {
	return origin{o.runs[2*run] + int64(row-o.start(run)), uint32(o.runs[2*run+1])}
}

func (o *origins) of(row int) origin {
	return o.in(sort.Search(o.count(), func(run int) bool { return o.start(run) > row })-1, row)
}

// add records the origin of the row that follows the last.
func (o *origins) add(row int, next origin) {
	if row == 0 || o.in(o.count()-1, row) != next {
		o.runs = append(o.runs, next.serial, int64(row)<<32|int64(next.writer))
	}
	o.cover(row, next.serial, next.serial)
}

// cover widens the summary by some consecutive serials, the first of which is that of row.
func (o *origins) cover(row int, first, last int64) {
	if row == 0 {
		o.least, o.greatest = first, first
	}
	o.shuffled, o.least, o.greatest = o.shuffled || first < o.greatest, min(o.least, first), max(o.greatest, last)
}

// end returns the row after a run, in a segment of the given length.
func (o *origins) end(run, rows int) int {
	if run+1 < o.count() {
		return o.start(run + 1)
	}
	return rows
}

func restoredOrigins(runs []int64, rows int) origins {
	o := origins{runs: runs}
	for run := range o.count() {
		o.cover(o.start(run), runs[2*run], o.in(run, o.end(run, rows)-1).serial)
	}
	return o
}

// find returns the row that has a serial. Even shuffled runs are nearly in order, so it bisects first.
func (o *origins) find(serial int64, rows int) (row int, ok bool) {
	within := func(run int) bool {
		row = o.start(run) + int(serial-o.runs[2*run])
		return o.start(run) <= row && row < o.end(run, rows)
	}
	likely := max(0, sort.Search(o.count(), func(run int) bool { return o.runs[2*run] > serial })-1)
	ok = within(likely)
	for step := 1; !ok && o.shuffled && step < o.count(); step++ {
		ok = likely >= step && within(likely-step) || likely+step < o.count() && within(likely+step)
	}
	return row, ok
}

// Addressed returns the visible rows whose ctid is among the values of a column, in the order of a scan.
func (t *Table) Addressed(tids *types.Column) (ids []RowID) {
	var serials []int64
	for i, tid := range types.Values[int64](tids) {
		if serial, ok := serialOf(tid); ok && !tids.IsNull(i) {
			serials = append(serials, serial)
		}
	}
	slices.Sort(serials)
	serials = slices.Compact(serials)
	for _, p := range t.Parts() {
		i, _ := slices.BinarySearch(serials, p.origins.least)
		for ; i < len(serials) && serials[i] <= p.origins.greatest; i++ {
			if row, ok := p.origins.find(serials[i], p.Len()); ok && !p.IsDeleted(row) {
				ids = append(ids, p.id(row))
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// AddressedBetween is Addressed for a range of ctids, and at most one row before it. It gives up beyond so many rows.
func (t *Table) AddressedBetween(from, to int64, most int) (ids []RowID, ok bool) {
	least, _ := serialOf(from)
	greatest, _ := serialOf(to)
	for _, p := range t.Parts() {
		o := &p.origins
		for run := 0; run < o.count() && least <= o.greatest && o.least <= greatest; run++ {
			offset := int64(o.start(run)) - o.runs[2*run] // from a serial to its row
			end := int(min(int64(o.end(run, p.Len())), greatest+offset+1))
			for row := int(max(int64(o.start(run)), least+offset)); row < end; row++ {
				if !p.IsDeleted(row) {
					ids = append(ids, p.id(row))
				}
			}
		}
		if len(ids) > most {
			return nil, false
		}
	}
	return ids, true
}
