package storage

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/storage/disk/simulated"
	"github.com/pgflat/pgflat/storage/index"
)

// wideDim makes a batch of rows just large enough for a file, and gives it a sketch.
const wideDim = 32

func open(folder disk.FS) (*Store, error) { return Open(folder, nil, slog.New(slog.DiscardHandler)) }

func newDurableFixture(t *testing.T, folder disk.FS) *fixture {
	store, err := open(folder)
	require.NoError(t, err)
	f := newFixtureIn(t, store)
	f.extraDim, store.durable.unfiledRows = wideDim, tailRows/2
	return f
}

// settle waits for compaction to end.
func (f *fixture) settle() {
	for c, running := &f.db.compactor, true; running; runtime.Gosched() {
		c.mu.Lock()
		running = c.running
		c.mu.Unlock()
	}
}

func keyRange(from, n int64) (keys []int64) {
	for key := range n {
		keys = append(keys, from+key)
	}
	return keys
}

// put deletes n keys and, unless value is negative, inserts them anew, all in one transaction.
func (f *fixture) put(want model, value float32, from, n int64) error {
	tx := f.db.Begin()
	tx.Asynchronous = f.asynchronous
	defer tx.Rollback()
	for keys := range slices.Chunk(keyRange(from, n), types.BatchSize) {
		for _, key := range keys {
			if delete(want, key); value >= 0 {
				want[key] = value
			}
		}
		locked, _, err := f.lock(tx.Snapshot(), keys...)
		require.NoError(f, err)
		if tx.Delete(f.table, locked); value < 0 {
			continue
		}
		if err := f.insert(tx, value, keys...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// move gives other keys to those of n that are there, and leaves their vectors alone.
func (f *fixture) move(want model, from, n int64) error {
	tx := f.db.Begin()
	defer tx.Rollback()
	if err := f.rekey(tx, want, keyRange(from, n), 1<<20); err != nil {
		return err
	}
	return tx.Commit()
}

// state is the rows of each database.
type state map[string]model

func (f *fixture) state(store *Store) state {
	found := state{}
	for _, info := range store.Databases() {
		db, err := store.Connect(info.Name)
		require.NoError(f, err)
		tx := db.Begin()
		found[info.Name] = f.read(tx.Snapshot())
		require.Equal(f, slices.Sorted(maps.Keys(found[info.Name])), f.indexedKeys(tx.Snapshot()))
		tx.Rollback()
		db.Disconnect()
	}
	return found
}

// indexedKeys returns the keys of the rows that the index finds, in its order.
func (f *fixture) indexedKeys(snapshot *Snapshot) (keys []int64) {
	table := snapshot.Table(f.table.OID)
	runs, err := table.Entries(f.Context(), f.table.Indexes[0])
	require.NoError(f, err)
	var spans index.Spans
	var places []Place
	for spans.Add(runs, index.Bound{}, index.Bound{After: true}); spans.Len() > 0; {
		places = table.Locate(places, spans.TakeEnd(false))
	}
	out := types.Int8.NewColumn(0)
	table.Gather(0, out, places)
	return append(keys, types.Values[int64](out)...)
}

func (s state) clone() state {
	copied := state{}
	for name, rows := range s {
		copied[name] = maps.Clone(rows)
	}
	return copied
}

func (s state) equal(other state) bool { return maps.EqualFunc(s, other, maps.Equal) }

// workload is steps that between them use every file operation. Each changes want as it should the store.
func (f *fixture) workload() []func(want state) error {
	put := func(value float32, from, n int64) func(state) error {
		return func(want state) error { return f.put(want["db"], value, from, n) }
	}
	move := func(from, n int64) func(state) error {
		return func(want state) error { return f.move(want["db"], from, n) }
	}
	checkpoint := func(state) error { return f.store.Checkpoint() }
	fileIndexes := func(state) error { return f.store.fileIndexes() }
	clone := func(name string) func(state) error {
		return func(want state) error {
			want[name] = maps.Clone(want["db"])
			return f.store.CreateDatabase(name, "db", acl.NewDatabase(acl.Bootstrap))
		}
	}
	drop := func(want state) error {
		if want["a"] == nil {
			return nil
		}
		delete(want, "a")
		return f.store.DropDatabase("a")
	}
	return []func(state) error{
		put(1, 0, 3), put(2, 2, tailRows), clone("a"), put(0, 5, 2), fileIndexes, checkpoint, put(3, 600, tailRows),
		drop, fileIndexes, put(-1, 700, 900), move(1, 40), clone("b"), checkpoint, move(500, 3), put(4, 1, 1),
	}
}

// mishaps say what the disk answers to the nth operation since it began to misbehave.
var mishaps = map[string]func(n int64, op string) error{
	"power cut": func(int64, string) error { return syscall.EIO },
	"one error": func(n int64, _ string) error { return map[int64]error{0: syscall.EIO}[n] },
	"full disk": func(n int64, op string) error {
		if n < 12 && (op == "write" || op == "open") {
			return syscall.ENOSPC
		}
		return nil
	},
}

// misbehave starts a mishap at the given operation, and returns the number of those since.
func misbehave(folder *simulated.Disk, at int64, mishap func(int64, string) error) (since *atomic.Int64, syncFailed *atomic.Bool) {
	since, syncFailed = new(atomic.Int64), new(atomic.Bool)
	since.Store(-at)
	folder.Intercept(func(op, name string) (err error) {
		if n := since.Add(1) - 1; n >= 0 {
			err = mishap(n, op)
		}
		if err != nil && op == "sync" && (name == "." || name[0] == 'w' && len(name) == len("wal-")+12) {
			syncFailed.Store(true)
		}
		return err
	})
	return since, syncFailed
}

func TestAMishapAtAnyFileOperationLosesNothing(t *testing.T) {
	for name, mishap := range mishaps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			at := int64(0)
			for survive(t, at, mishap, name == "full disk") {
				at++
			}
			require.Greater(t, at, int64(50))
		})
	}
}

