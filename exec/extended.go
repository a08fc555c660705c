package exec

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Description is the shape of a statement or portal.
type Description struct {
	Params  []types.OID
	Columns []statement.Column // nil if it returns no rows; a row may also have no columns
	Formats portal.Formats
}

// Parse prepares a statement. The empty name is that of a statement which the next replaces.
func (s *Session) Parse(name, text string, paramTypes []types.OID) error {
	s.wake()
	defer s.startTimeout()()
	if s.backend.Text = text; name == "" {
		s.CloseStatement("")
	}
	statements, err := s.parse(text, append([]types.OID{}, paramTypes...))
	switch {
	case err != nil:
		return err
	case len(statements) > 1:
		return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case len(statements) == 0:
		statements = []*statement.Statement{{Declared: paramTypes}}
	}
	if err := s.tx.Enter(statements[0].Node); err != nil {
		return err
	}
	return s.commands.Prepare(name, statements[0])
}

// Bind makes a portal of a prepared statement. It keeps none of values.
func (s *Session) Bind(name, prepared string, values [][]byte, valueFormats, resultFormats portal.Formats) error {
	s.wake()
	defer s.startTimeout()()
	st, err := s.statements.Find(prepared)
	switch {
	case err != nil:
		return err
	case !valueFormats.Fit(len(values)):
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d parameter formats but %d parameters", len(valueFormats), len(values))
	case len(values) != len(st.Declared):
		return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(values), prepared, len(st.Declared))
	}
	columns, err := s.revalidate(st)
	if err != nil {
		return err
	}
	if columns != nil && !resultFormats.Fit(len(columns)) {
		return pgerr.New(pgerr.ProtocolViolation, "bind message has %d result formats but query has %d columns", len(resultFormats), len(columns))
	}
	if err := cmp.Or(valueFormats.CheckCodes(), resultFormats.CheckCodes()); err != nil {
		return err
	}
	p := &portal.Portal{Name: name, Statement: st, Formats: resultFormats}
	if err := p.DecodeParams(s.env.Context, values, valueFormats); err != nil {
		return err
	}
	if err := s.commands.Keep(p); err != nil {
		return err
	}
	if st.IsPlainQuery() && !statement.Writes(st.Query) {
		return p.Start(s.commands) // a reader's snapshot dates from here
	}
	return nil
}

// DescribeStatement returns the types of a prepared statement's parameters and results.
func (s *Session) DescribeStatement(name string) (d Description, err error) {
	s.wake()
	defer s.startTimeout()()
	st, err := s.statements.Find(name)
	if err == nil {
		d.Params = st.Declared
		d.Columns, err = s.revalidate(st)
	}
	return d, err
}

// DescribePortal returns the types and formats of a portal's results.
func (s *Session) DescribePortal(name string) (d Description, err error) {
	s.wake()
	p, err := s.resumePortal(name)
	if err == nil {
		d.Formats = p.Formats
		d.Columns, err = s.commands.Describe(p.Statement)
	}
	return d, err
}

// Execute runs a portal, and stops after limit rows if that is above zero.
func (s *Session) Execute(name string, limit int) (suspended bool, err error) {
	s.wake()
	defer s.startTimeout()()
	p, err := s.resumePortal(name)
	if err != nil {
		return false, err
	}
	if p.Statement.Node == nil {
		s.client.Complete("")
		return false, nil
	}
	tag, suspended, err := s.deliver(p, cmp.Or(int64(max(limit, 0)), cursor.All))
	if err == nil && !suspended {
		s.tx.Shared = s.tx.Store != nil // with whatever else comes before Sync
		s.client.Complete(tag)
	}
	return suspended, err
}

// Sync ends a run of extended messages, and commits them unless they are in a block.
func (s *Session) Sync() error {
	s.wake()
	return s.tx.CommitUnlessInBlock()
}

// CloseStatement forgets a prepared statement, if it exists.
func (s *Session) CloseStatement(name string) { s.statements.Close(name) }

// ClosePortal closes a portal, if it exists.
func (s *Session) ClosePortal(name string) { s.portals.Close(name) }

// resume starts the work for a message about a statement.
func (s *Session) resume(st *statement.Statement) error {
	s.backend.Text = st.Text
	return s.tx.Enter(st.Node)
}

func (s *Session) resumePortal(name string) (*portal.Portal, error) {
	p, err := s.portals.Find("portal", name)
	if err != nil {
		return nil, err
	}
	return p, s.resume(p.Statement)
}

// revalidate makes sure that st may run and still means what it did, and returns its columns.
func (s *Session) revalidate(st *statement.Statement) ([]statement.Column, error) {
	if err := s.resume(st); err != nil {
		return nil, err
	}
	if err := s.runner.Analyze(st); err != nil {
		return nil, err
	}
	return s.commands.Describe(st)
}
