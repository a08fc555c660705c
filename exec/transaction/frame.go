package transaction

import (
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Frame is what the innermost running function may do with the transaction.
type Frame struct {
	Depth   int
	Catalog *catalog.Catalog // as of the call
	// ReadOnly is set within a function that is not volatile. It reads its caller's snapshot.
	ReadOnly bool
	// MayCommit is set within CALL and DO, while no block, query or handler encloses them.
	MayCommit bool
	// InCommand is set within such a CALL or DO, even while a handler encloses the statement.
	InCommand bool
}

// Atomically forbids COMMIT and ROLLBACK until restore is called.
func (f *Frame) Atomically() (restore func()) {
	outer := f.MayCommit
	f.MayCommit = false
	return func() { f.MayCommit = outer }
}

// Restart is COMMIT or ROLLBACK in a procedure, which goes on in a new transaction.
func (t *Transaction) Restart(commit, chain bool) error {
	if !t.Frame.MayCommit {
		return pgerr.New(pgerr.InvalidTransactionTermination, "invalid transaction termination")
	}
	modes := t.Settings().Transaction
	if !commit {
		t.Rollback()
	} else if err := t.Commit(); err != nil {
		return err
	}
	t.Begin()
	t.env.Now = time.Now() // this one does not start with a statement of the client
	if chain {
		t.inherit(modes)
	}
	return nil
}
