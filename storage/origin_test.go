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

// version is what a client was told of a row when it wrote it.
type version struct {
	key    int64
	writer uint32
}

// addressed returns the rows that a lookup of tids finds, by their tids.
func (f *fixture) addressed(tids []int64) map[int64]version {
	tx := f.db.Begin()
	defer tx.Rollback()
	table, found := tx.Snapshot().Table(f.table.OID), map[int64]version{}
	for _, id := range table.Addressed(types.TID.Column(tids...)) {
		place, key, tid, writer := table.Locate(nil, id), types.Int8.NewColumn(1), types.TID.NewColumn(1), types.XID.NewColumn(1)
		table.Gather(0, key, place)
		table.Gather(TIDColumn, tid, place)
		table.Gather(WriterColumn, writer, place)
		found[types.Values[int64](tid)[0]] = version{types.Values[int64](key)[0], types.Values[uint32](writer)[0]}
	}
	return found
}

func TestATIDFindsItsRowOrNone(t *testing.T) {
	folder, random := simulated.New(), rand.New(rand.NewPCG(1, 1))
	f := newDurableFixture(t, folder)
	var issued []int64
	live := map[int64]version{}
	for round := range 16 {
		// Several writers take turns, and commit in another order.
		writers, told := []*Tx{f.db.Begin(), f.db.Begin(), f.db.Begin()}, []map[int64]version{{}, {}, {}}
		for range 30 {
			w, keys := random.IntN(len(writers)), keyRange(int64(len(issued)), []int64{1, 1, 7, 700}[random.IntN(4)])
			require.NoError(t, f.insert(writers[w], 1, keys...))
			for k, tid := range types.Values[int64](writers[w].Read(f.table, writers[w].LastAdded(f.table, len(keys)), TIDColumn)) {
				issued, told[w][tid] = append(issued, tid), version{keys[k], uint32(writers[w].ID())}
			}
		}
		writers[0].Rollback()
		for _, w := range random.Perm(2) {
			require.NoError(t, writers[1+w].Commit())
			maps.Copy(live, told[1+w])
		}
		from := random.Int64N(int64(len(issued)))
		require.NoError(t, f.put(model{}, -1, from, 900))
		maps.DeleteFunc(live, func(_ int64, v version) bool { return from <= v.key && v.key < from+900 })
		if round%3 == 1 {
			require.NoError(t, f.db.Vacuum(t.Context(), f.table.OID))
		}
		if round%4 == 3 {
			require.NoError(t, f.store.Close())
			var err error
			f.store, err = open(folder)
			require.NoError(t, err)
			f.db = f.connect("db")
			require.True(t, maps.Equal(live, f.addressed(issued)))
		}
	}
	require.NoError(t, f.store.Close())
	require.Greater(t, len(issued), blockRows)
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(issued))), len(issued))
}