// survive runs the workload with a mishap, cuts the power and recovers. It reports whether the
// workload got as far as the mishap.
func survive(t *testing.T, at int64, mishap func(int64, string) error, onlyFull bool) bool {
	folder, random := simulated.New(), rand.New(rand.NewPCG(uint64(at), 0))
	f := newDurableFixture(t, folder)
	since, syncFailed := misbehave(folder, at, mishap)
	possible := []state{{"db": {}}} // the last acknowledged, and what has failed since
	for _, step := range f.workload() {
		want, stopped := possible[0].clone(), syncFailed.Load()
		err := step(want)
		f.settle()
		switch {
		case err == nil && want.equal(possible[0]):
		case err == nil:
			require.False(t, stopped, "operation %d: acknowledged after a failed sync", at)
			possible = []state{want}
		case onlyFull && !syncFailed.Load() && pgerr.From(err).Code == pgerr.DiskFull:
		default:
			require.Contains(t, []pgerr.Code{pgerr.IOError, pgerr.DiskFull}, pgerr.From(err).Code, err)
			possible = append(possible, want)
		}
	}
	require.True(t, f.state(f.store).equal(possible[0]), "operation %d: a failed step is visible", at)
	left, reached := folder.AfterPowerCut(random), since.Load() > 0
	_ = f.store.Close()

	// The first recovery is cut short too.
	misbehave(left, random.Int64N(14), mishaps["power cut"])
	if interrupted, err := open(left); err == nil {
		defer interrupted.Close()
	}
	recovered := f.reopen(left.AfterPowerCut(random))
	require.True(t, slices.ContainsFunc(possible, recovered.equal), "operation %d: recovered a state that never was", at)
	return reached
}

// reopen returns the state in a folder, after checking that it can be written to.
func (f *fixture) reopen(folder *simulated.Disk) state {
	var err error
	f.store, err = open(folder)
	require.NoError(f, err)
	found := f.state(f.store)
	f.db = f.connect("db")
	require.NoError(f, f.put(model{}, 1, 1, 2))
	require.NoError(f, f.store.Close())
	_, mappings := folder.Usage()
	require.Zero(f, mappings)
	return found
}

func TestDamageNamesTheFileOrIsHarmless(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(1, 1)), state{"db": {}}
	f := newDurableFixture(t, folder)
	for _, step := range f.workload() {
		require.NoError(t, step(want))
		f.settle()
	}
	// Damage to the very last record cannot be told from a torn write, so end with one that changes no row.
	require.NoError(t, f.store.Register(f.store.Registry(), &acl.Server{Secret: "last"}))
	require.NoError(t, folder.Sync())
	folder = folder.AfterPowerCut(random)
	require.NoError(t, f.store.Close())
	names, err := folder.List()
	require.NoError(t, err)
	for _, name := range names {
		caught := 0
		for range 20 {
			damaged := folder.AfterPowerCut(random)
			flipBit(t, damaged, name, random)
			if err := f.readEverything(damaged, want); err != nil {
				require.ErrorContains(t, err, fmt.Sprintf("%q", name))
				caught++
			}
		}
		require.Greater(t, caught, 5, name)
		missing := folder.AfterPowerCut(random)
		require.NoError(t, missing.Remove(name))
		if err := f.readEverything(missing, want); err != nil {
			require.ErrorContains(t, err, fmt.Sprintf("%q", name))
		}
	}
}

func flipBit(t *testing.T, folder *simulated.Disk, name string, random *rand.Rand) {
	data, err := folder.Read(name)
	require.NoError(t, err)
	used := len(data)
	for data[used-1] == 0 {
		used--
	}
	data[random.IntN(used)] ^= 1 << random.IntN(8)
	require.NoError(t, disk.Replace(folder, name, data))
}

func (f *fixture) readEverything(folder disk.FS, want state) error {
	store, err := open(folder)
	if err != nil {
		return err
	}
	defer store.Close()
	return disk.Reading(func() error {
		require.True(f, want.equal(f.state(store)), "wrong rows")
		return nil
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	folder := simulated.New()
	require.NoError(t, newDurableFixture(t, folder).store.Close())
	data, err := folder.Read(checkpointName)
	require.NoError(t, err)
	data[disk.HeaderSize-4]++
	require.NoError(t, disk.Replace(folder, checkpointName, data))
	_, err = open(folder)
	require.ErrorContains(t, err, fmt.Sprintf(`file "checkpoint" has format version %d`, disk.Version+1))
}
