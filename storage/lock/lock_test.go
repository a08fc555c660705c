package lock

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
)

func TestConflictsAreMutual(t *testing.T) {
	for a := AccessShare; a < Inspect; a++ {
		for b := AccessShare; b < Inspect; b++ {
			assert.Equal(t, a.conflictsWith(b), b.conflictsWith(a), "%d and %d", a, b)
		}
	}
}

func TestRowsAreLockedByThePage(t *testing.T) {
	const n = 1 << 20
	ordinals, rows := make([]int64, n), make([]int32, n)
	for i := range n {
		ordinals[i], rows[i] = int64(i), int32(i)
	}
	var table Table
	first, second := table.NewHolder(1), table.NewHolder(2)
	_, err := first.LockRows(t.Context(), ordinals, rows[1:], ForUpdate, Wait)
	require.NoError(t, err)
	assert.Len(t, first.log, n/pageRows)

	free, err := second.LockRows(t.Context(), ordinals, rows, ForKeyShare, Skip)
	require.NoError(t, err)
	assert.Equal(t, rows[:1], free)
	first.ReleaseTo(0)
	second.ReleaseTo(0)
	assert.Empty(t, table.grants)
}

func TestEntriesListHoldersAndWaiters(t *testing.T) {
	var table Table
	subject, holder := Subject{Object, 7}, table.NewHolder(1)
	require.NoError(t, holder.Lock(t.Context(), subject, Share, Wait))
	done := make(chan error)
	go func() { done <- table.NewHolder(2).Lock(t.Context(), subject, Exclusive, Wait) }()
	require.Eventually(t, func() bool { return table.Blocking(2) != nil }, time.Minute, time.Millisecond)
	assert.Equal(t, []Entry{{subject, Share, 1, true}, {subject, Exclusive, 2, false}}, table.Entries())

	holder.ReleaseTo(0)
	require.NoError(t, <-done)
	assert.Equal(t, []Entry{{subject, Exclusive, 2, true}}, table.Entries())
}

// ledger is an independent record of who has been told that they hold what.
type ledger struct {
	sync.Mutex
	held map[*Holder][]claim
}

func (l *ledger) add(t *testing.T, h *Holder, c claim) {
	l.Lock()
	defer l.Unlock()
	for other, claims := range l.held {
		for _, theirs := range claims {
			assert.False(t, other != h && theirs.Subject == c.Subject && theirs.mode.conflictsWith(c.mode), "%v beside %v", c, theirs)
		}
	}
	l.held[h] = append(l.held[h], c)
}

func (l *ledger) truncate(h *Holder, n int) {
	l.Lock()
	defer l.Unlock()
	l.held[h] = l.held[h][:n]
}

// A wait that is never granted, or a deadlock that is not found, would hang this test.
func TestRandomTransactionsExcludeEachOtherAndEnd(t *testing.T) {
	var table Table
	var group sync.WaitGroup
	record := &ledger{held: map[*Holder][]claim{}}
	for pid := range int32(6) {
		group.Go(func() {
			h, random := table.NewHolder(pid), rand.New(rand.NewPCG(1, uint64(pid)))
			for range 500 {
				marks := []Mark{0}
				for range 5 {
					c, err := lockAnything(t.Context(), h, random)
					if err == nil {
						record.add(t, h, c)
						marks = append(marks, h.Mark())
						runtime.Gosched()
						continue
					}
					assert.Equal(t, pgerr.DeadlockDetected, pgerr.From(err).Code)
					marks = marks[:1+random.IntN(len(marks))]
					record.truncate(h, len(marks)-1)
					h.ReleaseTo(marks[len(marks)-1])
				}
				record.truncate(h, 0)
				h.ReleaseTo(0)
			}
		})
	}
	group.Wait()
	assert.Empty(t, table.grants)
	assert.Empty(t, table.queue)
}

func lockAnything(ctx context.Context, h *Holder, random *rand.Rand) (claim, error) {
	if id := random.Uint64N(4); random.IntN(2) == 0 {
		c := claim{Subject: Subject{Object, id}, mode: AccessShare + Mode(random.IntN(8))}
		return c, h.Lock(ctx, c.Subject, c.mode, Wait)
	}
	row := claim{Subject: Subject{rowPage, pageRows - 2 + random.Uint64N(4)}, mode: ForKeyShare + Mode(random.IntN(6))}
	_, err := h.LockRows(ctx, []int64{int64(row.ID)}, []int32{0}, row.mode, Wait)
	return row, err
}
