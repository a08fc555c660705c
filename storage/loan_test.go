package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk/simulated"
)

const bulkyDim = 256

// loadBulky commits rows, each with a vector of its own or, for one in a hundred, with none.
func (f *fixture) loadBulky(want model, from, n int64) {
	tx := f.db.Begin()
	for keys := range slices.Chunk(keyRange(from, n), types.BatchSize) {
		vectors := types.Vector.NewColumn(0)
		for _, key := range keys {
			if want[key] = float32(1 + key); key%100 == 99 {
				want[key] = 0
				vectors.AppendNull()
			} else {
				types.Append(vectors, slices.Repeat([]float32{want[key]}, bulkyDim))
			}
		}
		require.NoError(f, tx.Insert(f.Context(), f.table, []*types.Column{types.Int8.Column(keys...), vectors}, types.FirstRows(len(keys))))
	}
	require.NoError(f, tx.Commit())
}

// rekey adds a distance to those of some keys that are there, without reading their vectors.
func (f *fixture) rekey(tx *Tx, want model, keys []int64, distance int64) error {
	snapshot := tx.Snapshot()
	for keys := range slices.Chunk(keys, 300) {
		locked, found, err := f.lock(snapshot, keys...)
		require.NoError(f, err)
		moved := types.Int8.NewColumn(0)
		for _, key := range found {
			types.Append(moved, key+distance)
			value := want[key]
			delete(want, key)
			want[key+distance] = value
		}
		if err := tx.Update(f.Context(), f.table, locked, []*types.Column{moved, types.Vector.Null()}, Untouched{Bulky: []int{1}}); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) commitRekey(want model, keys []int64, distance int64) {
	tx := f.db.Begin()
	require.NoError(f, f.rekey(tx, want, keys, distance))
	require.NoError(f, tx.Commit())
}

// searched is read by the way of a search.
func (f *fixture) searched(snapshot *Snapshot) model {
	found := model{}
	for _, p := range snapshot.Table(f.table.OID).Parts() {
		keys, vectors := types.Int8.NewColumn(0), p.Vectors(1)
		p.Gather(0, keys, everyRow[:p.Len()])
		for row, key := range types.Values[int64](keys) {
			if p.IsDeleted(row) {
				continue
			}
			if found[key] = 0; vectors.NullBitmap()[row/64]>>(row%64)&1 == 0 {
				vectors.Prefetch(row)
				found[key] = vectors.Floats(row, nil)[0]
			}
		}
	}
	return found
}

func someKeys(random *rand.Rand, rows model, share float64) []int64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(int64) bool { return random.Float64() >= share })
}

func TestAnUpdateWritesNoUntouchedValueUntilItsLoanIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, random, want := simulated.New(), rand.New(rand.NewPCG(3, 3)), model{}
		f := newDurableFixture(t, folder)
		f.store.loanTerm = loanTerm
		f.loadBulky(want, 0, 3*tailRows)
		f.loadBulky(want, 3*tailRows, 10)
		require.Equal(t, []int{1}, func() []int {
			tx := f.db.Begin()
			defer tx.Rollback()
			return tx.Snapshot().Bulky(f.table.OID, []int{0, 1})
		}())
		require.NoError(t, f.store.Checkpoint())
		loaded, _ := folder.Usage()
		for _, share := range []float64{0.001, 0.1, 0.5, 1, 0.5, 0.01} {
			keys, before := someKeys(random, want, share), f.store.durable.debt.Load()
			f.commitRekey(want, keys, 1<<20)
			require.Less(t, f.store.durable.debt.Load()-before, int64(500+60*len(keys)))
		}
		time.Sleep(loanTerm + time.Second)
		require.False(t, f.db.parts(f.table.OID).borrow())
		require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
		require.NoError(t, f.store.Checkpoint())
		bytes, _ := folder.Usage()
		require.Less(t, bytes, loaded*9/8, "an old file has stayed")
		require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
	})
}

