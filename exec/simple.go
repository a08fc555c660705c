package exec

import (
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
)

// Query runs the statements of a simple query. Outside a block they succeed or fail together.
func (s *Session) Query(text string) error {
	s.wake()
	s.CloseStatement("")
	s.ClosePortal("")
	s.backend.Text = text
	tag, err := s.runByTemplate(text)
	if tag == "" && err == nil {
		tag, err = s.runText(text)
	}
	if err != nil {
		return err
	}
	// A client must not hear that its last statement is complete and then that the commit failed.
	if err := s.tx.CommitUnlessInBlock(); err != nil {
		return err
	}
	s.client.Complete(tag)
	return nil
}

// runByTemplate returns no tag if no template can stand in for the text.
func (s *Session) runByTemplate(text string) (tag string, err error) {
	if !s.templates.Match(text) {
		return "", nil
	}
	defer s.startTimeout()()
	p, err := s.templates.Portal()
	if p == nil {
		return "", err
	}
	return s.runWhole(p)
}

// runText returns the tag of the last statement, which it does not yet report as complete.
func (s *Session) runText(text string) (tag string, err error) {
	statements, err := s.parse(text, nil)
	if err != nil {
		return "", err
	}
	for i, st := range statements {
		if i > 0 {
			s.client.Complete(tag)
		}
		if tag, err = s.runSimple(st, len(statements) > 1); err != nil {
			return "", err
		}
		if len(text) > statement.CacheBytes { // a long script need not keep the trees of what it has done
			statements[i] = nil
		}
	}
	return tag, nil
}

func (s *Session) runSimple(st *statement.Statement, hasCompany bool) (tag string, err error) {
	defer s.startTimeout()()
	if err := s.tx.Enter(st.Node); err != nil {
		return "", err
	}
	s.tx.Shared = s.tx.Shared || hasCompany
	if hasCompany && s.templates.MatchPart(st) {
		if p, err := s.templates.Portal(); err != nil {
			return "", err
		} else if p != nil {
			return s.runWhole(p)
		}
	}
	if tag, err = s.runWhole(&portal.Portal{Statement: st}); err == nil {
		s.templates.Learn(st)
	}
	return tag, err
}

// runWhole describes and sends all the rows of a portal, and closes it.
func (s *Session) runWhole(p *portal.Portal) (tag string, err error) {
	if err := s.env.Interrupted(); err != nil {
		return "", err
	}
	defer p.Close()
	if err := p.Start(s.commands); err != nil {
		return "", err
	}
	if p.Rows != nil {
		columns, err := s.commands.Describe(p.Statement)
		if err != nil {
			return "", err
		}
		if fetch := p.Statement.Node.GetFetchStmt(); fetch != nil {
			p.Formats = s.portals.Get(fetch.Portalname).Formats
		}
		s.client.Describe(columns, p.Formats)
	}
	tag, _, err = s.deliver(p, cursor.All)
	return tag, err
}
