package exec

import (
	"maps"
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	maxPayloadBytes = 7999
	// notificationOverhead is what a notification counts for beside its payload.
	notificationOverhead = 128
)

var errTooManyUnread = pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")

// Notification is a message from NOTIFY.
type Notification struct {
	Sender           int32
	Channel, Payload string
}

// signal is a LISTEN, UNLISTEN or NOTIFY, which takes effect when its transaction commits.
type signal struct {
	verb string
	Notification
}

// mailbox is a session's channels and what has come in on them.
type mailbox struct {
	mu       sync.Mutex
	channels map[string]bool
	unread   []Notification
	bytes    int
}

func (s *Session) runSignal(node *pg.Node) (tag string, err error) {
	if n := node.GetNotifyStmt(); n != nil {
		return "NOTIFY", sessionView{s}.Send(n.Conditionname, n.Payload)
	}
	request := signal{"UNLISTEN", Notification{Channel: node.GetUnlistenStmt().GetConditionname()}}
	if n := node.GetListenStmt(); n != nil {
		request = signal{"LISTEN", Notification{Channel: n.Conditionname}}
	}
	s.tx.signals = append(s.tx.signals, request)
	return request.verb, nil
}

// Send is NOTIFY.
func (v sessionView) Send(channel, payload string) error {
	switch {
	case channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case types.TruncateName(channel) != channel:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(payload) > maxPayloadBytes:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	}
	v.s.tx.signals = append(v.s.tx.signals, signal{"NOTIFY", Notification{v.s.pid, channel, payload}})
	return v.s.env.Reserve(len(payload) + notificationOverhead)
}

// Channels returns what the session listens to.
func (v sessionView) Channels() []string {
	v.s.mailbox.mu.Lock()
	defer v.s.mailbox.mu.Unlock()
	return slices.Sorted(maps.Keys(v.s.mailbox.channels))
}

// sendSignals follows a commit. Repeats of a notification are sent once.
func (s *Session) sendSignals() {
	if len(s.tx.signals) == 0 {
		return
	}
	var outgoing []Notification
	seen := map[Notification]bool{}
	for _, request := range s.tx.signals {
		if request.verb != "NOTIFY" {
			s.mailbox.subscribe(request)
		} else if !seen[request.Notification] {
			seen[request.Notification], outgoing = true, append(outgoing, request.Notification)
		}
	}
	for _, listener := range s.engine.sessionsIn(s.database) {
		switch unreadBytes := listener.mailbox.receive(outgoing); {
		case unreadBytes > s.engine.defaults.Server.MaxUnreadKilobytes<<10:
			listener.client.Terminate(errTooManyUnread)
		case unreadBytes > 0 && listener != s:
			listener.client.Wake()
		}
	}
}

// subscribe applies a LISTEN or UNLISTEN, for which no channel means all.
func (m *mailbox) subscribe(request signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case request.Channel == "":
		m.channels = nil
	case request.verb == "UNLISTEN":
		delete(m.channels, request.Channel)
	case m.channels == nil:
		m.channels = map[string]bool{request.Channel: true}
	default:
		m.channels[request.Channel] = true
	}
}

func (m *mailbox) receive(notifications []Notification) (unreadBytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, n := range notifications {
		if m.channels[n.Channel] {
			m.unread, m.bytes = append(m.unread, n), m.bytes+len(n.Payload)+notificationOverhead
		}
	}
	return m.bytes
}

// Notifications takes what has come in. Clients are told only between transactions. It may be called
// from any goroutine.
func (s *Session) Notifications() (unread []Notification) {
	m := &s.mailbox
	m.mu.Lock()
	defer m.mu.Unlock()
	unread, m.unread, m.bytes = m.unread, nil, 0
	return unread
}
