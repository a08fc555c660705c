package functions

import (
	"cmp"

	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// reportingStep is by how much the count may change before the session's account hears of it.
const reportingStep = memory.Large / 4

// Reserve counts memory that the statement holds, or gives it back if bytes is negative.
func (e *Env) Reserve(bytes int) error {
	if e.reserved += bytes; e.MemoryLimit > 0 && e.reserved > e.MemoryLimit && bytes > 0 {
		e.report()
		return pgerr.New(pgerr.OutOfMemory, "out of memory").
			WithDetail("The statement needs more than its limit of %d MB.", e.MemoryLimit>>20).
			WithHint("The limit is pgflat.max_query_memory.")
	}
	if grown := e.reserved > e.reported; e.report() && grown {
		// An array that doubles takes as much again as it holds.
		return cmp.Or(memory.Check(e.reserved), e.Interrupted())
	}
	return nil
}

// Reserved returns how much memory is counted.
func (e *Env) Reserved() int { return e.reserved }

// Release gives back memory that Reserve counted.
func (e *Env) Release(bytes int) {
	e.reserved -= bytes
	e.report()
}

// Pass is Reserve for memory that is needed only until the next batch.
func (e *Env) Pass(bytes int) error {
	defer e.Release(bytes)
	return e.Reserve(bytes)
}

// Store counts rows that the transaction is about to add, and fails if the server is full.
func (e *Env) Store(bytes int) error {
	if e.Memory == nil {
		return nil
	}
	return e.Memory.Write(bytes)
}

// Keep fails if the server has no room for one more thing that outlasts its statement.
func (e *Env) Keep() error {
	if e.Memory == nil {
		return nil
	}
	return e.Memory.Keep()
}

// report tells the account of the count, if that has changed enough.
func (e *Env) report() (told bool) {
	if change := e.reserved - e.reported; max(change, -change) < reportingStep || e.Memory == nil {
		return false
	}
	e.reported = e.reserved
	e.Memory.Hold(e.reserved)
	return true
}