func TestASearchEndsTheLoansOfASealedSegment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, want := newFixture(t), model{}
		defer f.store.Close()
		f.store.loanTerm = loanTerm
		f.loadBulky(want, 0, 3*tailRows)
		f.commitRekey(want, keyRange(1, tailRows), 1<<20)
		require.True(t, maps.Equal(want, f.searched(f.db.Begin().Snapshot())))
		time.Sleep(loanTerm / 10)
		for _, p := range f.db.parts(f.table.OID) {
			require.NotNil(t, p.Vectors(1).Sketch)
		}
	})
}

func TestCompactionLetsGoOfADroppedDatabaseWithLoans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		defer f.store.Close()
		f.store.loanTerm = loanTerm
		f.loadBulky(model{}, 0, 10)
		f.commitRekey(model{}, keyRange(1, 1), 1<<20)
		f.db.Disconnect()
		require.NoError(t, f.store.DropDatabase("db"))
		time.Sleep(time.Second)
		synctest.Wait()
		require.False(t, f.db.compactor.running)
	})
}

func TestACloneEndsTheLoansOfItsTemplate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		defer f.store.Close()
		f.store.loanTerm = loanTerm
		f.loadBulky(model{}, 0, 3*tailRows)
		f.commitRekey(model{}, keyRange(1, tailRows), 1<<20)
		require.NoError(t, f.store.CreateDatabase("clone", "db", acl.NewDatabase(acl.Bootstrap)))
		clone, err := f.store.Connect("clone")
		require.NoError(t, err)
		require.True(t, clone.parts(f.table.OID).borrow())
		time.Sleep(loanTerm + time.Second)
		require.False(t, clone.parts(f.table.OID).borrow())
	})
}

func TestYoungLoansDoNotHoldUpOtherTables(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		defer f.store.Close()
		f.store.loanTerm = loanTerm
		for i := range 50 {
			tx, other := f.db.Begin(), *f
			other.table = &catalog.Table{Ident: f.table.Ident, Storage: tx.NewOID(), Columns: f.table.Columns}
			other.table.OID, other.table.Name.Name = tx.NewOID(), strconv.Itoa(i)
			key := *f.table.Indexes[0]
			key.OID, key.Name.Name, key.Table = tx.NewOID(), "key"+strconv.Itoa(i), other.table.OID
			other.table.Indexes = []*catalog.Index{&key}
			tx.Change(catalog.Change{Object: other.table})
			require.NoError(t, tx.Commit())
			other.loadBulky(model{}, 0, 2)
			other.commitRekey(model{}, keyRange(1, 1), 1<<20)
		}
		for i := range int64(8) {
			f.loadBulky(model{}, i*tailRows, tailRows)
		}
		time.Sleep(loanTerm / 50)
		require.Empty(t, f.db.rewrites(f.table, f.db.parts(f.table.OID)))
	})
}

func TestAnUpdateOfAWholeSegmentSharesItsColumn(t *testing.T) {
	folder, want := simulated.New(), model{}
	f := newDurableFixture(t, folder)
	f.loadBulky(want, 0, 2*tailRows)
	before := f.db.parts(f.table.OID)[0].chunks[1]
	f.commitRekey(want, keyRange(0, 2*tailRows), 1<<20)
	f.settle()
	require.Same(t, before, f.db.parts(f.table.OID)[0].chunks[1])
	require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]))
}

func TestCompactionFreesAFileThatIsMostlyWaste(t *testing.T) {
	folder := simulated.New()
	f := newDurableFixture(t, folder)
	defer f.store.Close()
	f.loadBulky(model{}, 0, 2*tailRows)
	require.NoError(t, f.store.Checkpoint())
	loaded, _ := folder.Usage()
	tx, narrow := f.db.Begin(), *f.table
	narrow.Columns = narrow.Columns[:1]
	tx.Change(catalog.Change{Object: &narrow})
	require.NoError(t, tx.Commit())
	f.settle()
	require.NoError(t, f.store.Checkpoint())
	bytes, _ := folder.Usage()
	require.Less(t, bytes, loaded/10)
}

