package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

var errTimeout = pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")

// await queues a request that is blocked, and gives up t.mu until it is granted or fails.
func (t *Table) await(ctx context.Context, wanted request) error {
	r := &wanted
	r.granted = make(chan struct{})
	t.queue, r.holder.waiting = append(t.queue, r), r
	err := t.untangle(r.holder)
	if err == nil {
		t.mu.Unlock()
		err = r.sleep(ctx)
		t.mu.Lock()
	}
	if r.holder.waiting == nil {
		return nil
	}
	t.withdraw(r)
	t.advance()
	return err
}

func (r *request) sleep(ctx context.Context) error {
	if timeout := r.holder.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimeout)
		defer cancel()
	}
	select {
	case <-r.granted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// edge is one wait in a cycle.
type edge struct {
	request *request
	on      *Holder
	held    bool
}

// untangle breaks the cycles that a new wait of h has closed, by letting requests pass the queue.
// It fails if one is made of held locks alone.
func (t *Table) untangle(h *Holder) error {
	for {
		cycle := t.path(h, h, map[*Holder]bool{})
		if cycle == nil {
			return nil
		}
		queued := slices.IndexFunc(cycle, func(e edge) bool { return !e.held })
		if queued < 0 {
			return deadlock(cycle)
		}
		cycle[queued].request.passes = true
		t.advance()
	}
}

// path returns the waits that lead from one holder to another, the last first, or nil.
func (t *Table) path(from, to *Holder, visited map[*Holder]bool) []edge {
	if from.waiting == nil || visited[from] {
		return nil
	}
	visited[from] = true
	for other, held := range t.blockers(from.waiting) {
		step := edge{from.waiting, other, held}
		if other == to {
			return []edge{step}
		}
		if rest := t.path(other, to, visited); rest != nil {
			return append(rest, step)
		}
	}
	return nil
}

func deadlock(cycle []edge) error {
	var lines []string
	for _, e := range slices.Backward(cycle) {
		lines = append(lines, fmt.Sprintf("Process %d waits for %s; blocked by process %d.", e.request.holder.pid, e.request.describe(), e.on.pid))
	}
	return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}

func (c claim) describe() string {
	switch c.Kind {
	case Object:
		return fmt.Sprintf("%s on relation %d", c.mode, c.ID)
	case Advisory, AdvisoryPair:
		return fmt.Sprintf("%s on advisory lock [%d,%d]", c.mode, c.ID>>32, uint32(c.ID))
	}
	return "ShareLock on transaction"
}
