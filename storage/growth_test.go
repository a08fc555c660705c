package storage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func TestWideRowsAreCompactedBeforeTheyFillATail(t *testing.T) {
	f := newFixture(t)
	wide := *f.table
	wide.Columns = []catalog.Column{f.table.Columns[0], {Field: types.Field{Type: types.Text.Type}, Number: 3}}
	tx := f.db.Begin()
	tx.Change(catalog.Change{Object: &wide})
	require.NoError(t, tx.Commit())
	const perTail = 8
	row := []*types.Column{types.Int8.Column(1), types.Text.Column(strings.Repeat("x", tailBytes/perTail))}
	for range 10 * perTail {
		tx := f.db.Begin()
		for _, p := range tx.Snapshot().Table(wide.OID).Parts() {
			tx.Delete(&wide, Locked{ids: []RowID{p.id(p.Len() - 1)}})
		}
		require.NoError(t, tx.Insert(t.Context(), &wide, row, types.FirstRows(1)))
		require.NoError(t, tx.Commit())
		f.store.background.Wait()
	}
	kept := f.db.Begin().Snapshot().Table(wide.OID)
	require.Equal(t, 1, kept.Parts().Live())
	require.LessOrEqual(t, kept.Len(), perTail+1)
}

func TestMergesKeepToTheSizeOfASegment(t *testing.T) {
	table := newFixture(t).table
	part := func(bytes int) Part { return Part{Segment: &Segment{Ordinals: make([]int64, 10), bytes: bytes}} }
	require.Len(t, Parts{part(segmentBytes / 2), part(segmentBytes / 2)}.rewrites(table, false), 1)
	require.Empty(t, Parts{part(segmentBytes / 2), part(segmentBytes)}.rewrites(table, false))
}

func TestARollbackForgetsTheSequencesThatItUndoes(t *testing.T) {
	f := newFixture(t)
	draw := func() *Tx {
		tx := f.db.Begin()
		oid := tx.NewOID()
		sequence := &catalog.Sequence{Ident: catalog.Ident{OID: oid}, Storage: oid, Increment: 1, Max: 100}
		tx.Change(catalog.Change{Object: sequence})
		require.NoError(t, tx.NextValues(sequence, make([]int64, 1)))
		return tx
	}
	draw().Rollback()
	require.Empty(t, f.db.sequences.states(true))
	require.NoError(t, draw().Commit())
	require.Len(t, f.db.sequences.states(true), 1)
}
