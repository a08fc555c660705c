// Package memory keeps the process's heap within limit.Memory. Go ends a process that cannot
// allocate, so a statement has to be stopped before that. There are three lines of defence:
//
//   - What is about to allocate a lot asks first, with Check, Allot or Borrow.
//   - What holds memory or adds rows tells its session's Account.
//   - A watcher reads the size of the real heap, and fails the statement that is most to blame.
//
// Invariants:
//   - Nothing is refused because of garbage: the heap is collected first.
//   - A request below Large is always granted, and the watcher fails no statement shorter than its period.
//   - Rows are refused at a lower level than statements are, so a full server can be read and emptied.
package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Large is the least size that is worth asking for.
const Large = 1 << 20

// A level is a percentage of limit.Memory.
type level int

const (
	step        level = 3  // of growth between two checks of a heap that is nearly full
	significant level = 5  // a statement with less is not to blame
	full        level = 70 // no more rows are added
	crowded     level = 80 // the statement that is most to blame fails
	ceiling     level = 85 // Go's soft limit, and the most up to which requests are granted
	alarming    level = 90 // garbage included: time to collect and look
)

func (l level) bytes() int { return limit.Memory.Get() / 100 * int(l) }

// gauge is a number of bytes that several goroutines use.
type gauge struct{ n atomic.Int64 }

func (g *gauge) get() int          { return int(g.n.Load()) }
func (g *gauge) set(bytes int)     { g.n.Store(int64(bytes)) }
func (g *gauge) add(bytes int) int { return int(g.n.Add(int64(bytes))) }

var heap struct {
	used     gauge // as last measured, garbage included
	stacks   gauge // the part of used that they take
	promised gauge // granted, and perhaps not yet allocated
	// holders counts the running statements that hold a Large amount, and held adds that up.
	holders, held gauge

	collecting  sync.Mutex
	collections atomic.Int64 // that have started
	live        int          // as of the last of those; guarded by collecting
}

// measure returns the size of the heap and the stacks: as it is, and as of the last collection.
func measure() (used, live int) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	stacks := samples[2].Value.Uint64()
	used = int(samples[0].Value.Uint64() + stacks)
	heap.used.set(used)
	heap.stacks.set(int(stacks))
	return used, int(samples[1].Value.Uint64() + stacks)
}

// Stacks returns the size of all goroutines' stacks, as of the watcher's last look.
func Stacks() int { return heap.stacks.get() }

// collect returns the size of the heap without garbage. Callers that wait together share a collection.
func collect() int {
	before := heap.collections.Load()
	heap.collecting.Lock()
	defer heap.collecting.Unlock()
	if heap.collections.Load() == before {
		heap.collections.Add(1)
		runtime.GC()
		used, live := measure()
		heap.live = min(used, live)
		countHolders()
	}
	return heap.live
}

func exhausted() *pgerr.Error {
	watcher.surplus.Store(true)
	return pgerr.New(pgerr.OutOfMemory, "out of memory").WithHint("The server's limit is %s, %d MB.", limit.Memory.Name, limit.Memory.Get()>>20)
}

// Check fails unless the heap has room for that many more bytes. It is cheap enough for a loop in
// which something grows.
func Check(bytes int) error {
	if bytes < Large || heap.used.get()+heap.promised.get()+withRivals(bytes) <= alarming.bytes() {
		return nil
	}
	if bytes <= ceiling.bytes() && collect()+heap.promised.get()+withRivals(bytes) <= ceiling.bytes() {
		return nil
	}
	return exhausted().WithDetail("Failed on request of size %d.", bytes)
}

// withRivals adds to a request what other statements that hold memory may take before the heap is
// measured again. Each may double what it holds; counting no more than the request for each lets the
// smaller requests through.
func withRivals(bytes int) int {
	return bytes + min(max(heap.holders.get()-1, 0)*bytes, heap.held.get())
}

// Borrow is Check that keeps the room free for the caller until it calls giveBack.
func Borrow(bytes int) (giveBack func(), err error) {
	if bytes < Large {
		return func() {}, nil
	}
	borrowing.Lock()
	defer borrowing.Unlock()
	measure()
	if err := Check(bytes); err != nil {
		return nil, err
	}
	heap.promised.add(bytes)
	return func() {
		measure()
		heap.promised.add(-bytes)
	}, nil
}

// borrowing keeps two callers from being given the same room.
var borrowing sync.Mutex

// Allot is Borrow for memory that the caller allocates at once, after which the heap shows it.
func Allot(bytes int) error {
	if bytes < Large {
		return nil
	}
	giveBack, err := Borrow(bytes)
	if err == nil {
		time.AfterFunc(period, giveBack)
	}
	return err
}
