package storage

import (
	"context"
	"slices"

	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// BuildIndex builds the entries of a B-tree index of a table that others cannot write to, and fails
// with a DuplicateKey if they break it.
func (tx *Tx) BuildIndex(ctx context.Context, table *catalog.Table, def *catalog.Index) error {
	o := tx.overlay(table)
	own, err := tx.privateEntries(ctx, o, def)
	if err != nil {
		return err
	}
	if _, known := o.indexes.find(def); !known {
		o.indexes = append(slices.Clip(o.indexes), own)
	}
	t := tx.Newest().table(table)
	runs, err := t.Entries(ctx, def)
	if err != nil || !def.Unique {
		return err
	}
	if len(runs) > 1 {
		apart := runs
		if runs, err = detach.Run(ctx, func() (index.Runs, error) { return apart.Compacted(nil), nil }); err != nil {
			return err
		}
	}
	for _, run := range runs {
		if err := t.checkDistinct(def, run); err != nil {
			return err
		}
	}
	return nil
}

// checkDistinct fails if two visible rows have the same key in a run.
func (t *Table) checkDistinct(def *catalog.Index, run *index.Run) error {
	var holders []Place // of the key of entry i, so far
	for i := range run.Len() {
		if !run.Repeats(i) {
			if holders = holders[:0]; !run.Repeats(i + 1) {
				continue
			}
		}
		had := len(holders)
		if holders = t.Locate(holders, run.ID(i)); had != 1 || len(holders) != 2 {
			continue
		}
		keys, err := t.tx.keysAt(t.def, def, t.Parts(), holders[1:])
		if err != nil {
			return err
		}
		if !hasDistinctNull(def, keys, 0) {
			return &DuplicateKey{Table: t.def, Index: def, Keys: keys.Columns}
		}
	}
	return nil
}

// build returns the entries of an index for the live rows of parts.
func (tx *Tx) build(ctx context.Context, parts Parts, table *catalog.Table, def *catalog.Index) (index.Runs, error) {
	b := building{filling: new(index.Builder), spare: new(index.Builder)}
	if def.Where == nil {
		b.total = parts.Live()
	}
	err := parts.Scan(ctx, table, table.IndexedColumns(def), func(p Part, lo int, rows types.Batch) error {
		keys, err := tx.keysOf(table, def, rows)
		if err != nil {
			return err
		}
		b.filling.Add(def.Keys, keys, func(row int32) int64 { return p.id(lo + int(row)) })
		if b.filling.Expect(b.total); b.filling.Full() {
			return b.startSort(ctx)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.finish(ctx)
}

// building sorts the entries of one builder on another core while the next is filled.
type building struct {
	total          int // of the entries, or 0 if that is not known
	filling, spare *index.Builder
	sorting        *detach.Task[index.Runs] // yields all the earlier entries; nil if there are none
}

func (b *building) startSort(ctx context.Context) (err error) {
	var runs index.Runs
	if b.sorting != nil {
		if runs, err = b.sorting.Wait(ctx); err != nil {
			return err
		}
	}
	full := b.filling
	b.filling, b.spare = b.spare, full
	b.sorting = detach.Start(func() (index.Runs, error) { return full.AddTo(runs, b.total), nil })
	return nil
}

func (b *building) finish(ctx context.Context) (index.Runs, error) {
	if b.sorting == nil {
		return b.filling.AddTo(nil, 0), nil
	}
	if err := b.startSort(ctx); err != nil {
		return nil, err
	}
	return b.sorting.Wait(ctx)
}
