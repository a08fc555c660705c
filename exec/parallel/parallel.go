// Package parallel lends a statement other cores for a moment.
//
// Invariants:
//   - Its goroutines have ended when a call returns, and the session waits meanwhile.
//   - The outcome is what one core would give, and a panic becomes the statement's error.
package parallel

import (
	"cmp"
	"sync/atomic"

	"github.com/pgflat/pgflat/internal/crew"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// Do does work for 0 to n-1, and fails as it would in that order.
func Do(workers, n int, work func(i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	attempt := func(i int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = pgerr.New(pgerr.InternalError, "parallel work failed: %v", cause)
			}
		}()
		defer pgerr.Catch(&err)
		return disk.Reading(func() error { return work(i) })
	}
	loop := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			if errs[i] = attempt(i); errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	crew.Run(workers, loop)
	return cmp.Or(errs...)
}
