package exec

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
)

// Status is the letter by which the protocol tells the state of a transaction block.
type Status byte

// block says whether the client has asked for the transaction with BEGIN.
type block uint8

const (
	noBlock block = iota
	openBlock
	failedBlock // takes nothing but its end, or a rollback to a savepoint
)

var (
	statuses   = [...]Status{noBlock: 'I', openBlock: 'T', failedBlock: 'E'}
	isolations = map[string]storage.Isolation{"repeatable read": storage.RepeatableRead, "serializable": storage.Serializable}
)

// transaction is a session's current transaction. Outside a block it lasts for one simple query, or
// until Sync.
type transaction struct {
	*storage.Tx   // nil between transactions
	block         block
	shared        bool // by several statements, even if not in a block
	queried       bool // has taken a snapshot
	notifications []notify.Request
	deferred      after.Deferred
	// savepoints starts with a nameless one for the beginning of the transaction.
	savepoints []savepoint
}

type savepoint struct {
	name          string
	storage       storage.Savepoint
	settings      settings.Mark
	portals       int
	notifications int
	deferred      after.Deferred
}

// begin makes sure that there is a transaction.
func (s *Session) begin() {
	if s.tx.Tx != nil {
		return
	}
	s.settings.Begin()
	start := savepoint{settings: s.settings.Mark, portals: s.portals.opened}
	s.tx = transaction{Tx: s.db.BeginAs(s.locks), savepoints: append(s.tx.savepoints[:0], start)}
	s.tx.Derive = s.derive
	s.codec.Now = s.env.StatementStart
	s.settingsChanged()
}

// enter is begin for a statement, which a failed block may refuse. node is nil for an empty one.
func (s *Session) enter(node *pg.Node) error {
	s.begin()
	s.activity.run(s.text, s.env.StatementStart, s.codec.Now, s.settings.Current())
	if s.tx.block != failedBlock || node == nil {
		return nil
	}
	switch node.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return nil
	}
	return pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

// snapshot returns what a statement that starts now may see.
func (s *Session) snapshot() *storage.Snapshot {
	if !s.tx.queried {
		s.tx.Isolation, s.tx.queried = isolations[s.settings.Current().Transaction.Isolation], true
	}
	if s.calls.readOnly && s.tx.Running != nil {
		return s.tx.Running
	}
	return s.tx.Snapshot()
}

// commitUnlessInBlock ends a transaction that the client did not ask for.
func (s *Session) commitUnlessInBlock() error {
	if s.tx.Tx == nil || s.tx.block != noBlock {
		return nil
	}
	return s.commit()
}

func (s *Session) commit() error {
	s.tx.block = noBlock // so that Abort, after a failure, ends the transaction
	s.tx.deferred.End()
	if err := s.runDeferred(); err != nil {
		return err
	}
	if err := s.portals.outliveTransaction(s.tx.savepoints[0].portals); err != nil {
		return err
	}
	if err := s.settleTemporary(); err != nil {
		return err
	}
	if err := s.tx.Commit(); err != nil {
		return err
	}
	s.settings.Commit()
	s.deliverNotifications()
	s.endTransaction()
	return nil
}

func (s *Session) rollback() {
	if s.tx.Tx != nil {
		s.rollbackTo(0)
		s.tx.Rollback()
		s.endTransaction()
	}
}

func (s *Session) endTransaction() {
	s.tx = transaction{savepoints: s.tx.savepoints[:0]}
	s.lockEpoch++
	s.settingsChanged()
	s.env.Memory.EndWrites()
	if len(s.portals.byName) == 0 { // a failed statement may not have returned its memory
		s.env.Release(s.env.Reserved())
	}
}

// rollbackTo returns to savepoint i, which stays.
func (s *Session) rollbackTo(i int) {
	s.tx.savepoints = slices.Delete(s.tx.savepoints, i+1, len(s.tx.savepoints))
	sp := &s.tx.savepoints[i]
	s.portals.closeSince(sp.portals)
	s.tx.notifications = s.tx.notifications[:sp.notifications]
	s.tx.RollbackTo(sp.storage)
	s.tx.deferred = sp.deferred
	s.lockEpoch++
	s.settings.Mark = sp.settings
	s.settingsChanged()
}

// Abort must follow every error. It undoes what can no longer be committed, so that the locks are
// free even if the client takes its time to end the block.
func (s *Session) Abort() {
	if s.tx.block == noBlock {
		s.rollback()
		return
	}
	s.rollbackTo(len(s.tx.savepoints) - 1)
	s.tx.block = failedBlock
}

// inBlock reports whether anything can follow the current statement in its transaction.
func (s *Session) inBlock() bool { return s.tx.block != noBlock || s.tx.shared || s.calls.depth > 0 }

func needsBlock(statement string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", statement)
}

func (s *Session) warnOutsideBlock(statement string) {
	if !s.inBlock() {
		s.notify(warning(needsBlock(statement)))
	}
}

// refuseInBlock guards a statement that cannot be rolled back.
func (s *Session) refuseInBlock(statement string) error {
	if s.inBlock() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", statement)
	}
	return nil
}

func (s *Session) refuseIfReadOnly(statement string) error {
	if s.settings.Current().Transaction.ReadOnly == "on" {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", statement)
	}
	return nil
}
