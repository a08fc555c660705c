package exec

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/internal/pgerr"
)

var errTooManyUnread = pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")

// runNotify runs LISTEN, UNLISTEN and NOTIFY.
func (s *Session) runNotify(node *pg.Node) (tag string, err error) {
	if n := node.GetNotifyStmt(); n != nil {
		return string(notify.Notify), sessionView{s}.Send(n.Conditionname, n.Payload)
	}
	verb, channel := notify.Unlisten, node.GetUnlistenStmt().GetConditionname()
	if n := node.GetListenStmt(); n != nil {
		verb, channel = notify.Listen, n.Conditionname
	}
	s.tx.notifications = append(s.tx.notifications, notify.Request{Verb: verb, Notification: notify.Notification{Channel: channel}})
	return string(verb), nil
}

// Send is NOTIFY.
func (v sessionView) Send(channel, payload string) error {
	n := notify.Notification{Sender: v.s.pid, Channel: channel, Payload: payload}
	if err := n.Check(); err != nil {
		return err
	}
	v.s.tx.notifications = append(v.s.tx.notifications, notify.Request{Verb: notify.Notify, Notification: n})
	return v.s.env.Reserve(n.Bytes())
}

func (v sessionView) Channels() []string { return v.s.mailbox.Channels() }

// deliverNotifications follows a commit.
func (s *Session) deliverNotifications() {
	if len(s.tx.notifications) == 0 {
		return
	}
	outgoing := s.mailbox.Commit(s.tx.notifications)
	for _, listener := range s.engine.sessionsIn(s.database) {
		switch unreadBytes := listener.mailbox.Receive(outgoing); {
		case unreadBytes > s.engine.defaults.Server.MaxUnreadKilobytes<<10:
			listener.client.Terminate(errTooManyUnread)
		case unreadBytes > 0 && listener != s:
			listener.client.Wake()
		}
	}
}

// Notifications takes what has come in. Clients are told only between transactions. It may be called
// from any goroutine.
func (s *Session) Notifications() []notify.Notification { return s.mailbox.Take() }