// disturb does to the table's files and to a transaction what may happen between its updates.
func (f *fixture) disturb(random *rand.Rand, tx *Tx, want model, fresh int64) {
	switch random.IntN(6) {
	case 0: // which takes the lenders' files from the root
		require.NoError(f, f.db.Vacuum(f.Context(), f.table.OID))
		require.NoError(f, f.store.Checkpoint())
	case 1:
		keys := keyRange(fresh, []int64{1, tailRows}[random.IntN(2)])
		require.NoError(f, f.insert(tx, 3, keys...))
		for _, key := range keys {
			want[key] = 3
		}
	case 2:
		before := tx.Savepoint()
		require.NoError(f, f.rekey(tx, maps.Clone(want), someKeys(random, want, 0.01), 1<<40))
		tx.RollbackTo(before)
	case 3:
		keys := someKeys(random, want, 0.05)
		locked, _, err := f.lock(tx.Snapshot(), keys...)
		require.NoError(f, err)
		tx.Delete(f.table, locked)
		for _, key := range keys {
			delete(want, key)
		}
	}
}

func TestLoansSurviveCompactionRollbackAndCrashes(t *testing.T) {
	for seed := range uint64(8) {
		folder, random, want := simulated.New(), rand.New(rand.NewPCG(4, seed)), model{}
		f := newDurableFixture(t, folder)
		f.store.loanTerm = time.Duration(seed%2) * time.Hour
		f.loadBulky(want, 0, tailRows+random.Int64N(tailRows))
		f.loadBulky(want, 2*tailRows, 1+random.Int64N(50))
		fresh := int64(2 * tailRows) // keys stay distinct below 1<<20
		for range 6 {
			reader, seen := f.db.Begin(), maps.Clone(want)
			old, tx := reader.Snapshot(), f.db.Begin()
			for range 1 + random.IntN(3) {
				require.NoError(t, f.rekey(tx, want, someKeys(random, want, []float64{0.002, 0.1, 0.7, 1}[random.IntN(4)]), 1<<20))
				fresh += tailRows
				f.disturb(random, tx, want, fresh)
			}
			require.True(t, maps.Equal(want, f.read(tx.Snapshot())), "seed %d", seed)
			require.True(t, maps.Equal(want, f.searched(tx.Snapshot())), "seed %d", seed)
			require.NoError(t, tx.Commit())
			if random.IntN(2) == 0 {
				require.NoError(t, f.store.Checkpoint())
			}
			require.True(t, maps.Equal(seen, f.read(old)), "seed %d", seed)
			reader.Rollback()
			require.True(t, maps.Equal(want, f.state(f.store)["db"]), "seed %d", seed)
			require.True(t, maps.Equal(want, f.afterPowerCut(folder, random)), "seed %d", seed)
		}
		require.True(t, maps.Equal(want, f.reopenAfterClose(folder)["db"]), "seed %d", seed)
	}
}

func TestLoansFollowAChangeOfColumnsAndAClone(t *testing.T) {
	folder, random, want := simulated.New(), rand.New(rand.NewPCG(5, 5)), model{}
	f := newDurableFixture(t, folder)
	f.store.loanTerm = time.Hour
	f.loadBulky(want, 0, tailRows)
	tx := f.db.Begin()
	require.NoError(t, f.rekey(tx, want, keyRange(5, 20), 1<<20))
	wider := *f.table
	added := catalog.Column{Field: types.Field{Type: types.Int8.Type}, Number: 3}
	wider.Columns = []catalog.Column{f.table.Columns[0], added, f.table.Columns[1]}
	tx.Change(catalog.Change{Object: &wider})
	require.NoError(t, tx.Commit())
	tx = f.db.Begin()
	tx.Change(catalog.Change{Object: f.table})
	require.NoError(t, tx.Commit())
	require.NoError(t, f.store.CreateDatabase("clone", "db", acl.NewDatabase(acl.Bootstrap)))
	both := state{"db": want, "clone": maps.Clone(want)}
	require.NoError(t, f.put(want, -1, 0, tailRows))
	require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
	survivor := *f
	require.True(t, both.equal(survivor.reopen(folder.AfterPowerCut(random))))
	require.True(t, both.equal(f.reopenAfterClose(folder)))
}
