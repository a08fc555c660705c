package transaction

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Control runs BEGIN, COMMIT, SAVEPOINT and their kin. The caller sets the modes that BEGIN names.
func (t *Transaction) Control(stmt *pg.TransactionStmt) (tag string, err error) {
	switch stmt.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		t.beginBlock()
		return "BEGIN", nil
	case pg.TransactionStmtKind_TRANS_STMT_START:
		t.beginBlock()
		return "START TRANSACTION", nil
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return t.endBlock("COMMIT", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return t.endBlock("ROLLBACK", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return "SAVEPOINT", t.addSavepoint(stmt.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return "RELEASE", t.releaseSavepoint(stmt.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return "ROLLBACK", t.rollbackToSavepoint(stmt.SavepointName)
	}
	return "", pgerr.Unsupported("two-phase commit")
}

func (t *Transaction) beginBlock() {
	if t.status == backend.OpenBlock {
		t.backend.Notify(pgerr.Warning(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	t.status = backend.OpenBlock
}

func (t *Transaction) endBlock(verb string, chain bool) (tag string, err error) {
	switch {
	case t.status == backend.NoBlock && chain:
		return "", NeedsBlock(verb + " AND CHAIN")
	case t.status == backend.NoBlock:
		t.backend.Notify(pgerr.Warning(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	case t.status == backend.FailedBlock:
		verb = "ROLLBACK"
	}
	modes := t.Settings().Transaction
	if verb == "COMMIT" {
		err = t.Commit()
	} else {
		t.Rollback()
	}
	if chain && err == nil {
		t.Begin()
		t.inherit(modes)
		t.status = backend.OpenBlock
	}
	return verb, err
}

// inherit gives a new transaction the modes of the one that it is chained to. Not even a failure takes them back.
func (t *Transaction) inherit(modes settings.Modes) {
	t.backend.Settings.SetModes(modes)
	t.savepoints[0].settings = t.backend.Settings.Mark
}

// InBlock reports whether anything can follow the current statement in its transaction.
func (t *Transaction) InBlock() bool {
	return t.status != backend.NoBlock || t.Shared || t.Frame.Depth > 0
}

// NeedsBlock is the error for a statement that makes no sense outside a block.
func NeedsBlock(statement string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", statement)
}

// WarnOutsideBlock is for a statement that has no lasting effect outside a block.
func (t *Transaction) WarnOutsideBlock(statement string) {
	if !t.InBlock() {
		t.backend.Warn(NeedsBlock(statement))
	}
}

// RefuseInBlock guards a statement that cannot be rolled back.
func (t *Transaction) RefuseInBlock(statement string) error {
	if t.InBlock() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", statement)
	}
	return nil
}

// RefuseIfReadOnly guards a statement that writes.
func (t *Transaction) RefuseIfReadOnly(statement string) error {
	if t.Settings().Transaction.ReadOnly == "on" {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", statement)
	}
	return nil
}

// CheckModes refuses a change of modes that comes too late in the transaction, or that would if it
// were put off until after a query.
func (t *Transaction) CheckModes(before, after settings.Modes, putOff bool) error {
	var early, nested string
	switch {
	case before.Isolation != after.Isolation:
		early = "SET TRANSACTION ISOLATION LEVEL must be called before any query"
		nested = "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction"
	case before.Deferrable != after.Deferrable:
		early = "SET TRANSACTION [NOT] DEFERRABLE must be called before any query"
		nested = "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction"
	case before.ReadOnly == "on" && after.ReadOnly == "off":
		early = "transaction read-write mode must be set before any query"
		nested = "cannot set transaction read-write mode inside a read-only transaction"
	default:
		return nil
	}
	switch {
	case putOff || t.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s", early)
	case len(t.savepoints) > 1:
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s", nested)
	}
	return nil
}
