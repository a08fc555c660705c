package exec

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/settings"
)

// discard runs DISCARD.
func (s *Session) discard(stmt *pg.DiscardStmt) (tag string, err error) {
	tag = strings.ReplaceAll(stmt.Target.String(), "_", " ")
	switch stmt.Target {
	case pg.DiscardMode_DISCARD_PLANS:
		return tag, nil
	case pg.DiscardMode_DISCARD_SEQUENCES:
		s.sequences.Forget()
		return tag, nil
	case pg.DiscardMode_DISCARD_TEMP:
		return tag, ddl.DropTemporary(s.ddlEnv(nil))
	}
	if err := s.refuseInBlock(tag); err != nil {
		return "", err
	}
	if err := s.set(settings.SessionSetting, nil, false); err != nil {
		return "", err
	}
	s.portals.closeSince(0)
	s.deallocateAll()
	s.tx.notifications = append(s.tx.notifications, notify.Request{Verb: notify.Unlisten})
	s.locks.DropAll()
	s.resetAll()
	s.sequences.Forget()
	return tag, ddl.DropTemporary(s.ddlEnv(nil))
}
