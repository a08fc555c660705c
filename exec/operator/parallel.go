package operator

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// needsSession reports whether a node of an expression may be computed only by the session's own
// goroutine. Any other needs no more than a copy of the Env, while the session waits.
func needsSession(e *expr.Expr) bool {
	switch f := e.Func; {
	case e.Kind == expr.Subplan || e.Type.NamesObjects():
		return true
	case f == nil:
		return false
	default:
		return f.OID != 0 || f.Volatility == expr.Volatile || f.Volatility == expr.Stable && !builtin.Of(f).SelfContained
	}
}

// inParallel does work for 0 to n-1, and fails as it would in that order.
func inParallel(workers, n int, work func(i int) error) error {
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
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(loop)
	}
	loop()
	helpers.Wait()
	return cmp.Or(errs...)
}
