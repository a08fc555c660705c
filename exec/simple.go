package exec

import (
	"github.com/pgflat/pgflat/exec/cursor"
)

// Query runs the statements of a simple query. Outside a block they succeed or fail together.
func (s *Session) Query(text string) error {
	s.wake()
	s.CloseStatement("")
	s.ClosePortal("")
	s.text = text
	tag, err := s.runByTemplate(text)
	if tag == "" && err == nil {
		tag, err = s.runText(text)
	}
	if err != nil {
		return err
	}
	// A client must not hear that its last statement is complete and then that the commit failed.
	if err := s.commitUnlessInBlock(); err != nil {
		return err
	}
	s.client.Complete(tag)
	return nil
}

// runByTemplate returns no tag if no template can stand in for the text.
func (s *Session) runByTemplate(text string) (tag string, err error) {
	f := s.cache.match(text)
	if f == nil {
		return "", nil
	}
	defer s.startTimeout()()
	if err := s.enter(f.template.node); err != nil {
		return "", err
	}
	p, err := s.fromTemplate(f)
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
		if len(text) > cacheBytes { // a long script need not keep the trees of what it has done
			statements[i] = nil
		}
	}
	return tag, nil
}

func (s *Session) runSimple(st *statement, hasCompany bool) (tag string, err error) {
	defer s.startTimeout()()
	if err := s.enter(st.node); err != nil {
		return "", err
	}
	s.tx.shared = s.tx.shared || hasCompany
	if tag, err = s.runWhole(&portal{stmt: st}); err == nil && !hasCompany {
		s.learn(st)
	}
	return tag, err
}

// runWhole describes and sends all the rows of a portal, and closes it.
func (s *Session) runWhole(p *portal) (tag string, err error) {
	if err := s.env.Interrupted(); err != nil {
		return "", err
	}
	defer p.close()
	if err := s.start(p); err != nil {
		return "", err
	}
	if p.rows != nil {
		columns, err := s.describe(p.stmt)
		if err != nil {
			return "", err
		}
		if fetch := p.stmt.node.GetFetchStmt(); fetch != nil {
			p.formats = s.portals.byName[fetch.Portalname].formats
		}
		s.client.Describe(columns, p.formats)
	}
	tag, _, err = s.deliver(p, cursor.All)
	return tag, err
}
