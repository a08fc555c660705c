package memory

import (
	"context"
	"sync/atomic"
)

// Account is what the watcher knows of one session.
type Account struct {
	fail func(reason error)

	// statement counts the statements that have begun, and is negative between them.
	statement atomic.Int64
	held      gauge
	peak      gauge // of held, in this statement
	grown     gauge // by how much the heap has grown during this statement
	written   gauge // in this transaction

	// review is set while the watcher decides whether the statement may go on.
	review  atomic.Pointer[chan struct{}]
	waiting atomic.Bool // for that, which shows that the statement is at work and not asleep

	// The watcher's notes, guarded by watcher.mu.
	seen   int64 // the statement at its last look
	lowest int   // the heap's least size during that statement
}

// Open returns an account for a session whose running statement fail stops.
func Open(fail func(reason error)) *Account {
	a := &Account{fail: fail}
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	watcher.accounts[a] = struct{}{}
	return a
}

// Close ends the account.
func (a *Account) Close() {
	a.End()
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	delete(watcher.accounts, a)
}

// Begin notes that a statement starts.
func (a *Account) Begin() {
	last := a.statement.Load()
	a.statement.Store(max(last, -last) + 1)
	wakeWatcher()
}

// End notes that the session is idle, and returns about how much memory its statements have used.
func (a *Account) End() (bytes int) {
	if last := a.statement.Load(); last > 0 {
		a.statement.Store(-last)
	}
	if bytes = max(a.peak.get(), a.grown.get()); bytes > 0 {
		a.peak.set(0)
		a.grown.set(0)
	}
	if bytes > significant.bytes() {
		watcher.surplus.Store(true)
	}
	return bytes
}

// Hold notes how much the session holds in all.
func (a *Account) Hold(bytes int) {
	if bytes == a.held.get() {
		return
	}
	if a.held.set(bytes); bytes > a.peak.get() {
		a.peak.set(bytes)
	}
}

// Pause waits while the watcher is deciding about the statement, so that it cannot outrun the collector.
func (a *Account) Pause(ctx context.Context) {
	if review := a.review.Load(); review != nil {
		a.await(ctx, *review)
	}
}

func (a *Account) await(ctx context.Context, review chan struct{}) {
	a.waiting.Store(true)
	select {
	case <-review:
	case <-ctx.Done():
	}
}

// Write notes rows that the transaction adds to the heap, and fails if the server is full.
func (a *Account) Write(bytes int) error {
	own := a.written.add(bytes)
	if heap.used.get()+bytes <= max(full.bytes(), watcher.writable.get()) {
		return nil
	}
	if a.lastingBeyond(full.bytes()-bytes, own) {
		watcher.writable.set(0)
		return exhausted().WithDetail("The server has no room for more rows. Delete some, or write fewer in one transaction.")
	}
	watcher.writable.set(heap.used.get() + step.bytes())
	return nil
}

// Keep fails if the server has no room for anything more that outlasts its statement, however small:
// a prepared statement, a cursor or an object of the catalog.
func (a *Account) Keep() error {
	if heap.used.get() > ceiling.bytes() && a.lastingBeyond(crowded.bytes(), 0) {
		return exhausted().WithDetail("The server has no room for more prepared statements, cursors or objects.")
	}
	return nil
}

// lastingBeyond reports whether the heap would exceed a size even if other sessions gave back what they may.
func (a *Account) lastingBeyond(size, written int) bool {
	passing := a.passing(written) // first, as a statement may end during the collection
	if heap.used.get()-passing <= size {
		return false
	}
	return collect()-max(passing, a.passing(written)) > size
}

// EndWrites notes that the transaction has ended.
func (a *Account) EndWrites() {
	if a.written.get() > 0 {
		a.written.set(0)
	}
}

// passing estimates, from above, the memory that other sessions may yet give back. It leaves out one
// that has written less than own, so that the largest writer is the first to be refused; and once the
// heap is crowded, one that is idle, which the watcher cannot fail.
func (a *Account) passing(own int) (bytes int) {
	const slack = 3 // arrays that double take up to this much more than what they hold
	isCrowded := heap.used.get() > crowded.bytes()
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	for other := range watcher.accounts {
		written := other.written.get()
		if other == a || written > 0 && written <= own || isCrowded && other.statement.Load() <= 0 {
			continue
		}
		bytes += slack * (max(other.held.get(), other.peak.get()) + written)
		if own < Large || other.waiting.Load() || other.peak.get() >= Large {
			bytes += other.grown.get()
		}
	}
	return bytes
}
