package memory

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// period is the time between two looks at the heap, in which it grows by some tens of megabytes at most.
	period = 10 * time.Millisecond
	// quietLooks without a lasting statement make a lull, in which surplus memory goes back to the system.
	quietLooks = 100
	// patience is how long a failed statement is given to unwind before another is blamed.
	patience = 500 * time.Millisecond
)

// watcher is a chain of timers, which ends when no statements run.
var watcher = struct {
	awake    atomic.Bool
	surplus  atomic.Bool // the heap has been much larger than it needs to be
	writable gauge       // the size of the heap up to which rows need no new check

	mu        sync.Mutex // guards the rest
	accounts  map[*Account]struct{}
	quiet     int
	softLimit int
}{accounts: map[*Account]struct{}{}}

func wakeWatcher() {
	if !watcher.awake.Load() && !watcher.awake.Swap(true) {
		time.AfterFunc(0, watch)
	}
}

func watch() {
	used, live := measure()
	countHolders()
	watcher.writable.set(min(watcher.writable.get(), used+step.bytes()))
	if len(suspects(used)) > 0 && (used > alarming.bytes() || live > crowded.bytes()) {
		review()
	}
	if lull() {
		if watcher.surplus.Swap(false) {
			debug.FreeOSMemory()
		}
		if watcher.awake.Store(false); !anyRunning() || watcher.awake.Swap(true) {
			return
		}
	}
	time.AfterFunc(period, watch)
}

// lull counts a look, and keeps Go's soft limit in step with the setting.
func lull() bool {
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	if soft := ceiling.bytes(); soft != watcher.softLimit && os.Getenv("GOMEMLIMIT") == "" {
		watcher.softLimit = soft
		debug.SetMemoryLimit(int64(soft))
	}
	watcher.quiet++
	return watcher.quiet%quietLooks == 0
}

func anyRunning() bool {
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	for a := range watcher.accounts {
		if a.statement.Load() > 0 {
			return true
		}
	}
	return false
}

func countHolders() {
	holders, held := 0, 0
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	for a := range watcher.accounts {
		if bytes := a.held.get(); bytes >= Large && a.statement.Load() > 0 {
			holders, held = holders+1, held+bytes
		}
	}
	heap.holders.set(holders)
	heap.held.set(held)
}

// A suspect is a lasting statement that holds a significant part of the heap, or has seen it grow by that.
type suspect struct {
	*Account
	number        int64
	counted, seen int
}

func (s suspect) runs() bool { return s.statement.Load() == s.number }

// suspects brings the watcher's notes up to date with the size of the heap.
func suspects(used int) (found []suspect) {
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	for a := range watcher.accounts {
		number := a.statement.Load()
		if number <= 0 || number != a.seen {
			a.seen, a.lowest = number, used
			continue
		}
		a.lowest = min(a.lowest, used)
		a.grown.set(used - a.lowest)
		s := suspect{a, number, max(a.held.get(), a.peak.get()), used - a.lowest}
		if s.counted < significant.bytes() {
			s.counted = 0
		}
		if max(s.counted, s.seen) >= significant.bytes() {
			found, watcher.quiet = append(found, s), 0
		}
	}
	return found
}

// review holds the suspects still, and fails one after another until the heap is no longer crowded.
func review() {
	over := make(chan struct{})
	defer close(over)
	var failed []suspect
	for {
		for _, s := range suspects(heap.used.get()) {
			if s.review.Swap(&over) == nil {
				defer s.release()
			}
		}
		live := collect()
		// While one that has failed is still running, the growth that others have seen is likely its doing.
		unwinding := slices.ContainsFunc(failed, suspect.runs)
		candidates := slices.DeleteFunc(suspects(live), func(s suspect) bool {
			return unwinding && s.counted == 0 || slices.ContainsFunc(failed, func(f suspect) bool { return f.Account == s.Account && f.runs() })
		})
		if live <= crowded.bytes() || len(candidates) == 0 {
			return
		}
		culprit := slices.MaxFunc(candidates, byBlame)
		culprit.fail(exhausted().WithDetail("The server is short of memory, and this statement needs the most."))
		failed = append(failed, culprit)
		for start := time.Now(); culprit.runs() && time.Since(start) < patience; {
			time.Sleep(time.Millisecond)
		}
	}
}

func (a *Account) release() {
	a.review.Store(nil)
	a.waiting.Store(false)
}

// byBlame puts last the statement that has counted the most or, failing that, one that is at work and
// has seen the most growth.
func byBlame(a, b suspect) int {
	atWork := func(s suspect) int {
		if s.waiting.Load() {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.counted, b.counted), cmp.Compare(atWork(a), atWork(b)), cmp.Compare(a.seen, b.seen))
}
