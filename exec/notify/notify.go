// Package notify holds the state of LISTEN and NOTIFY: what a transaction has asked for, and what has
// come in for a session.
//
// Invariants:
//   - A request has no effect before Commit, so a rollback only shortens the list of requests.
//   - A transaction's LISTEN and UNLISTEN apply before its notifications, and it sends repeats once.
//   - A Mailbox may be used from any goroutine.
package notify

import (
	"maps"
	"slices"
	"sync"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const maxPayloadBytes = 7999

// Notification is a message from NOTIFY.
type Notification struct {
	Sender           int32
	Channel, Payload string
}

// Check fails if the channel or the payload is not allowed.
func (n Notification) Check() error {
	switch {
	case n.Channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case types.TruncateName(n.Channel) != n.Channel:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(n.Payload) > maxPayloadBytes:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	}
	return nil
}

// Bytes returns what a notification counts for while it waits.
func (n Notification) Bytes() int {
	const overhead = 128
	return len(n.Payload) + overhead
}

// Verb is the command tag of a request.
type Verb string

// The verbs. Unlisten without a channel is for all.
const (
	Listen   Verb = "LISTEN"
	Unlisten Verb = "UNLISTEN"
	Notify   Verb = "NOTIFY"
)

// Request is a statement that takes effect when its transaction commits.
type Request struct {
	Verb Verb
	Notification
}

// Mailbox is a session's channels and what has come in on them.
type Mailbox struct {
	mu       sync.Mutex // guards the rest
	channels map[string]bool
	unread   []Notification
	bytes    int
}

// Commit applies the requests of the session's transaction, and returns what every mailbox of the
// database must receive.
func (m *Mailbox) Commit(requests []Request) (outgoing []Notification) {
	seen := map[Notification]bool{}
	for _, r := range requests {
		if r.Verb != Notify {
			m.subscribe(r)
		} else if !seen[r.Notification] {
			seen[r.Notification], outgoing = true, append(outgoing, r.Notification)
		}
	}
	return outgoing
}

func (m *Mailbox) subscribe(r Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case r.Channel == "":
		m.channels = nil
	case r.Verb == Unlisten:
		delete(m.channels, r.Channel)
	case m.channels == nil:
		m.channels = map[string]bool{r.Channel: true}
	default:
		m.channels[r.Channel] = true
	}
}

// Channels returns what the session listens to, in order.
func (m *Mailbox) Channels() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.channels))
}

// Receive keeps the notifications on those channels, and returns the size of all that is unread.
func (m *Mailbox) Receive(notifications []Notification) (unreadBytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, n := range notifications {
		if m.channels[n.Channel] {
			m.unread, m.bytes = append(m.unread, n), m.bytes+n.Bytes()
		}
	}
	return m.bytes
}

// Take returns what is unread, and forgets it.
func (m *Mailbox) Take() (unread []Notification) {
	m.mu.Lock()
	defer m.mu.Unlock()
	unread, m.unread, m.bytes = m.unread, nil, 0
	return unread
}
