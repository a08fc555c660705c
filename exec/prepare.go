package exec

import (
	"maps"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
)

// addStatement prepares st under a name. SQL and the protocol share the names.
func (s *Session) addStatement(name string, st *statement) error {
	prepared, err := s.prepare(st)
	if err != nil {
		return err
	}
	if s.statements[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if err := checkRoom(name, len(s.statements), s.engine.defaults.Server.MaxPrepared, "prepared statements", "pgflat.max_prepared_statements"); err != nil {
		return err
	}
	if err := s.keepOneMore(name); err != nil {
		return err
	}
	s.statements[name], prepared.created = prepared, s.env.StatementStart
	return nil
}

func (s *Session) findStatement(name string) (*statement, error) {
	switch st := s.statements[name]; {
	case st != nil:
		return st, nil
	case name == "":
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

func (s *Session) runPrepare(stmt *pg.PrepareStmt) error {
	if queryIn(stmt.Query) == nil {
		return pgerr.Unsupported("PREPARE of this statement")
	}
	binder := bind.New(s.bindEnv(), nil)
	declared := make([]types.OID, len(stmt.Argtypes))
	for i, name := range stmt.Argtypes {
		t, _, err := binder.Type(name.GetTypeName())
		if err != nil {
			return err
		}
		declared[i] = t.OID
	}
	return s.addStatement(stmt.Name, &statement{text: s.text, node: stmt.Query, declared: declared, fromSQL: true})
}

func (s *Session) executePrepared(stmt *pg.ExecuteStmt) (result, error) {
	st, params, err := s.applyArguments(stmt)
	if err != nil {
		return result{}, err
	}
	return s.runQuery(st.binding, params)
}

// applyArguments returns the analyzed query that EXECUTE names, and the values of its parameters.
func (s *Session) applyArguments(stmt *pg.ExecuteStmt) (*statement, []*types.Column, error) {
	st, err := s.findStatement(stmt.Name)
	switch {
	case err != nil:
		return nil, nil, err
	case st.node == nil || queryIn(st.node) != st.node:
		return nil, nil, pgerr.Unsupported("EXECUTE of a utility statement")
	case len(st.declared) > 0 && len(stmt.Params) != len(st.declared):
		return nil, nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(st.declared), len(stmt.Params))
	}
	if err := s.analyze(st); err != nil {
		return nil, nil, err
	}
	binder := bind.New(s.bindEnv(), nil).WithoutParams()
	params := make([]*types.Column, len(st.params))
	for i, t := range st.params {
		argument, err := binder.Argument(stmt.Params[i], t, i)
		if err != nil {
			return nil, nil, err
		}
		if params[i], err = eval.Constant(&s.env, argument); err != nil {
			return nil, nil, err
		}
	}
	return st, params, nil
}

func (s *Session) deallocate(stmt *pg.DeallocateStmt) (tag string, err error) {
	if stmt.Isall {
		s.deallocateAll()
		return "DEALLOCATE ALL", nil
	}
	_, err = s.findStatement(stmt.Name)
	s.CloseStatement(stmt.Name)
	return "DEALLOCATE", err
}

func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.statements, func(name string, _ *statement) bool { return name != "" })
}
