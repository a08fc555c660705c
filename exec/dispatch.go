package exec

import (
	"cmp"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/explain"
)

// describe returns the columns of a statement that has been analyzed, or nil if it returns no rows.
func (s *Session) describe(st *statement) ([]Column, error) {
	switch n := st.node.GetNode().(type) {
	case *pg.Node_VariableShowStmt:
		columns, _, err := s.show(n.VariableShowStmt)
		return columns, err
	case *pg.Node_FetchStmt:
		if p := s.portals.byName[n.FetchStmt.Portalname]; p != nil && !n.FetchStmt.Ismove {
			return p.stmt.columns, nil
		}
		return nil, nil
	case *pg.Node_ExecuteStmt:
		if prepared := s.statements[n.ExecuteStmt.Name]; prepared != nil {
			return prepared.columns, nil
		}
		return nil, nil
	case *pg.Node_ExplainStmt:
		options, err := explain.ParseOptions(n.ExplainStmt.Options)
		return []Column{{Field: options.Field()}}, err
	case *pg.Node_CallStmt:
		return callColumns(st.query), nil
	case *pg.Node_DeclareCursorStmt:
		return nil, nil
	}
	if _, defines := ddl.Handles(st.node); defines {
		return nil, nil
	}
	return st.columns, nil
}

// run starts a portal's statement. It completes one that returns no rows.
func (s *Session) run(p *portal) (result, error) {
	st := p.stmt
	if query := queryIn(st.node); query != nil {
		if err := s.analyze(st); err != nil {
			return result{}, err
		}
		if st.node.GetCallStmt() != nil {
			return s.runCall(st.binding, p.params)
		}
		if query == st.node {
			return s.runQuery(st.binding, p.params)
		}
	}
	switch n := st.node.Node.(type) {
	case *pg.Node_VariableShowStmt:
		_, values, err := s.show(n.VariableShowStmt)
		return result{tag: "SHOW", rows: cursor.Over(&s.env, values...)}, err
	case *pg.Node_FetchStmt:
		return s.fetch(n.FetchStmt)
	case *pg.Node_ExecuteStmt:
		return s.executePrepared(n.ExecuteStmt)
	case *pg.Node_ExplainStmt:
		return s.explain(n.ExplainStmt, p)
	}
	tag, err := s.runCommand(p)
	return result{tag: tag}, err
}

// runCommand runs a statement that returns no rows.
func (s *Session) runCommand(p *portal) (tag string, err error) {
	if err := s.refuseIfRestricted(p.stmt.node); err != nil {
		return "", err
	}
	switch n := p.stmt.node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return s.controlBlock(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		return s.runSet(n.VariableSetStmt)
	case *pg.Node_DiscardStmt:
		return s.discard(n.DiscardStmt)
	case *pg.Node_PrepareStmt:
		return "PREPARE", s.runPrepare(n.PrepareStmt)
	case *pg.Node_DeallocateStmt:
		return s.deallocate(n.DeallocateStmt)
	case *pg.Node_DeclareCursorStmt:
		return "DECLARE CURSOR", s.declare(n.DeclareCursorStmt, p)
	case *pg.Node_ClosePortalStmt:
		return s.closeCursor(n.ClosePortalStmt)
	case *pg.Node_LockStmt:
		return "LOCK TABLE", s.lockTables(n.LockStmt)
	case *pg.Node_DoStmt:
		return "DO", s.runDo(n.DoStmt)
	case *pg.Node_ConstraintsSetStmt:
		return "SET CONSTRAINTS", s.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_CopyStmt:
		return s.copy(n.CopyStmt)
	case *pg.Node_CreatedbStmt:
		return "CREATE DATABASE", s.createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return "DROP DATABASE", s.dropDatabase(n.DropdbStmt)
	case *pg.Node_VacuumStmt:
		return s.maintain(n.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		return "CHECKPOINT", s.checkpoint()
	case *pg.Node_ListenStmt, *pg.Node_UnlistenStmt, *pg.Node_NotifyStmt:
		return s.runNotify(p.stmt.node)
	}
	if rename := p.stmt.node.GetRenameStmt(); rename.GetRenameType() == pg.ObjectType_OBJECT_DATABASE {
		return "ALTER DATABASE", s.renameDatabase(rename.Subname, rename.Newname)
	}
	return s.runDDL(p)
}

var (
	capital = regexp.MustCompile(`\B[A-Z][a-z]`)
	// irregularNames has the statements whose parse nodes are not named after their keywords.
	irregularNames = map[string]string{
		"AlterObjectSchema": "ALTER ... SET SCHEMA", "AlterOwner": "ALTER ... OWNER TO", "CreateTrig": "CREATE TRIGGER",
		"Define": "CREATE AGGREGATE, COLLATION, OPERATOR or TEXT SEARCH", "Rename": "ALTER ... RENAME",
		"Rule": "CREATE RULE", "CreateStats": "CREATE STATISTICS", "CreateEventTrig": "CREATE EVENT TRIGGER",
		"CreateFdw": "CREATE FOREIGN DATA WRAPPER", "CreateRange": "CREATE TYPE AS RANGE", "SecLabel": "SECURITY LABEL",
	}
)

// statementName says what kind of statement node is, for a refusal.
func statementName(node *pg.Node) string {
	message := node.ProtoReflect()
	kind := message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Message().Name()
	name := strings.TrimSuffix(string(kind), "Stmt")
	return cmp.Or(irregularNames[name], strings.ToUpper(capital.ReplaceAllString(name, " $0")))
}
