package exec

// Query runs the statements of a simple query. Outside a block they succeed or fail together.
func (s *Session) Query(text string) error {
	s.wake()
	s.CloseStatement("")
	s.ClosePortal("")
	s.text = text
	statements, err := s.parse(text, nil)
	if err != nil {
		return err
	}
	tag := ""
	for i, st := range statements {
		if i > 0 {
			s.client.Complete(tag)
		}
		if tag, err = s.runSimple(st, len(statements) > 1); err != nil {
			return err
		}
		if len(text) > cacheBytes { // a long script need not keep the trees of what it has done
			statements[i] = nil
		}
	}
	// A client must not hear that its last statement is complete and then that the commit failed.
	if err := s.commitUnlessInBlock(); err != nil {
		return err
	}
	s.client.Complete(tag)
	return nil
}

func (s *Session) runSimple(st *statement, hasCompany bool) (tag string, err error) {
	defer s.startTimeout()()
	if err := s.enter(st.node); err != nil {
		return "", err
	}
	s.tx.shared = s.tx.shared || hasCompany
	if err := s.env.Interrupted(); err != nil {
		return "", err
	}
	p := &portal{stmt: st}
	defer p.close()
	if err := s.start(p); err != nil {
		return "", err
	}
	if p.rows != nil {
		columns, err := s.describe(st)
		if err != nil {
			return "", err
		}
		if fetch := st.node.GetFetchStmt(); fetch != nil {
			p.formats = s.portals.byName[fetch.Portalname].formats
		}
		s.client.Describe(columns, p.formats)
	}
	tag, _, err = s.deliver(p, allRows)
	return tag, err
}
