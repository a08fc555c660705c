package storage

import (
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/terms"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// An inverted index costs a write nothing. Each segment gets its part of it when a query first wants
// that, and keeps it for as long as it lasts.

const _ uint = 1<<index.RowBits - segmentRows // a posting has room for any row

// inversion is one key of one index, for the first rows of a segment.
type inversion struct {
	storage  types.OID // of the index
	key      int
	rows     int
	postings index.Postings
	// skipped is the rows that were deleted for whoever built it, but may not be for others.
	skipped []int32
}

// inversions belongs to all segments of which one has the first rows of another.
type inversions struct{ atomic.Pointer[[]*inversion] }

func (all *inversions) list() []*inversion {
	if list := all.Load(); list != nil {
		return *list
	}
	return nil
}

func (v *inversion) isOf(def *catalog.Index) bool { return v.storage == def.Storage }

// Meeting appends the ids of the live rows in which a key of an inverted index may meet a need. It
// gives up, and reports false, once those are more than most.
func (t *Table) Meeting(ctx context.Context, ids []RowID, def *catalog.Index, key int, need terms.Need, most int) (_ []RowID, ok bool, err error) {
	if t.tx.buildsIndex { // an index's expression reads the table
		return ids, false, nil
	}
	var bitmap []uint64
	for _, p := range t.Parts() {
		v, err := t.inversion(ctx, p, def, key)
		if err != nil {
			return ids, false, err
		}
		bitmap = append(bitmap[:0], make([]uint64, (p.Len()+63)/64)...)
		v.mark(need, bitmap, p.Len())
		for i, word := range bitmap {
			for ; word != 0; word &= word - 1 {
				if row := 64*i + bits.TrailingZeros64(word); row < p.Len() && !p.IsDeleted(row) {
					ids = append(ids, p.id(row))
				}
			}
		}
		if err := context.Cause(ctx); err != nil || len(ids) > most {
			return ids, false, err
		}
	}
	return ids, true, nil
}

// mark sets the bits of those among the first rows that meet a need, or of which v knows nothing.
func (v *inversion) mark(need terms.Need, bitmap []uint64, rows int) {
	v.postings.Mark(need, bitmap)
	for _, row := range v.skipped {
		if int(row) < rows {
			bitmap[row/64] |= 1 << (row % 64)
		}
	}
	for row := v.rows; row < rows; row++ {
		bitmap[row/64] |= 1 << (row % 64)
	}
}

// inversion returns one that covers a part, but for a few rows at the end of a tail.
func (t *Table) inversion(ctx context.Context, p Part, def *catalog.Index, key int) (*inversion, error) {
	isWanted := func(v *inversion) bool { return v.isOf(def) && v.key == key }
	v, list := &inversion{storage: def.Storage, key: key}, p.inverted.list()
	if i := slices.IndexFunc(list, isWanted); i >= 0 {
		v = list[i]
	}
	if missing := p.Len() - v.rows; missing <= 0 || p.isTail() && missing <= v.rows/64 {
		return v, nil
	}
	t.tx.buildsIndex = true
	defer func() { t.tx.buildsIndex = false }()
	v, err := t.extendedInversion(ctx, *v, p, def)
	if err == nil { // of two who build at once, one may have to do so again
		list = slices.DeleteFunc(slices.Clone(p.inverted.list()), func(other *inversion) bool {
			return isWanted(other) || !slices.ContainsFunc(t.def.Indexes, other.isOf)
		})
		p.inverted.Store(new(append(list, v)))
	}
	return v, err
}

func (t *Table) extendedInversion(ctx context.Context, v inversion, p Part, def *catalog.Index) (*inversion, error) {
	var added []index.Posting
	var found []terms.Term
	err := Parts{p}.Scan(ctx, t.def, t.def.IndexedColumns(def), func(_ Part, lo int, rows types.Batch) error {
		known, _ := slices.BinarySearch(rows.Rows, int32(v.rows-lo))
		if rows.Rows = rows.Rows[known:]; len(rows.Rows) == 0 {
			return nil
		}
		keys, err := t.tx.keysOf(t.def, def, rows)
		if err != nil {
			return err
		}
		for row := range keys.Rows.All() {
			if values := keys.Columns[v.key]; !values.IsNull(row) {
				found = terms.Append(found[:0], values, row)
				for _, term := range found {
					added = append(added, index.NewPosting(term, lo+row))
				}
			}
		}
		return context.Cause(ctx)
	})
	for v.skipped = slices.Clip(v.skipped); v.rows < p.Len(); v.rows++ {
		if p.IsDeleted(v.rows) {
			v.skipped = append(v.skipped, int32(v.rows))
		}
	}
	v.postings = v.postings.With(added)
	return &v, err
}
