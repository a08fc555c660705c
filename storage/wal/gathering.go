package wal

import (
	"runtime"
	"sync"
	"time"
)

const (
	// Timers are too coarse for a wait shorter than leastPatience.
	leastPatience, mostPatience = 400 * time.Microsecond, 5 * time.Millisecond
	// longestRest is how many syncs go by between the attempts on writers who do not come back in time.
	longestRest = 63
)

// gathering lets the writers whom one sync has freed join the next. Otherwise busy writers fall into two
// groups, and each commit waits for the sync of the other before its own. A lone writer never waits.
type gathering struct {
	expected Position // of the log, once all are back
	deadline time.Time
	complete chan struct{} // set while a sync waits

	resting int // syncs until the next attempt
	rest    int // after the last failure, less the successes since
}

// expect follows a sync. The next waits for up to half as long as that one took.
func (g *gathering) expect(position Position, took time.Duration) {
	g.expected, g.deadline = position, time.Now().Add(min(took/2, mostPatience))
}

// reach follows an append.
func (g *gathering) reach(position Position) {
	if g.complete != nil && position >= g.expected {
		close(g.complete)
		g.complete = nil
	}
}

// await precedes a sync, and gives up the log's mutex while it waits.
func (g *gathering) await(mu *sync.Mutex, position Position) {
	if position >= g.expected {
		return
	}
	patience := time.Until(g.deadline)
	if patience < leastPatience || g.resting > 0 {
		g.resting = max(g.resting-1, 0)
		mu.Unlock()
		runtime.Gosched() // for those who can run at once, and would be stuck behind the system call
		mu.Lock()
		return
	}
	complete := make(chan struct{})
	g.complete = complete
	mu.Unlock()
	select {
	case <-complete:
	case <-time.After(patience):
	}
	mu.Lock()
	if g.complete == nil {
		g.rest = max(g.rest-1, 0)
	} else {
		g.complete, g.resting, g.rest = nil, g.rest, min(2*g.rest+1, longestRest)
	}
}
