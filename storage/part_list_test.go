package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSmallCommitsShareTheOlderPartsOfALargeTable(t *testing.T) {
	f, random, want := newFixture(t), rand.New(rand.NewPCG(5, 5)), model{}
	defer f.store.Close()
	f.db.compactor.rewriting.Lock() // so that the parts stay many
	defer f.db.compactor.rewriting.Unlock()
	const parts = fewParts + 2
	for i := range int64(parts) {
		require.NoError(t, f.put(want, 1, i*tailRows, tailRows))
	}
	copies, last := 0, &Part{}
	for round := range 10 * fewDeletes {
		before, earlier := f.db.Begin().Snapshot(), len(want)
		require.NoError(t, f.put(want, float32(random.IntN(4)-1), random.Int64N(parts*tailRows), 1))
		require.Equal(t, earlier, before.Table(f.table.OID).Parts().Live())
		if older := f.contents().parts.older; &older[0] != last {
			copies, last = copies+1, &older[0]
		}
		if round%fewDeletes == fewDeletes/2 {
			snapshot := f.db.Begin().Snapshot()
			require.True(t, slices.Equal(slices.Sorted(maps.Keys(want)), f.indexedKeys(snapshot)))
			require.True(t, maps.Equal(want, f.read(snapshot)))
		}
	}
	require.LessOrEqual(t, copies, 11)
}
