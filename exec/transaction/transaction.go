// Package transaction is a session's current transaction: its block, savepoints and locks. It keeps
// together all that a rollback undoes, in storage, settings, portals, notifications and deferred events.
//
// Invariants:
//   - A savepoint holds one mark for each of those, and every kind of rollback goes through rollbackTo.
//   - All that can fail a commit runs before storage commits; notifications go out only after it.
//   - The epoch advances whenever locks may have been given up, so a binding that was locked in the
//     present epoch needs no look at the lock table.
package transaction

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

var isolations = map[string]storage.Isolation{"repeatable read": storage.RepeatableRead, "serializable": storage.Serializable}

// Transaction is a session's transaction, or the lack of one. Outside a block it lasts for one simple
// query, or until Sync.
type Transaction struct {
	state
	Frame Frame
	// TriggerDepth counts the triggers that are running.
	TriggerDepth int32
	Locks        *lock.Holder
	Hooks        Hooks

	epoch   int
	backend *backend.Backend
	env     *functions.Env
	portals *portal.Set
}

// state is what ends with a transaction.
type state struct {
	Store    *storage.Tx // nil between transactions
	Shared   bool        // by several statements, even if not in a block
	Deferred after.Deferred

	status        backend.Status
	queried       bool // has taken a snapshot
	notifications []notify.Request
	// savepoints starts with a nameless one for the beginning of the transaction.
	savepoints []savepoint
}

// Hooks is the work of a transaction that takes SQL to do.
type Hooks struct {
	Derive storage.Deriver
	// RunDeferred and SettleTemporary come before a commit.
	RunDeferred, SettleTemporary func() error
}

// New returns the state of a session that has yet to begin a transaction.
func New(b *backend.Backend, env *functions.Env, portals *portal.Set) *Transaction {
	return &Transaction{
		state: state{status: backend.NoBlock}, Locks: b.DB.Locks().NewHolder(b.PID), epoch: 1, backend: b, env: env, portals: portals,
	}
}

// Status says whether there is a block.
func (t *Transaction) Status() backend.Status { return t.status }

// Settings returns the values in force.
func (t *Transaction) Settings() *settings.Values { return t.backend.Settings.Current() }

// SettingsChanged passes the settings on to what follows them.
func (t *Transaction) SettingsChanged() {
	values, codec := t.Settings(), t.env.Context
	now, resolver, labels := codec.Now, codec.Types, codec.NewLabels
	*codec, t.env.MemoryLimit = values.Codec, values.QueryMemory
	codec.Now, codec.Types, codec.NewLabels, codec.Statement = now, resolver, labels, t.env
	if t.Store == nil {
		t.backend.LimitTransaction(0)
		return
	}
	t.Locks.Timeout = values.Timeouts.Lock
	t.backend.LimitTransaction(values.Timeouts.Transaction)
}

// Catalog returns the newest catalog, with the transaction's own changes.
func (t *Transaction) Catalog() *catalog.Catalog { return t.Store.Catalog() }

// Registry is Catalog for roles and databases. It needs no transaction.
func (t *Transaction) Registry() *acl.Registry {
	if t.Store == nil {
		return t.backend.Roster.Store.Registry()
	}
	return t.Store.Registry()
}

// Begin makes sure that there is a transaction.
func (t *Transaction) Begin() {
	if t.Store != nil {
		return
	}
	t.backend.Settings.Begin()
	t.savepoints = append(t.savepoints, savepoint{settings: t.backend.Settings.Mark, portals: t.portals.Opened()})
	t.Store = t.backend.DB.BeginAs(t.Locks)
	t.Store.Derive = t.Hooks.Derive
	t.env.Now = t.env.StatementStart
	t.SettingsChanged()
}

// Enter is Begin for a statement, which a failed block may refuse. node is nil for an empty one.
func (t *Transaction) Enter(node *pg.Node) error {
	t.Begin()
	t.backend.Active(t.env.StatementStart, t.env.Now)
	if t.status != backend.FailedBlock || node == nil {
		return nil
	}
	switch node.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return nil
	}
	return pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

// Snapshot returns what a statement that starts now may see.
func (t *Transaction) Snapshot() *storage.Snapshot {
	if !t.queried {
		t.Store.Isolation, t.queried = isolations[t.Settings().Transaction.Isolation], true
	}
	if t.Frame.ReadOnly && t.Store.Running != nil {
		return t.Store.Running
	}
	return t.Store.Snapshot()
}

// Request keeps a LISTEN, UNLISTEN or NOTIFY for the commit.
func (t *Transaction) Request(r notify.Request) error {
	if r.Verb != notify.Notify {
		t.notifications = append(t.notifications, r)
		return nil
	}
	if err := r.Check(); err != nil {
		return err
	}
	r.Sender = t.backend.PID
	t.notifications = append(t.notifications, r)
	return t.env.Reserve(r.Bytes())
}

// CommitUnlessInBlock ends a transaction that the client did not ask for.
func (t *Transaction) CommitUnlessInBlock() error {
	if t.Store == nil || t.status != backend.NoBlock {
		return nil
	}
	return t.Commit()
}

// Commit ends the transaction. If it fails, Abort must follow.
func (t *Transaction) Commit() error {
	t.status = backend.NoBlock // so that Abort, after a failure, ends the transaction
	t.Deferred.End()
	if err := t.Hooks.RunDeferred(); err != nil {
		return err
	}
	if err := t.portals.OutliveTransaction(t.savepoints[0].portals); err != nil {
		return err
	}
	if err := t.Hooks.SettleTemporary(); err != nil {
		return err
	}
	t.Store.Asynchronous = t.Settings().CommitsAsynchronously()
	if err := t.Store.Commit(); err != nil {
		return err
	}
	t.backend.Settings.Commit()
	t.backend.Broadcast(t.notifications)
	t.end()
	return nil
}

// Rollback ends the transaction, if there is one.
func (t *Transaction) Rollback() {
	if t.Store != nil {
		t.rollbackTo(0)
		t.Store.Rollback()
		t.end()
	}
}

func (t *Transaction) end() {
	t.state = state{status: backend.NoBlock, savepoints: t.savepoints[:0]}
	t.epoch++
	t.env.NewLabels = nil
	t.SettingsChanged()
	t.env.Memory.EndWrites()
	if t.portals.Len() == 0 { // a failed statement may not have returned its memory
		t.env.Release(t.env.Reserved())
	}
}

// Abort must follow every error. It undoes what can no longer be committed, so that the locks are
// free even if the client takes its time to end the block.
func (t *Transaction) Abort() {
	if t.status == backend.NoBlock {
		t.Rollback()
		return
	}
	t.rollbackTo(len(t.savepoints) - 1)
	t.status = backend.FailedBlock
}
