package storage

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

// afterPowerCut returns the rows that a start would find now.
func (f *fixture) afterPowerCut(folder *simulated.Disk, random *rand.Rand) model {
	survivor := *f
	return survivor.reopen(folder.AfterPowerCut(random))["db"]
}

func countLogSyncs(folder *simulated.Disk, answer error) *atomic.Int64 {
	syncs := new(atomic.Int64)
	folder.Intercept(func(op, name string) error {
		if op != "sync" || !strings.HasPrefix(name, "wal") {
			return nil
		}
		syncs.Add(1)
		return answer
	})
	return syncs
}

func TestAPowerCutLosesOnlyTheLastAsynchronousCommits(t *testing.T) {
	lost := 0
	for seed := range uint64(6) {
		folder, random, want := simulated.New(), rand.New(rand.NewPCG(5, seed)), model{}
		f := newDurableFixture(t, folder)
		possible := []model{{}} // since the last sync that is certain
		for range 20 {
			f.asynchronous = random.IntN(5) > 0
			n := []int64{1, 3, 20, tailRows + 1}[random.IntN(4)]
			require.NoError(t, f.put(want, float32(1+random.IntN(7)), random.Int64N(2*tailRows), n))
			checkpoints := random.IntN(10) == 0
			if checkpoints {
				require.NoError(t, f.store.Checkpoint())
			}
			if checkpoints || !f.asynchronous {
				possible = nil
			}
			possible = append(possible, maps.Clone(want))
			found := f.afterPowerCut(folder, random)
			require.True(t, slices.ContainsFunc(possible, func(m model) bool { return maps.Equal(m, found) }), "seed %d", seed)
			if !maps.Equal(want, found) {
				lost++
			}
		}
		require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]), "seed %d: a shutdown lost a commit", seed)
	}
	require.Positive(t, lost)
}

func TestAsynchronousCommitsShareALaterSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, want := simulated.New(), model{}
		f := newDurableFixture(t, folder)
		defer f.store.Close()
		syncs := countLogSyncs(folder, nil)
		f.asynchronous = true
		for round := range int64(3) {
			for key := range int64(10) {
				require.NoError(t, f.put(want, 1, 10*round+key, 1))
			}
			require.Equal(t, state{"db": want}, f.state(f.store))
			require.Equal(t, round, syncs.Load())
			time.Sleep(syncDelay + time.Millisecond)
			require.Equal(t, round+1, syncs.Load())
			require.Equal(t, want, f.afterPowerCut(folder, rand.New(rand.NewPCG(6, uint64(round)))))
			time.Sleep(syncDelay)
			syncs.Store(round + 1) // less the sync for a signal that came during the delay
		}
	})
}

func TestAFailedLaterSyncStopsAllCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, want := simulated.New(), model{}
		f := newDurableFixture(t, folder)
		countLogSyncs(folder, syscall.EIO)
		f.asynchronous = true
		require.NoError(t, f.put(want, 1, 1, 1))
		time.Sleep(2 * syncDelay)
		folder.Intercept(nil)
		require.Equal(t, pgerr.IOError, pgerr.From(f.put(model{}, 1, 2, 1)).Code)
		require.Equal(t, state{"db": want}, f.state(f.store))
		require.Error(t, f.store.Close())
	})
}

// slowDisk has the syncs of its files wait until it is opened.
type slowDisk struct {
	*simulated.Disk
	gate atomic.Pointer[chan struct{}]
}

type slowFile struct {
	disk.File
	of *slowDisk
}

func (d *slowDisk) Open(name string) (disk.File, error) {
	file, err := d.Disk.Open(name)
	return slowFile{file, d}, err
}

func (f slowFile) Sync() error {
	if gate := f.of.gate.Load(); gate != nil {
		<-*gate
	}
	return f.File.Sync()
}

func TestAnAsynchronousCommitShowsNoSynchronousOneEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, gate := &slowDisk{Disk: simulated.New()}, make(chan struct{})
		f := newDurableFixture(t, folder)
		defer f.store.Close()
		folder.gate.Store(&gate)
		for key, asynchronous := range []bool{false, true} {
			writer := *f
			writer.asynchronous = asynchronous
			go func() { require.NoError(t, writer.put(model{}, 1, int64(key), 1)) }()
			synctest.Wait()
		}
		require.NotContains(t, f.state(f.store)["db"], int64(0))
		close(gate)
		synctest.Wait()
		require.Equal(t, model{0: 1, 1: 1}, f.state(f.store)["db"])
	})
}

func TestWhichCommitsWaitForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := simulated.New()
		f := newDurableFixture(t, folder)
		defer f.store.Close()
		syncs := countLogSyncs(folder, nil)
		waits := func(asynchronous bool, work func(*Tx)) bool {
			tx, before := f.db.Begin(), syncs.Load()
			tx.Asynchronous = asynchronous
			work(tx)
			require.NoError(t, tx.Commit())
			return syncs.Load() > before
		}
		sequence := &catalog.Sequence{Storage: f.store.newOID(), Increment: 1, Max: math.MaxInt64}
		next := func(tx *Tx) { require.NoError(t, tx.NextValues(sequence, make([]int64, 1))) }
		require.False(t, waits(true, next))
		require.True(t, waits(false, next), "the record that covers this value is not durable")
		require.False(t, waits(false, next))

		f.table = new(*f.table)
		f.table.Unlogged = true
		require.True(t, waits(false, func(tx *Tx) { tx.Change(catalog.Change{Object: f.table}) }))
		require.False(t, waits(false, func(tx *Tx) { require.NoError(t, f.insert(tx, 1, 1)) }))
	})
}
