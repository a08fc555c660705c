package storage

import (
	"context"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/terms"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// An index that is only recorded has no entries, but refuses the rows that a real one would: those on
// which its expressions fail, and sparse vectors that are too full for hnsw.

func limitsNonZeros(table *catalog.Table, def *catalog.Index) bool {
	return def.Method == "hnsw" && table.KeyExprs(def)[0].Type.Underlying().Is(types.Sparsevec)
}

// CheckRecordedIndex is BuildIndex for an index without entries. It builds the postings of an inverted one.
func (tx *Tx) CheckRecordedIndex(ctx context.Context, table *catalog.Table, def *catalog.Index) error {
	t, derived := tx.Newest().table(table), false
	for key, e := range table.KeyExprs(def) {
		if def.IsInverted() && terms.HasTerms(e.Type) {
			if err := t.invert(ctx, def, key); err != nil {
				return err
			}
			derived = true
		}
	}
	if derived || def.IsPlain() && !limitsNonZeros(table, def) {
		return nil
	}
	return t.Parts().Scan(ctx, table, table.IndexedColumns(def), func(_ Part, _ int, rows types.Batch) error {
		return tx.admit(table, def, rows)
	})
}

// admit fails if a recorded index refuses any of the rows.
func (tx *Tx) admit(table *catalog.Table, def *catalog.Index, rows types.Batch) error {
	const mostNonZeros = 1000
	keys, err := tx.keysOf(table, def, rows)
	if err != nil || !limitsNonZeros(table, def) {
		return err
	}
	for _, row := range keys.Rows {
		if key := keys.Columns[0]; !key.IsNull(int(row)) && len(types.Values[types.Sparse](key)[row].Values) > mostNonZeros {
			return pgerr.New(pgerr.ProgramLimitExceeded, "sparsevec cannot have more than %d non-zero elements for hnsw index", mostNonZeros)
		}
	}
	return nil
}
