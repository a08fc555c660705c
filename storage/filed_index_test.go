package storage

import (
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

func (f *fixture) contents() *contents { return f.db.root.Load().stored(f.table.Storage) }

func TestFiledEntriesServeThroughWritesAndCrashes(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(2, 2)), model{}
	f, borrowed := newDurableFixture(t, folder), 0
	for round := range 60 {
		tx := f.db.Begin()
		f.change(random, tx, want)
		require.NoError(t, tx.Commit())
		switch random.IntN(5) {
		case 0, 1:
			require.NoError(t, f.store.fileIndexes())
		case 2:
			require.NoError(t, f.store.Checkpoint())
		case 3:
			folder = folder.AfterPowerCut(random)
			require.NoError(t, f.store.Close())
			store, err := open(folder)
			require.NoError(t, err)
			f.store, store.durable.unfiledRows = store, f.store.durable.unfiledRows
			f.db = f.connect("db")
			require.True(t, maps.Equal(want, f.state(store)["db"]), "round %d", round)
			e, _ := f.contents().builtIndexes().find(f.table.Indexes[0])
			borrowed += e.runs.Borrowed()
		}
	}
	require.Positive(t, borrowed)
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}

func TestClonesShareTheFilesOfAnIndexUntilItIsDropped(t *testing.T) {
	folder := simulated.New()
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	mappingsAfterFiling := func() int {
		require.NoError(t, f.store.fileIndexes())
		require.NoError(t, f.store.Checkpoint())
		_, mappings := folder.Usage()
		return mappings
	}
	require.NoError(t, f.put(model{}, 1, 0, tailRows))
	require.NoError(t, f.store.CreateDatabase("clone", "db", acl.NewDatabase(acl.Bootstrap)))
	require.Equal(t, 2, mappingsAfterFiling())
	require.Equal(t, f.contents().nextID, f.contents().filedIndex(f.table.Indexes[0]).Below)

	tx, bare := f.db.Begin(), *f.table
	bare.Indexes = nil
	tx.Change(catalog.Change{Object: &bare})
	require.NoError(t, tx.Commit())
	require.Equal(t, 2, mappingsAfterFiling())
	require.NoError(t, f.store.DropDatabase("clone"))
	require.Equal(t, 1, mappingsAfterFiling())
}

func TestAnIndexLetsGoOfTheFilesOfDeletedRows(t *testing.T) {
	f := newDurableFixture(t, simulated.New())
	defer f.store.Close()
	filedAfter := func(value float32, from, n int64) (entries int) {
		require.NoError(t, f.put(model{}, value, from, n))
		require.NoError(t, f.store.fileIndexes())
		for _, run := range f.contents().filedIndex(f.table.Indexes[0]).Runs {
			entries += run.open().Len()
		}
		return entries
	}
	require.Equal(t, 4*tailRows, filedAfter(1, 0, 4*tailRows))
	require.Equal(t, tailRows, filedAfter(-1, tailRows, 3*tailRows))
	require.Zero(t, filedAfter(-1, 2, tailRows))
	require.Equal(t, []int64{0, 1}, f.indexedKeys(f.db.Begin().Snapshot()))
}

func TestFilingGoesOnBesideCommitsAndReaders(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(3, 3)), model{}
	f := newDurableFixture(t, folder)
	var done atomic.Bool
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for !done.Load() && assert.NoError(t, errors.Join(f.store.fileIndexes(), f.store.Checkpoint())) {
			runtime.Gosched()
		}
	})
	stop := func() { done.Store(true); keeper.Wait() }
	defer stop()
	for range 40 {
		reader, tx, keys := f.db.Begin(), f.db.Begin(), slices.Sorted(maps.Keys(want))
		before := reader.Snapshot()
		f.change(random, tx, want)
		require.NoError(t, tx.Commit())
		require.True(t, slices.Equal(keys, f.indexedKeys(before)))
		reader.Rollback()
	}
	stop()
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}
