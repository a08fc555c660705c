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
func Run[T any](ctx context.Context, work func() (T, error)) (T, error) { return Start(work).Wait(ctx) }

// Task is work under way, for a caller who has more to do before Run would return.
type Task[T any] struct {
	done  chan struct{}
	value T
	err   error
	fault any
}

// Start is the first half of Run.
func Start[T any](work func() (T, error)) *Task[T] {
	t := &Task[T]{done: make(chan struct{})}
	go func() {
		defer func() {
			t.fault = recover()
			close(t.done)
		}()
		// Once the caller's transaction has ended, the input may be in a file that is no longer mapped.
		debug.SetPanicOnFault(true)
		t.value, t.err = work()
	}()
	return t
}

// Wait is the second half of Run.
func (t *Task[T]) Wait(ctx context.Context) (T, error) {
	select {
	case <-t.done:
		if t.fault != nil {
			panic(t.fault)
		}
		return t.value, t.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
