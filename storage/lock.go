package storage

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// lockKey names a catalog object, a name, a row or a unique key's value. It is a hash, so that a
// bulk write's locks are small; a collision would only make somebody wait.
type lockKey uint64

var lockSeed = maphash.MakeSeed()

func keyOf[T comparable](subject T) lockKey { return lockKey(maphash.Comparable(lockSeed, subject)) }

// lockTable is where the transactions of a database wait for each other.
type lockTable struct {
	mu      sync.Mutex // guards the table and every locker
	owners  map[lockKey]*locker
	sharers map[lockKey][]*locker
}

// locker is a transaction's side of the lock table.
type locker struct {
	timeout       *time.Duration
	owned, shared []lockKey
	waitsFor      *locker
	waiters       []*locker
	released      chan struct{} // made by the first waiter, and closed at the next release
}

// lockMark is how many locks of each kind a locker held at some point.
type lockMark struct{ owned, shared int }

// share takes a lock that only an owner excludes.
func (t *lockTable) share(ctx context.Context, me *locker, key lockKey) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(me.shared, key) {
		return nil
	}
	if err := t.awaitOwner(ctx, me, key); err != nil {
		return err
	}
	if t.sharers == nil {
		t.sharers = map[lockKey][]*locker{}
	}
	t.sharers[key], me.shared = append(t.sharers[key], me), append(me.shared, key)
	return nil
}

// own takes exclusive locks. An owner keeps new sharers out while it waits for the old.
func (t *lockTable) own(ctx context.Context, me *locker, keys ...lockKey) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range keys {
		if err := t.awaitOwner(ctx, me, key); err != nil {
			return err
		}
		if t.owners == nil {
			t.owners = map[lockKey]*locker{}
		}
		before := len(t.owners)
		if t.owners[key] = me; len(t.owners) > before {
			me.owned = append(me.owned, key)
		}
		for other := t.otherSharer(me, key); other != nil; other = t.otherSharer(me, key) {
			if err := t.wait(ctx, me, other); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *lockTable) otherSharer(me *locker, key lockKey) *locker {
	for _, other := range t.sharers[key] {
		if other != me {
			return other
		}
	}
	return nil
}

// outwait returns once nobody else owns key, without taking it.
func (t *lockTable) outwait(ctx context.Context, me *locker, key lockKey) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.awaitOwner(ctx, me, key)
}

func (t *lockTable) awaitOwner(ctx context.Context, me *locker, key lockKey) error {
	for owner := t.owners[key]; owner != nil && owner != me; owner = t.owners[key] {
		if err := t.wait(ctx, me, owner); err != nil {
			return err
		}
	}
	return nil
}

// wait gives up t.mu until other releases something. Whoever would close a cycle fails instead.
func (t *lockTable) wait(ctx context.Context, me, other *locker) error {
	for next := other; next != nil; next = next.waitsFor {
		if next == me {
			return pgerr.New(pgerr.DeadlockDetected, "deadlock detected")
		}
	}
	if other.released == nil {
		other.released = make(chan struct{})
	}
	released := other.released
	me.waitsFor, other.waiters = other, append(other.waiters, me)
	t.mu.Unlock()
	if *me.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, *me.timeout, pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout"))
		defer cancel()
	}
	select {
	case <-released:
	case <-ctx.Done():
	}
	t.mu.Lock()
	me.waitsFor = nil
	return context.Cause(ctx)
}

// release gives up the locks taken since mark.
func (t *lockTable) release(me *locker, mark lockMark) {
	if me.mark() == mark {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	const smallMap = 1 << 10
	if n := len(me.owned) - mark.owned; n == len(t.owners) && n > smallMap {
		t.owners = nil // a map never shrinks
	}
	for _, key := range me.owned[mark.owned:] {
		delete(t.owners, key)
	}
	for _, key := range me.shared[mark.shared:] {
		if t.sharers[key] = slices.DeleteFunc(t.sharers[key], func(l *locker) bool { return l == me }); len(t.sharers[key]) == 0 {
			delete(t.sharers, key)
		}
	}
	me.owned, me.shared = me.owned[:mark.owned], me.shared[:mark.shared]
	// Edges go at once, or a waiter that has yet to wake could be mistaken for part of a cycle.
	for _, waiter := range me.waiters {
		if waiter.waitsFor == me {
			waiter.waitsFor = nil
		}
	}
	if me.released != nil {
		close(me.released)
	}
	me.released, me.waiters = nil, nil
}

func (l *locker) mark() lockMark { return lockMark{len(l.owned), len(l.shared)} }
