package storage

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
	"github.com/pgflat/pgflat/storage/lock"
)

// model is what a table should hold: for each key, the first component of its vector, or 0 for NULL.
type model map[int64]float32

// fixture is a database with one table of a key and a vector.
type fixture struct {
	*testing.T
	store *Store
	db    *Database
	table *catalog.Table
	// extraDim lengthens the vectors.
	extraDim int
	// asynchronous is that of the transactions of put.
	asynchronous bool
}

func newFixture(t *testing.T) *fixture { return newFixtureIn(t, NewStore()) }

func newFixtureIn(t *testing.T, store *Store) *fixture {
	f := &fixture{T: t, store: store}
	store.loanTerm = 0
	require.NoError(t, f.store.CreateDatabase("db", "", acl.NewDatabase(acl.Bootstrap)))
	f.db = f.connect("db")
	tx := f.db.Begin()
	oid := tx.NewOID()
	f.table = &catalog.Table{
		Ident: catalog.Ident{OID: oid, Name: catalog.Name{Name: "t"}}, Storage: oid,
		Columns: []catalog.Column{
			{Field: types.Field{Type: types.Int8.Type}, Number: 1, Var: expr.NewVar("key", types.Int8.Type, types.NoTypmod)},
			{Field: types.Field{Type: types.Vector.Type, Typmod: types.NoTypmod}, Number: 2},
		},
		Indexes: []*catalog.Index{{Method: catalog.BTree, Unique: true, Keys: []catalog.IndexKey{{Column: 1}}}},
		RowType: types.NewComposite(tx.NewOID(), tx.NewOID(), "t", "t", nil),
	}
	tx.Change(catalog.Change{Object: f.table})
	require.NoError(t, tx.Commit())
	return f
}

func (f *fixture) connect(name string) *Database {
	db, err := f.store.Connect(name)
	require.NoError(f, err)
	return db
}

func (f *fixture) columnsFor(keys []int64, value float32) []*types.Column {
	vectors := types.Vector.NewColumn(0)
	for range keys {
		if value == 0 {
			vectors.AppendNull()
		} else {
			types.Append(vectors, slices.Repeat([]float32{value}, f.extraDim+2+int(value)/8))
		}
	}
	return []*types.Column{types.Int8.Column(keys...), vectors}
}

func (f *fixture) insert(tx *Tx, value float32, keys ...int64) error {
	return tx.Insert(f.Context(), f.table, f.columnsFor(keys, value), types.FirstRows(len(keys)))
}

// lock finds rows by key in a snapshot and locks them. It returns their keys too.
func (f *fixture) lock(snapshot *Snapshot, keys ...int64) (Locked, []int64, error) {
	table, def, values := snapshot.Table(f.table.OID), f.table.Indexes[0], types.Int8.Column(keys...)
	runs, err := table.Entries(f.Context(), def)
	require.NoError(f, err)
	var spans index.Spans
	for row := range keys {
		key := index.AppendKey(nil, &def.Keys[0], values, row)
		spans.Add(runs, index.Bound{Key: key}, index.Bound{Key: key, After: true})
	}
	var places []Place
	for spans.Len() > 0 {
		places = table.Locate(places, spans.Take())
	}
	gather := func(position int) []int64 {
		out := types.Int8.NewColumn(0)
		table.Gather(position, out, places)
		return types.Values[int64](out)
	}
	locked, err := snapshot.Lock(f.Context(), f.table, gather(RowIDColumn), gather(OrdinalColumn), types.FirstRows(len(places)), lock.Remove)
	return locked, gather(0), err
}

func (f *fixture) read(snapshot *Snapshot) model {
	found := model{}
	parts := snapshot.Table(f.table.OID).Parts()
	require.NoError(f, parts.Scan(f.Context(), f.table, []int{0, 1}, func(_ Part, _ int, batch types.Batch) error {
		columns := batch.Columns
		for _, i := range batch.Rows {
			key := types.Values[int64](columns[0])[i]
			if found[key] = 0; !columns[1].IsNull(int(i)) {
				found[key] = types.Values[[]float32](columns[1])[i][0]
			}
		}
		return nil
	}))
	require.Equal(f, len(found), parts.Live(), "a key is repeated")
	return found
}

