// Package detach lets a statement be cancelled during work that cannot poll, such as the C parser
// or one library call on a huge value. The work is left to finish by itself.
//
// Invariant: such work is bounded by the size of its input, and uses nothing that its caller changes.
package detach

import (
	"context"
	"runtime/debug"
)

// Run returns the result of work, unless ctx ends first. A panic of work becomes the caller's.
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
		fault any
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.fault = recover()
			done <- o
		}()
		// Once the caller's transaction has ended, the input may be in a file that is no longer mapped.
		debug.SetPanicOnFault(true)
		o.value, o.err = work()
	}()
	select {
	case o := <-done:
		if o.fault != nil {
			panic(o.fault)
		}
		return o.value, o.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
