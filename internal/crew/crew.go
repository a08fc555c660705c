// Package crew runs short work on several cores at once.
//
// Invariants:
//   - Every goroutine has ended when Run returns.
//   - It recovers nothing: work must not panic.
package crew

import "sync"

// Run calls work so many times at once. The caller waits rather than take part, because a goroutine
// that was started last is kept for its parent's core: another takes it only after a nap of about 60 µs.
func Run(workers int, work func()) {
	if workers <= 1 {
		work()
		return
	}
	var all sync.WaitGroup
	for range workers {
		all.Go(work)
	}
	all.Wait()
}
