package wire

import (
	"container/list"
	"net/netip"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec/backend"
)

const (
	// minLobby keeps a small max_connections from cutting a burst of logins short.
	minLobby = 64
	// loginGrace is how long a client may take to log in while file descriptors are short.
	loginGrace = time.Second
)

// lobby holds the connections that have not logged in. When it is full the newcomer stays and another
// goes, so silent sockets can lock out neither a login nor a cancel request.
type lobby struct {
	mu      sync.Mutex
	waiting list.List // of *conn, oldest first
	byHost  map[netip.Addr]int
}

func (l *lobby) enter(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting.Len() >= max(2*c.limits.MaxConnections, minLobby) {
		l.evict(l.victim())
	}
	if l.byHost == nil {
		l.byHost = map[netip.Addr]int{}
	}
	c.seat = l.waiting.PushBack(c)
	l.byHost[c.host()]++
}

// leave may be called again.
func (l *lobby) leave(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(c)
}

// evictIdler frees a file descriptor, if a connection has had time enough to log in.
func (l *lobby) evictIdler() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.victim(); c != nil && time.Since(c.arrived) > loginGrace {
		l.evict(c)
	}
}

// victim returns the oldest connection from a host that has at least its share of them.
func (l *lobby) victim() *conn {
	for seat := l.waiting.Front(); seat != nil; seat = seat.Next() {
		if c := seat.Value.(*conn); l.byHost[c.host()]*len(l.byHost) >= l.waiting.Len() {
			return c
		}
	}
	return nil
}

func (l *lobby) evict(c *conn) {
	l.remove(c)
	c.hangUp(backend.ErrTooManyClients)
}

func (l *lobby) remove(c *conn) {
	if c.seat == nil {
		return
	}
	l.waiting.Remove(c.seat)
	c.seat = nil
	if l.byHost[c.host()]--; l.byHost[c.host()] == 0 {
		delete(l.byHost, c.host())
	}
}
