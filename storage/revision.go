package storage

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

const (
	// A revision pays for rows whose kept columns take minKeptBytes, and keptRatio times the others:
	// their old values stay in the shared file until the new segment is rewritten.
	minKeptBytes, keptRatio = 1 << 10, 4
	// It may leave out one row in gapRatio.
	gapRatio = 4
)

// A revision is an update of most rows of a filed segment, in their order, that keeps its bulky columns,
// as when a column is filled beside the vectors. The new segment gets a dead row for each that is left
// out. Its rows then line up with the source's, and it shares those columns rather than write them again.
//
// Until it is complete, its rows are like any others. So it can be given up at any point.
type revision struct {
	source *Segment
	kept   []int   // positions in the table
	chunks []chunk // of the source, for each of kept; nil unless it is in a file

	first        RowID // of the new segment
	done, padded int   // how many rows that has or is being given, and how many of those are only for gaps
}

// reaches reports whether the next row of an overlay can be made to be that of the source.
func (r *revision) reaches(o *overlay, row int) bool {
	return r.source != nil && o.nextID == r.first+RowID(r.done) && row >= r.done && (r.padded+row-r.done)*gapRatio <= r.source.Len()
}

// endsAt reports whether the rows that are being added, up to an id, are the last of the revision.
func (r *revision) endsAt(id RowID) bool {
	return r.source != nil && r.done == r.source.Len() && id == r.first+RowID(r.done)
}

// lineUp readies the overlay for new versions of some rows, and returns how many of the first may be added at once.
func (tx *Tx) lineUp(table *catalog.Table, old Locked, columns []*types.Column, kept []int) int {
	o := tx.overlay(table)
	if tx.files.era == nil || o.revision.source == nil && len(old.ids) == 1 {
		return len(old.ids)
	}
	stored := tx.db.root.Load().stored(table.Storage)
	at, committed := stored.parts.locate(old.ids[0])
	if !committed {
		return len(old.ids)
	}
	r, source := &o.revision, stored.parts[at.Part].Segment
	if r.source != source || !slices.Equal(r.kept, kept) || !r.reaches(o, at.Row) {
		tx.concludeRevision(o)
		if !source.isMostlyIn(old.ids, at.Row) || !isBulky(columns, old.Rows, kept) || !tx.startRevision(o, source, kept) {
			return len(old.ids)
		}
	}
	tx.pad(o, at.Row)
	n := 1
	for n < len(old.ids) && at.Row+n < source.Len() && old.ids[n] == source.id(at.Row+n) {
		n++
	}
	r.done += n
	return n
}

// isMostlyIn guesses from its first rows whether an update that starts at a row will leave out few of the segment.
func (s *Segment) isMostlyIn(ids []RowID, start int) bool {
	const sample = 64
	n := min(sample, s.Len()-start)
	if start*gapRatio > s.Len() || len(ids) < n-n/gapRatio || !slices.ContainsFunc(s.chunks, isFiled) {
		return false
	}
	within := ids[:n-n/gapRatio]
	return slices.IsSorted(within) && within[len(within)-1] <= s.id(start+n-1)
}

func isBulky(columns []*types.Column, rows types.Selection, kept []int) bool {
	keptBytes, otherBytes := 0, 0
	for position, column := range columns {
		if bytes := column.Bytes(rows); slices.Contains(kept, position) {
			keptBytes += bytes
		} else {
			otherBytes += bytes
		}
	}
	return keptBytes >= max(minKeptBytes*len(rows), keptRatio*otherBytes)
}

// startRevision holds the files of a source, unless compaction has replaced it. No checkpoint can come
// between finding it in the root and holding them.
func (tx *Tx) startRevision(o *overlay, source *Segment, kept []int) bool {
	tx.db.store.logging.RLock()
	stored := tx.db.root.Load().stored(o.table.Storage)
	present := slices.ContainsFunc(stored.parts, func(p Part) bool { return p.Segment == source })
	if present {
		source.eachFile(tx.borrow)
	}
	tx.db.store.logging.RUnlock()
	if !present {
		return false
	}
	chunks := make([]chunk, len(kept))
	for k, position := range kept {
		if was := slices.Index(stored.layout, o.table.Columns[position].Number); was >= 0 && isFiled(source.chunks[was]) {
			chunks[k] = source.chunks[was]
		}
	}
	o.added, o.revision = o.added.withTailSealed(size{}), revision{source: source, kept: kept, chunks: chunks, first: o.nextID}
	return true
}

// pad adds dead rows until the revision has come to a row.
func (tx *Tx) pad(o *overlay, row int) {
	n := row - o.revision.done
	if n == 0 {
		return
	}
	nulls, ids := types.Batch{Rows: make(types.Selection, n)}, make([]RowID, n)
	for _, column := range o.table.Columns {
		nulls.Columns = append(nulls.Columns, column.Type.Null())
	}
	for k := range ids {
		ids[k] = o.nextID + RowID(k)
	}
	o.revision.done, o.revision.padded = row, o.revision.padded+n
	o.append(o.table, nulls, tx.newOrdinals(n), uint32(tx.ID()))
	o.remove(ids)
}

// concludeRevision completes a revision that is near its end, and gives up any other.
func (tx *Tx) concludeRevision(o *overlay) {
	if r := &o.revision; r.source != nil && r.reaches(o, r.source.Len()) {
		tx.pad(o, r.source.Len())
	}
	o.revision = revision{}
}

// shareRevised puts the source's chunks in the last segment, unless the rows have not fitted in one.
func (o *overlay) shareRevised() {
	r, last := o.revision, len(o.added)-1
	if o.revision = (revision{}); o.added[last].first != r.first {
		return
	}
	shared := o.added[last].mapChunks(func(c chunk) chunk { return c })
	for k, position := range r.kept {
		if r.chunks[k] != nil {
			shared.chunks[position] = r.chunks[k]
		}
	}
	o.added[last].Segment = shared.sealed()
}
