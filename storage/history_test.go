package storage

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/lock"
)

// However many commits and compactions follow a snapshot, locking its rows leads to their live versions.
func TestLocksFindTheNewestVersions(t *testing.T) {
	f, random, want := newFixture(t), rand.New(rand.NewPCG(1, 1)), model{}
	commit := func(changes int) {
		for range changes {
			tx := f.db.Begin()
			f.change(random, tx, want)
			require.NoError(t, tx.Commit())
		}
	}
	versions := func(snapshot *Snapshot) map[int64]RowID { // by ordinal
		live := map[int64]RowID{}
		for _, p := range snapshot.Table(f.table.OID).Parts() {
			for row, ordinal := range p.Ordinals {
				if !p.IsDeleted(row) {
					live[ordinal] = p.id(row)
				}
			}
		}
		return live
	}
	commit(30)
	tx := f.db.Begin()
	snapshot := tx.Snapshot()
	seen, moved, gone := versions(snapshot), 0, 0
	for range 5 {
		commit(15)
		savepoint, live := tx.Savepoint(), versions(f.db.Begin().Snapshot())
		for ordinal, id := range seen {
			v := Versions{[]RowID{id}, []int64{ordinal}, []RowID{NoRow}}
			held, err := snapshot.Hold(t.Context(), f.table, v, types.FirstRows(1), lock.ForUpdate, lock.Wait)
			require.NoError(t, err)
			switch newest, lives := live[ordinal]; {
			case lives != (len(held) == 1) || lives && newest != v.Newest[0]:
				t.Fatalf("ordinal %d: got %v and %v, want %d and %t", ordinal, v.Newest, held, newest, lives)
			case !lives:
				gone++
			case newest != id:
				moved++
			}
		}
		tx.RollbackTo(savepoint)
	}
	require.Positive(t, moved)
	require.Positive(t, gone)
}
