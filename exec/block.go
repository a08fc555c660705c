package exec

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// controlBlock runs BEGIN, COMMIT, SAVEPOINT and their kin.
func (s *Session) controlBlock(stmt *pg.TransactionStmt) (tag string, err error) {
	switch stmt.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", s.beginBlock(stmt.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", s.beginBlock(stmt.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return s.endBlock("COMMIT", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return s.endBlock("ROLLBACK", stmt.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return "SAVEPOINT", s.addSavepoint(stmt.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return "RELEASE", s.releaseSavepoint(stmt.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return "ROLLBACK", s.rollbackToSavepoint(stmt.SavepointName)
	}
	return "", pgerr.Unsupported("two-phase commit")
}

func (s *Session) beginBlock(modes []*pg.Node) error {
	if s.tx.block == openBlock {
		s.notify(pgerr.Warning(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	s.tx.block = openBlock
	return s.setModes("", modes, false)
}

func (s *Session) endBlock(verb string, chain bool) (tag string, err error) {
	switch {
	case s.tx.block == noBlock && chain:
		return "", needsBlock(verb + " AND CHAIN")
	case s.tx.block == noBlock:
		s.notify(pgerr.Warning(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	case s.tx.block == failedBlock:
		verb = "ROLLBACK"
	}
	modes := s.settings.Current().Transaction
	if verb == "COMMIT" {
		err = s.commit()
	} else {
		s.rollback()
	}
	if chain && err == nil {
		s.begin()
		s.settings.SetModes(modes)
		s.tx.block = openBlock
	}
	return verb, err
}

func (s *Session) addSavepoint(name string) error {
	if s.tx.block == noBlock {
		return needsBlock("SAVEPOINT")
	}
	s.tx.savepoints = append(s.tx.savepoints, s.savepoint(name))
	return nil
}

func (s *Session) savepoint(name string) savepoint {
	return savepoint{name, s.tx.Savepoint(), s.settings.Mark, s.portals.opened, len(s.tx.notifications), s.tx.deferred}
}

func (s *Session) releaseSavepoint(name string) error {
	i, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		s.settings.SetModes(s.tx.savepoints[i].settings.Current().Transaction)
		s.tx.savepoints = slices.Delete(s.tx.savepoints, i, len(s.tx.savepoints))
	}
	return err
}

func (s *Session) rollbackToSavepoint(name string) error {
	i, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err == nil {
		s.rollbackTo(i)
		s.tx.block = openBlock
	}
	return err
}

// findSavepoint returns the newest savepoint of that name.
func (s *Session) findSavepoint(statement, name string) (int, error) {
	if s.tx.block == noBlock {
		return 0, needsBlock(statement)
	}
	for i := len(s.tx.savepoints) - 1; i > 0; i-- {
		if s.tx.savepoints[i].name == name {
			return i, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
}
