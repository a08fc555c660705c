package search

import (
	"runtime"
	"sync"

	"github.com/pgflat/pgflat/storage/sketch"
)

const (
	// MostInPass is the number of queries beyond which sharing a pass saves next to nothing.
	MostInPass = 128

	// mostSharedK keeps searches that must score many rows from holding up the others.
	mostSharedK = 256
)

// passes lets the searches of a table that arrive during one pass share the next, as commits share
// a sync. Nobody waits while no pass runs.
var passes = queues{waiting: map[*sketch.Sketch][]waiter{}}

type queues struct {
	mu sync.Mutex
	// waiting has an entry for each table that is being searched, by its first sketch.
	waiting map[*sketch.Sketch][]waiter
}

// A waiter is told either that its search is done or that it must lead the next pass.
type waiter struct {
	*search
	leads chan bool
}

// sharedTable identifies the table of a search that is worth sharing: one that is bound by reading
// codes, and has enough of them to keep every core busy.
func (s *search) sharedTable() *sketch.Sketch {
	if len(s.Segments) == 0 || !s.sifts(&s.Segments[0]) || s.bytes < bytesPerWorker*runtime.GOMAXPROCS(0) ||
		s.K > mostSharedK || s.Admit != nil || s.stats.Visited*SparseRatio < len(s.Segments)*len(s.Segments[0].Ordinals) {
		return nil
	}
	return s.Segments[0].Sketch
}

// join returns when s has been run, by this goroutine or another.
func (q *queues) join(table *sketch.Sketch, s *search) {
	self := waiter{s, make(chan bool, 1)}
	q.mu.Lock()
	ahead, busy := q.waiting[table]
	q.waiting[table] = append(ahead, self)
	q.mu.Unlock()
	if busy && !<-self.leads {
		return
	}

	group := q.gather(table)
	searches := make([]*search, len(group))
	for i, w := range group {
		searches[i] = w.search
	}
	defer q.finish(table, group[1:])
	runPass(searches)
}

// gather takes the searches for a pass, the leader's first. A pass leaves no core to the connections
// whose queries have just come in, so it lets those run first; with none, that takes no time.
func (q *queues) gather(table *sketch.Sketch) []waiter {
	for seen := 1; ; {
		runtime.Gosched()
		q.mu.Lock()
		all := q.waiting[table]
		if n := min(len(all), MostInPass); n == seen {
			q.waiting[table] = all[n:]
			q.mu.Unlock()
			return all[:n]
		}
		seen = min(len(all), MostInPass)
		q.mu.Unlock()
	}
}

// finish releases the followers of a pass, and names the leader of the next.
func (q *queues) finish(table *sketch.Sketch, followers []waiter) {
	for _, w := range followers {
		w.leads <- false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if rest := q.waiting[table]; len(rest) > 0 {
		rest[0].leads <- true
	} else {
		delete(q.waiting, table)
	}
}
