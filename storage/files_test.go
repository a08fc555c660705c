package storage

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

func TestEndlessUpdatesTakeBoundedSpace(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(1, 1)), model{}
	f := newDurableFixture(t, folder)
	f.store.durable.limit.Store(1 << 20)
	require.NoError(t, f.put(want, 1, 0, 3*tailRows))
	loaded, _ := folder.Usage()
	old, before := f.db.Begin(), maps.Clone(want)
	snapshot := old.Snapshot()
	for range 100 {
		require.NoError(t, f.put(want, float32(1+random.IntN(7)), random.Int64N(2*tailRows), 1+random.Int64N(tailRows)))
	}
	f.settle()
	require.NoError(t, f.store.Checkpoint())
	require.True(t, maps.Equal(before, f.read(snapshot)), "the files of a running transaction have gone")
	old.Rollback()
	bytes, mappings := folder.Usage()
	require.Less(t, bytes, 3*loaded)
	require.Less(t, mappings, 8)
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}

func (f *fixture) reopenAfterClose(folder *simulated.Disk) state {
	require.NoError(f, f.store.Close())
	return f.reopen(folder)
}

func TestALoadIsWrittenOnceAndClonesShareIt(t *testing.T) {
	folder, want := simulated.New(), model{}
	f := newDurableFixture(t, folder)
	const rows = 2 * segmentRows
	require.NoError(t, f.put(want, 1, 0, rows))
	for _, name := range []string{"a", "b", "c"} {
		require.NoError(t, f.store.CreateDatabase(name, "db", acl.NewDatabase(acl.Bootstrap)))
	}
	bytes, mappings := folder.Usage()
	require.Equal(t, 2, mappings)
	require.Less(t, bytes, 2*rows*4*wideDim)
	require.NoError(t, f.put(model{}, -1, 0, rows))
	require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
	require.True(t, state{"db": {}, "a": want, "b": want, "c": want}.equal(f.reopenAfterClose(folder)))
}

func TestSmallSegmentsWaitForMoreBeforeTheyAreMergedAndFiled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, want := simulated.New(), model{}
		f := newDurableFixture(t, folder)
		f.store.loanTerm = loanTerm
		for i := range int64(4 * tailRows / 64) {
			require.NoError(t, f.put(want, 1, 64*i, 64))
			time.Sleep(time.Millisecond)
		}
		require.Len(t, f.db.parts(f.table.OID), 4)
		require.Empty(t, f.store.durable.files.all())
		require.True(t, state{"db": want}.equal(new(*f).reopen(folder.AfterPowerCut(rand.New(rand.NewPCG(1, 1))))))
		time.Sleep(loanTerm)
		parts := f.db.parts(f.table.OID)
		require.Len(t, parts, 2)
		require.Len(t, f.store.durable.files.all(), 2)
		require.False(t, slices.ContainsFunc(parts, Part.needsFile))
		require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
	})
}

func TestRowsAreFoundAmongUnevenGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		s := &Segment{first: 7}
		for offset, rows := int64(0), 1+random.IntN(1000); len(s.offsets) < rows; offset += 1 + int64(1/(random.Float64()+1e-3)) {
			s.offsets = append(s.offsets, offset)
		}
		for _, offset := range append(keyRange(0, s.offsets[len(s.offsets)-1]+2), firstPrivateID) {
			wantRow, wantOK := slices.BinarySearch(s.offsets, offset)
			if row, ok := s.find(s.first + offset); row != wantRow || ok != wantOK {
				t.Fatalf("offset %d of %v is at %d, %t", offset, s.offsets, row, ok)
			}
		}
	}
}

func TestConcurrentCommitsAreDurableBesideCheckpoints(t *testing.T) {
	folder, random := simulated.New(), rand.New(rand.NewPCG(1, 1))
	f := newDurableFixture(t, folder)
	f.store.durable.limit.Store(256 << 10)
	const writers, span = 4, 300
	var acknowledged [writers]atomic.Int64
	var group sync.WaitGroup
	for w := range int64(writers) {
		group.Go(func() {
			for round := range int64(7 * 8) {
				if f.put(model{}, float32(1+round/8), w*span, span) == nil {
					acknowledged[w].Store(1 + round/8)
				}
			}
		})
	}
	for acknowledged[0].Load() < 7 {
		var least [writers]int64
		for w := range least {
			least[w] = acknowledged[w].Load()
		}
		require.NoError(t, f.store.fileIndexes())
		reader := *f
		found := reader.reopen(folder.AfterPowerCut(random))["db"]
		for key := range int64(writers * span) {
			first := found[key/span*span]
			require.True(t, found[key] == first && int64(first) >= least[key/span], "key %d", key)
		}
	}
	group.Wait()
	require.Len(t, f.reopenAfterClose(folder)["db"], writers*span)
}

func TestAFileThatShrinksUnderItsMappingIsAnError(t *testing.T) {
	folder, err := disk.OpenFolder(t.TempDir())
	require.NoError(t, err)
	defer folder.Close()
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	require.NoError(t, f.put(model{}, 1, 0, tailRows))
	path := folder.Path(segmentFiles.Name(1))
	require.NoError(t, os.Truncate(path, 0))
	require.ErrorContains(t, disk.Reading(func() error { f.state(f.store); return nil }), path)
}

func TestNamesAndSettingsOfDatabasesAreDurable(t *testing.T) {
	folder, random := simulated.New(), rand.New(rand.NewPCG(1, 1))
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	require.NoError(t, f.store.CreateDatabase("old", "db", acl.NewDatabase(acl.Bootstrap)))
	tx, settings := f.db.Begin(), &acl.Settings{Database: f.store.DatabaseOID("old"), Values: []string{"a=b"}}
	tx.Register(tx.Registry(), acl.Change{Record: settings})
	require.NoError(t, tx.Commit())
	require.NoError(t, f.store.RenameDatabase("old", "new"))
	require.NoError(t, f.store.CreateDatabase("old", "new", acl.NewDatabase(acl.Bootstrap)))
	for range 2 { // from the log, then from a checkpoint
		store, err := open(folder.AfterPowerCut(random))
		require.NoError(t, err)
		require.Equal(t, f.store.Databases(), store.Databases())
		require.Equal(t, []string{"a=b"}, store.Registry().Settings(0, store.DatabaseOID("new")))
		require.NoError(t, store.Close())
		require.NoError(t, f.store.Checkpoint())
	}
}