// change applies a random insert, update or delete to tx and to want.
func (f *fixture) change(random *rand.Rand, tx *Tx, want model) {
	var present, absent []int64
	first, value := random.Int64N(6000), float32(random.IntN(9))
	for key, end := first, first+[]int64{1, 20, types.BatchSize}[random.IntN(3)]; key < end; key++ {
		if _, ok := want[key]; ok {
			present = append(present, key)
		} else {
			absent = append(absent, key)
		}
	}
	locked, found, err := f.lock(tx.Snapshot(), slices.Concat(present, absent)...)
	require.NoError(f, err)
	require.True(f, slices.Equal(present, found))
	changed := present
	switch random.IntN(4) {
	case 0:
		tx.Delete(f.table, locked)
		for _, key := range present {
			delete(want, key)
		}
		return
	case 1:
		require.NoError(f, tx.Update(f.Context(), f.table, locked, f.columnsFor(found, value), Untouched{}))
	default:
		require.NoError(f, f.insert(tx, value, absent...))
		changed = absent
	}
	for _, key := range changed {
		want[key] = value
	}
}

func TestSnapshotsMatchAModel(t *testing.T) {
	for seed := range uint64(4) {
		f, random := newFixture(t), rand.New(rand.NewPCG(seed, 0))
		committed, kept := model{}, map[*Snapshot]model{}
		for round := range 80 {
			tx, want := f.db.Begin(), maps.Clone(committed)
			for range random.IntN(4) {
				savepoint, before := tx.Savepoint(), maps.Clone(want)
				if f.change(random, tx, want); random.IntN(5) == 0 {
					tx.RollbackTo(savepoint)
					want = before
				}
			}
			require.True(t, maps.Equal(want, f.read(tx.Snapshot())), "seed %d, round %d", seed, round)
			if random.IntN(8) == 0 {
				tx.Rollback()
				continue
			}
			require.NoError(t, tx.Commit())
			if committed = want; round%8 == 0 {
				kept[f.db.Begin().Snapshot()] = committed
			}
		}
		for snapshot, want := range kept {
			require.True(t, maps.Equal(want, f.read(snapshot)), "seed %d: an old snapshot changed", seed)
		}
		f.store.background.Wait()
		require.Less(t, len(f.db.root.Load().table(f.table).parts.all()), 10, "segments are not merged")
	}
}

func TestClonesDoNotShareATail(t *testing.T) {
	f := newFixture(t)
	commit := func(db *Database, value float32, keys ...int64) {
		tx := db.Begin()
		require.NoError(t, f.insert(tx, value, keys...))
		require.NoError(t, tx.Commit())
	}
	commit(f.db, 1, 1, 2)
	commit(f.db, 1, 3)
	require.NoError(t, f.store.CreateDatabase("clone", "db", acl.NewDatabase(acl.Bootstrap)))
	clone := f.connect("clone")
	commit(f.db, 2, 4)
	commit(clone, 3, 4)
	require.Equal(t, model{1: 1, 2: 1, 3: 1, 4: 2}, f.read(f.db.Begin().Snapshot()))
	require.Equal(t, model{1: 1, 2: 1, 3: 1, 4: 3}, f.read(clone.Begin().Snapshot()))
}

func TestOldRowsGainAnAddedColumn(t *testing.T) {
	f := newFixture(t)
	tx := f.db.Begin()
	require.NoError(t, f.insert(tx, 1, 1))
	require.NoError(t, tx.Commit())

	tx = f.db.Begin()
	require.NoError(t, f.insert(tx, 2, 2))
	altered := *f.table
	altered.Columns = slices.Clone(altered.Columns)
	altered.Columns[1].Number, altered.Columns[1].Missing = 3, types.Vector.Column([]float32{7})
	f.table = &altered
	tx.Change(catalog.Change{Object: f.table})
	require.NoError(t, f.insert(tx, 3, 3))
	require.Equal(t, model{1: 7, 2: 7, 3: 3}, f.read(tx.Snapshot()))
	require.NoError(t, tx.Commit())
	require.Equal(t, model{1: 7, 2: 7, 3: 3}, f.read(f.db.Begin().Snapshot()))
}
