package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// Rewriting says how some columns of a table follow from its old rows.
type Rewriting struct {
	Reads  []int // positions in the old table
	Writes []int // positions in the new one
	// Compute returns the values of the k-th of Writes for a batch that has the columns of Reads.
	Compute func(k int, rows *types.Batch) (*types.Column, error)
}

// Rewrite gives a table with a new Storage the newest rows of its old version, to which nobody else can write. The
// segments share their other columns with the old ones, and rows keep the distances between their ids. So an index that
// has kept its Storage keeps its entries.
func (tx *Tx) Rewrite(ctx context.Context, old, table *catalog.Table, how Rewriting) error {
	source := tx.holdNewest(old)
	for _, p := range source.Parts() {
		if p.Live() == 0 {
			continue
		}
		segment, err := how.segment(ctx, p, old, table)
		if err != nil {
			return err
		}
		segment.first = source.rewrittenID(p.first)
		o := tx.overlay(table)
		o.appendSealed(Part{segment, p.deletions}, uint32(tx.ID()))
		if err := tx.spill(o, concurrentSaves); err != nil {
			return err
		}
	}
	o := tx.overlay(table)
	if len(o.added) == 0 {
		return nil
	}
	// The entries of the last rows may outlive them, so their ids are not for others.
	end := source.base.nextID
	if source.own != nil {
		end = source.own.nextID
	}
	o.skipTo(source.rewrittenID(end))
	carried, err := source.rewrittenEntries(ctx, table)
	tx.overlay(table).indexes = carried
	return err
}

// rewrittenID returns the private id that a row has after a Rewrite. The transaction's own rows follow the committed ones.
func (t *Table) rewrittenID(id RowID) RowID {
	if id < firstPrivateID {
		return id + firstPrivateID
	}
	return id + t.base.nextID
}

// holdNewest returns the newest rows of a table, whose files no checkpoint removes until the transaction ends.
func (tx *Tx) holdNewest(table *catalog.Table) *Table {
	tx.db.store.logging.RLock() // so that none finds them needless in between
	defer tx.db.store.logging.RUnlock()
	t := tx.Newest().table(table)
	for _, p := range t.base.parts.all() {
		p.eachFile(func(f *segmentFile) {
			f.holders.Add(1)
			tx.files.shared = append(tx.files.shared, f)
		})
	}
	return t
}

// segment returns the rows of a part of the old table, sealed and with the columns of the new one. It lacks ids and origins.
func (how Rewriting) segment(ctx context.Context, p Part, old, table *catalog.Table) (*Segment, error) {
	computed, err := how.chunks(ctx, p, old, table)
	if err != nil {
		return nil, err
	}
	s := &Segment{Ordinals: slices.Clone(p.Ordinals), offsets: slices.Clone(p.offsets), inverted: new(inversions)}
	s.inverted.Store(p.inverted.Load())
	for position, column := range table.Columns {
		var c chunk
		if k := slices.Index(how.Writes, position); k >= 0 {
			c = computed[k]
		} else if c = p.chunks[old.Position(column.Number)]; p.isTail() || isBorrower(c) {
			c = copyOf(c, column.Type, p.Len())
		}
		s.chunks, s.bytes = append(s.chunks, c), s.bytes+valueBytes(c, p.Len())
	}
	s.measure()
	return s, nil
}

// chunks returns a sealed chunk for each of Writes, in which the deleted rows of the part are NULL.
func (how Rewriting) chunks(ctx context.Context, p Part, old, table *catalog.Table) ([]chunk, error) {
	chunks, filled := make([]chunk, len(how.Writes)), make([]int, len(how.Writes))
	padTo := func(k, row int) {
		if n := row - filled[k]; n > 0 {
			chunks[k], filled[k] = chunks[k].extended(filled[k], table.Columns[how.Writes[k]].Type.Null(), make(types.Selection, n), p.Len()), row
		}
	}
	for k, position := range how.Writes {
		chunks[k] = newChunk(table.Columns[position].Type, p.Len())
	}
	err := Parts{p}.Scan(ctx, old, how.Reads, func(_ Part, lo int, rows types.Batch) error {
		for k := range chunks {
			values, err := how.Compute(k, &rows)
			if err != nil {
				return err
			}
			padTo(k, lo)
			extent := rows.Rows.Extent()
			chunks[k], filled[k] = chunks[k].extended(lo, nullBetween(values, rows.Rows), everyRow[:extent], p.Len()), lo+extent
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for k := range chunks {
		padTo(k, p.Len())
		chunks[k] = chunks[k].sealed(p.Len())
	}
	return chunks, nil
}

// nullBetween returns a column that has the selected values in their places, and NULL in the rows between.
func nullBetween(values *types.Column, rows types.Selection) *types.Column {
	if len(rows) == rows.Extent() {
		return values
	}
	spread := values.Type.NewColumn(rows.Extent())
	spread.Fill(rows.Extent(), values.Type.Null(), 0)
	spread.CopyRows(values, rows)
	return spread
}

// rewrittenEntries returns, with the ids of a Rewrite, the entries of the indexes that the new table has too.
func (t *Table) rewrittenEntries(ctx context.Context, table *catalog.Table) (carried indexSet, err error) {
	for _, def := range t.def.Indexes {
		if !def.HasEntries() || !slices.ContainsFunc(table.Indexes, func(now *catalog.Index) bool { return now.Storage == def.Storage }) {
			continue
		}
		committed, err := t.tx.committedEntries(ctx, t.base, t.def, def)
		if err != nil {
			return nil, err
		}
		runs := index.Runs{}.With(nil, firstPrivateID, committed.Owned()...)
		if t.own != nil {
			own, err := t.tx.privateEntries(ctx, t.own, def)
			if err != nil {
				return nil, err
			}
			runs = runs.With(nil, t.base.nextID, own.runs...)
		}
		carried = append(carried, entries{storage: def.Storage, runs: runs})
	}
	return carried, nil
}
