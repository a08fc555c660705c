package exec

import (
	"cmp"
	"fmt"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Parse prepares a statement. The empty name is that of a statement which the next replaces.
func (s *Session) Parse(name, text string, paramTypes []types.OID) error {
	s.wake()
	defer s.startTimeout()()
	if s.text = text; name == "" {
		s.CloseStatement("")
	}
	statements, err := s.parse(text, append([]types.OID{}, paramTypes...))
	switch {
	case err != nil:
		return err
	case len(statements) > 1:
		return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case len(statements) == 0:
		statements = []*statement{{declared: paramTypes}}
	}
	if err := s.enter(statements[0].node); err != nil {
		return err
	}
	return s.addStatement(name, statements[0])
}

// resume starts the work for a message about a statement.
func (s *Session) resume(st *statement) error {
	s.text = st.text
	return s.enter(st.node)
}

// Bind makes a portal of a prepared statement. It keeps none of values.
func (s *Session) Bind(name, statementName string, values [][]byte, valueFormats, resultFormats Formats) error {
	s.wake()
	defer s.startTimeout()()
	st, err := s.findStatement(statementName)
	switch {
	case err != nil:
		return err
	case !valueFormats.fit(len(values)):
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d parameter formats but %d parameters", len(valueFormats), len(values))
	case len(values) != len(st.declared):
		return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(values), statementName, len(st.declared))
	}
	columns, err := s.revalidate(st)
	if err != nil {
		return err
	}
	if columns != nil && !resultFormats.fit(len(columns)) {
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d result formats but query has %d columns", len(resultFormats), len(columns))
	}
	if err := cmp.Or(valueFormats.checkCodes(), resultFormats.checkCodes()); err != nil {
		return err
	}
	p := &portal{name: name, stmt: st, formats: resultFormats, created: s.env.StatementStart}
	if p.params, err = s.decodeParams(p, values, valueFormats); err != nil {
		return err
	}
	if err := s.keepOneMore(name); err != nil {
		return err
	}
	if err := s.portals.add(p, s.engine.defaults.Server.MaxPortals); err != nil {
		return err
	}
	if queryIn(st.node) == st.node && st.query != nil && !writes(st.query) && st.node.GetCallStmt() == nil {
		return s.start(p) // a reader's snapshot dates from here
	}
	return nil
}

// revalidate makes sure that st may run and still means what it did, and returns its columns.
func (s *Session) revalidate(st *statement) ([]Column, error) {
	if err := s.resume(st); err != nil {
		return nil, err
	}
	if err := s.analyze(st); err != nil {
		return nil, err
	}
	return s.describe(st)
}

func (s *Session) decodeParams(p *portal, values [][]byte, formats Formats) ([]*types.Column, error) {
	params := make([]*types.Column, len(values))
	for i, value := range values {
		params[i] = p.stmt.params[i].NewColumn(1)
		if err := s.decodeParam(params[i], value, formats.Binary(i)); err != nil {
			return nil, inParam(pgerr.From(err), p.name, i+1, formats.Binary(i))
		}
	}
	return params, nil
}

func (s *Session) decodeParam(param *types.Column, value []byte, binary bool) error {
	switch {
	case value == nil:
		param.AppendNull()
		return nil
	case binary:
		return param.ParseBinary(&s.codec, value, types.NoTypmod)
	}
	if err := types.CheckEncoding(value); err != nil {
		return err
	}
	return param.ParseText(&s.codec, value, types.NoTypmod)
}

// inParam says which parameter e is about, but not its value.
func inParam(e *pgerr.Error, portalName string, number int, binary bool) error {
	if e.Where = fmt.Sprintf("unnamed portal parameter $%d", number); portalName != "" {
		e.Where = fmt.Sprintf(`portal "%s" parameter $%d`, portalName, number)
	}
	if !binary {
		e.Where += " = '...'"
	} else if e.Message == "incorrect binary data format" {
		e.Message += fmt.Sprintf(" in bind parameter %d", number)
	}
	return e
}

// DescribeStatement returns the types of a prepared statement's parameters and results.
func (s *Session) DescribeStatement(name string) (d Description, err error) {
	s.wake()
	defer s.startTimeout()()
	st, err := s.findStatement(name)
	if err == nil {
		d.Params = st.declared
		d.Columns, err = s.revalidate(st)
	}
	return d, err
}

// DescribePortal returns the types and formats of a portal's results.
func (s *Session) DescribePortal(name string) (d Description, err error) {
	s.wake()
	p, err := s.resumePortal(name)
	if err == nil {
		d.Formats = p.formats
		d.Columns, err = s.describe(p.stmt)
	}
	return d, err
}

func (s *Session) resumePortal(name string) (*portal, error) {
	p, err := s.portals.find("portal", name)
	if err != nil {
		return nil, err
	}
	return p, s.resume(p.stmt)
}

// Execute runs a portal, and stops after limit rows if that is above zero.
func (s *Session) Execute(name string, limit int) (suspended bool, err error) {
	s.wake()
	defer s.startTimeout()()
	p, err := s.resumePortal(name)
	if err != nil {
		return false, err
	}
	if p.stmt.node == nil {
		s.client.Complete("")
		return false, nil
	}
	tag, suspended, err := s.deliver(p, cmp.Or(int64(max(limit, 0)), cursor.All))
	if err == nil && !suspended {
		s.tx.shared = s.tx.Tx != nil // with whatever else comes before Sync
		s.client.Complete(tag)
	}
	return suspended, err
}

// Sync ends a run of extended messages, and commits them unless they are in a block.
func (s *Session) Sync() error {
	s.wake()
	return s.commitUnlessInBlock()
}

// CloseStatement forgets a prepared statement, if it exists.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }

// ClosePortal closes a portal, if it exists.
func (s *Session) ClosePortal(name string) { s.portals.close(name) }
