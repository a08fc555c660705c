package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

const bulkyDim = minKeptBytes / 4

// loadBulky commits a segment of rows, each with a vector of its own.
func (f *fixture) loadBulky(want model, from, n int64) {
	tx := f.db.Begin()
	for keys := range slices.Chunk(keyRange(from, n), types.BatchSize) {
		vectors := types.Vector.NewColumn(0)
		for _, key := range keys {
			want[key] = float32(1 + key)
			types.Append(vectors, slices.Repeat([]float32{want[key]}, bulkyDim))
		}
		require.NoError(f, tx.Insert(f.Context(), f.table, []*types.Column{types.Int8.Column(keys...), vectors}, types.FirstRows(len(keys))))
	}
	require.NoError(f, tx.Commit())
}

// rekey adds a distance to the keys that are chosen, a batch at a time and in the order of a scan.
func (f *fixture) rekey(tx *Tx, want model, distance int64, chosen func() bool, afterBatch func()) {
	var all []int64
	snapshot := tx.Snapshot()
	require.NoError(f, snapshot.Table(f.table.OID).Parts().Scan(f.Context(), f.table, []int{0}, func(_ Part, _ int, batch types.Batch) error {
		for _, i := range batch.Rows {
			if chosen() {
				all = append(all, types.Values[int64](batch.Columns[0])[i])
			}
		}
		return nil
	}))
	for keys := range slices.Chunk(all, 300) {
		locked, found, err := f.lock(snapshot, keys...)
		require.NoError(f, err)
		moved := types.Int8.NewColumn(0)
		for _, key := range found {
			types.Append(moved, key+distance)
			want[key+distance] = want[key]
			delete(want, key)
		}
		require.NoError(f, tx.Update(f.Context(), f.table, locked, []*types.Column{moved, tx.Read(f.table, locked, 1)}, Untouched{Columns: []int{1}}))
		require.Equal(f, types.Values[int64](moved), types.Values[int64](tx.Read(f.table, tx.LastAdded(f.table, len(found)), 0)))
		afterBatch()
	}
}

func TestUpdatingMostRowsWritesNoVector(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(3, 3)), model{}
	f := newDurableFixture(t, folder)
	f.loadBulky(want, 0, 5*tailRows)
	f.loadBulky(want, 5*tailRows, 2*tailRows)
	loaded, _ := folder.Usage()
	update := func(percent int) {
		tx := f.db.Begin()
		f.rekey(tx, want, 1<<20, func() bool { return random.IntN(100) < percent }, func() {})
		require.NoError(t, tx.Commit())
	}
	for range 2 {
		update(100)
		f.settle()
	}
	f.db.compactor.rewriting.Lock() // it would merge the rows that are left out with their neighbours
	update(90)
	bytes, _ := folder.Usage()
	f.db.compactor.rewriting.Unlock()
	require.Less(t, bytes, loaded*5/4)
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}

func TestRevisionsSurviveCompactionRollbackAndCrashes(t *testing.T) {
	for seed := range uint64(12) {
		folder, random, want := simulated.New(), rand.New(rand.NewPCG(4, seed)), model{}
		f := newDurableFixture(t, folder)
		f.loadBulky(want, 0, tailRows+random.Int64N(2*tailRows))
		f.loadBulky(want, 4*tailRows, tailRows)
		require.NoError(t, f.put(want, -1, random.Int64N(tailRows), 1+random.Int64N(40)))
		for round := range int64(3) {
			tx, percent, strays := f.db.Begin(), []int{100, 98, 85, 70}[random.IntN(4)], int64(0)
			disturb := func() {
				switch random.IntN(12) {
				case 0, 1: // which takes the source's file from the root
					require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
					require.NoError(t, f.store.Checkpoint())
				case 2, 3:
					strays++
					key, before := -(round<<10+strays)<<30, tx.Savepoint()
					require.NoError(t, f.insert(tx, 0, key))
					if want[key] = 0; random.IntN(3) > 0 {
						tx.RollbackTo(before)
						delete(want, key)
					}
				}
			}
			f.rekey(tx, want, 1<<(20+round), func() bool { return random.IntN(100) < percent }, disturb)
			require.True(t, maps.Equal(want, f.read(tx.Snapshot())), "seed %d", seed)
			require.NoError(t, tx.Commit())
			f.settle()
			survivor := *f
			require.True(t, maps.Equal(want, survivor.reopen(folder.AfterPowerCut(random))["db"]), "seed %d", seed)
		}
		require.NoError(t, f.store.Close())
	}
}

func TestARevisionHoldsAFileThatCompactionLetsGo(t *testing.T) {
	folder, want := simulated.New(), model{}
	f := newDurableFixture(t, folder)
	f.loadBulky(want, 0, 2*tailRows)
	require.NoError(t, f.put(want, -1, 7, 1))
	tx := f.db.Begin()
	f.rekey(tx, want, 1<<20, func() bool { return true }, func() {})
	require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
	require.NoError(t, f.store.Checkpoint())
	require.NoError(t, tx.Commit())
	f.settle()
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}
