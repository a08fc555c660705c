package storage

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

// rewrite gives the table a new Storage, in which one column has been computed as a copy of itself.
func (f *fixture) rewrite(tx *Tx, position int) {
	next := *f.table
	next.Storage = tx.NewOID()
	same := func(_ int, rows *types.Batch) (*types.Column, error) { return rows.Columns[position], nil }
	require.NoError(f, tx.Rewrite(f.Context(), f.table, &next, Rewriting{Reads: []int{position}, Writes: []int{position}, Compute: same}))
	f.table = &next
	tx.Change(catalog.Change{Object: f.table})
}

func TestARewriteKeepsTheFilesThatItShares(t *testing.T) {
	folder, want := simulated.New(), model{}
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	require.NoError(t, f.put(want, 1, 0, segmentRows))
	require.NoError(t, f.put(want, -1, 0, segmentRows/3))
	require.NoError(t, f.store.fileIndexes())
	loaded, _ := folder.Usage()
	tx := f.db.Begin()
	f.rewrite(tx, 0)
	require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID)) // after which no root has the old file
	require.NoError(t, f.store.Checkpoint())
	require.NoError(t, tx.Commit())
	require.True(t, maps.Equal(want, new(*f).reopen(folder.AfterPowerCut(rand.New(rand.NewPCG(1, 1))))["db"]))
	require.NoError(t, f.store.Checkpoint())
	require.True(t, maps.Equal(want, f.state(f.store)["db"]))
	bytes, _ := folder.Usage()
	require.Less(t, bytes, loaded*5/4)
}

func TestRewritesAmongOtherChangesMatchAModel(t *testing.T) {
	folder, random, committed := simulated.New(), rand.New(rand.NewPCG(1, 1)), model{}
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	for round := range 40 {
		tx, want, stored := f.db.Begin(), maps.Clone(committed), f.table
		for range 6 {
			savepoint, before, table := tx.Savepoint(), maps.Clone(want), f.table
			if random.IntN(4) == 0 {
				f.rewrite(tx, random.IntN(2))
			}
			if f.change(random, tx, want); random.IntN(5) == 0 {
				tx.RollbackTo(savepoint)
				want, f.table = before, table
			}
		}
		require.NoError(t, []func() error{f.store.Checkpoint, f.store.fileIndexes}[round%2]())
		if random.IntN(8) == 0 {
			tx.Rollback()
			want, f.table = committed, stored
		} else {
			require.NoError(t, tx.Commit())
		}
		committed = want
		require.True(t, maps.Equal(want, f.state(f.store)["db"]), "round %d", round)
		c := f.db.root.Load().stored(f.table.Storage)
		var counted contents
		counted.setParts(c.parts.all())
		require.Equal(t, [...]int{counted.length, counted.live}, [...]int{c.length, c.live}, "round %d", round)
		require.True(t, maps.Equal(want, new(*f).reopen(folder.AfterPowerCut(random))["db"]), "round %d", round)
	}
}
