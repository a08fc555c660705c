package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/disk/simulated"
)

func TestACommitLeavesLongRunsToCompaction(t *testing.T) {
	f, want := newFixture(t), model{}
	defer f.store.Close()
	entriesNow := func() entries { return f.contents().builtIndexes()[0] }
	f.db.compactor.rewriting.Lock() // which holds up the background
	require.NoError(t, f.put(want, 1, 0, 2*longRun))
	first := entriesNow().runs[:1]
	require.NoError(t, f.put(want, 2, longRun/2, 2*longRun))
	committed := entriesNow().runs
	f.db.compactor.rewriting.Unlock()
	require.True(t, committed.StartsWith(first))
	f.settle()
	require.Len(t, entriesNow().runs, 1)
	require.Equal(t, len(want), entriesNow().runs.Len())
	require.Equal(t, slices.Sorted(maps.Keys(want)), f.indexedKeys(f.db.Begin().Snapshot()))
}

func TestUpkeepKeepsTheEntriesOfCommitsBesideIt(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(4, 4)), model{}
	f := newDurableFixture(t, folder)
	f.extraDim = 0
	for round := range 12 {
		require.NoError(t, f.put(want, float32(random.IntN(4)-1), random.Int64N(3*longRun), longRun+random.Int64N(longRun)))
		for range 50 {
			require.NoError(t, f.put(want, float32(random.IntN(4)-1), random.Int64N(5*longRun), 1+random.Int64N(9)))
		}
		if round%3 == 0 {
			require.NoError(t, f.store.fileIndexes())
		}
		tx := f.db.Begin()
		require.True(t, slices.Equal(slices.Sorted(maps.Keys(want)), f.indexedKeys(tx.Snapshot())), "round %d", round)
		tx.Rollback()
	}
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}
