package lock

import (
	"context"
	"errors"
	"time"
)

// Policy says what to do about a lock that is not free.
type Policy uint8

// The policies, in the order in which they override each other.
const (
	Wait   Policy = iota
	Skip          // leave the row out
	NoWait        // fail with ErrBusy
)

// ErrBusy is the result of NoWait for a lock that is not free.
var ErrBusy = errors.New("lock is not available")

// Holder is one session's side of a Table, for use by one goroutine.
type Holder struct {
	// Timeout bounds each wait; 0 means no bound.
	Timeout time.Duration

	table   *Table
	pid     int32
	log     []claim       // the transaction's locks, oldest first
	kept    map[claim]int // the session's locks, with how often each was taken
	waiting *request
}

// NewHolder returns the holder for a session.
func (t *Table) NewHolder(pid int32) *Holder { return &Holder{table: t, pid: pid} }

// Lock takes a lock until ReleaseTo.
func (h *Holder) Lock(ctx context.Context, subject Subject, mode Mode, policy Policy) error {
	return h.acquire(ctx, claim{Subject: subject, mode: mode, bits: 1}, policy)
}

func (h *Holder) acquire(ctx context.Context, c claim, policy Policy) error {
	t, r := h.table, request{claim: c, holder: h}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !t.blocked(&r):
		t.give(h, c)
		return nil
	case policy != Wait:
		return ErrBusy
	}
	return t.await(ctx, r)
}

// Outwait returns once it could take a lock, without keeping it.
func (h *Holder) Outwait(ctx context.Context, subject Subject, mode Mode) error {
	defer h.ReleaseTo(h.Mark())
	return h.Lock(ctx, subject, mode, Wait)
}

// LockRows locks the rows whose ordinals are at the given positions, in that order, until ReleaseTo.
// It returns the positions of those that it did not skip.
func (h *Holder) LockRows(ctx context.Context, ordinals []int64, rows []int32, mode Mode, policy Policy) ([]int32, error) {
	t := h.table
	t.mu.Lock()
	defer t.mu.Unlock()
	locked := rows
	if policy == Skip {
		locked = make([]int32, 0, len(rows))
	}
	var run claim // the free rows of one page, which are given together
	var busy uint64
	for k, i := range rows {
		row := claim{Subject: Subject{rowPage, uint64(ordinals[i]) / pageRows}, mode: mode, bits: 1 << (uint64(ordinals[i]) % pageRows)}
		if k == 0 || row.Subject != run.Subject {
			t.give(h, run)
			run, busy = claim{Subject: row.Subject, mode: mode}, t.busy(h, row)
		}
		switch {
		case busy&row.bits == 0:
			if run.bits |= row.bits; policy == Skip {
				locked = append(locked, i)
			}
		case policy == NoWait:
			return nil, ErrBusy
		case policy == Wait:
			t.give(h, run)
			if err := t.await(ctx, request{claim: row, holder: h, passes: true}); err != nil {
				return nil, err
			}
			run.bits, busy = 0, t.busy(h, row)
		}
	}
	t.give(h, run)
	return locked, nil
}

// busy returns the bits of c's subject that others hold against its mode.
func (t *Table) busy(h *Holder, c claim) (bits uint64) {
	for _, g := range t.grants[c.Subject] {
		if g.holder != h && c.mode.conflictsWith(g.mode) {
			bits |= g.bits
		}
	}
	return bits
}

// Mark is the locks that a transaction had at some point. The zero Mark is none.
type Mark int

// Mark returns the present point.
func (h *Holder) Mark() Mark { return Mark(len(h.log)) }

// ReleaseTo gives up the transaction's locks that were taken since mark.
func (h *Holder) ReleaseTo(mark Mark) {
	if h.Mark() <= mark {
		return
	}
	t := h.table
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range h.log[mark:] {
		t.take(h, c)
	}
	const small = 1 << 10
	if h.log = h.log[:mark]; mark == 0 && cap(h.log) > small {
		if h.log = nil; len(t.grants) == 0 {
			t.grants = nil // a map never shrinks
		}
	}
	t.advance()
}

// Keep takes a lock that outlasts transactions, until it has been dropped as often as it was kept.
func (h *Holder) Keep(ctx context.Context, subject Subject, mode Mode, policy Policy) error {
	c := claim{subject, mode, 1, true}
	if err := h.acquire(ctx, c, policy); err != nil {
		return err
	}
	if h.kept == nil {
		h.kept = map[claim]int{}
	}
	h.kept[c]++
	return nil
}

// Drop undoes one Keep, and reports whether there was one.
func (h *Holder) Drop(subject Subject, mode Mode) bool {
	c := claim{subject, mode, 1, true}
	if h.kept[c] == 0 {
		return false
	}
	if h.kept[c]--; h.kept[c] == 0 {
		h.forget(c)
	}
	return true
}

// DropAll undoes every Keep.
func (h *Holder) DropAll() {
	for c := range h.kept {
		h.forget(c)
	}
}

func (h *Holder) forget(c claim) {
	delete(h.kept, c)
	h.table.mu.Lock()
	defer h.table.mu.Unlock()
	h.table.take(h, c)
	h.table.advance()
}
