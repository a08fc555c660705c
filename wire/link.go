package wire

import (
	"context"
	"errors"
	"net"
	"os"
	"time"
)

const (
	// pollInterval is how often a statement that waits for its client checks whether it has been stopped.
	pollInterval = 50 * time.Millisecond
	// farewellTimeout is how long a client that is being dropped has to take its last message.
	farewellTimeout = time.Second
)

// link is a socket whose waits can be interrupted without breaking the stream. It lies below TLS,
// which would not survive a failed write.
//
// A deadline is renewed only when it has passed, so a call that need not wait costs nothing more.
type link struct {
	net.Conn
	ctx context.Context
	// interrupted is set while a statement runs, and says why that must stop.
	interrupted func() error
	lingerer    *lingerer // nil unless the server Lingers

	unread      []byte // was read ahead, and is to be read again
	backlog     []byte // is what an interrupted write has left, and goes before the next
	stall       error  // interrupted that write
	readsPolled bool
	writePolled bool
	farewell    time.Time
}

// wake ends a wait in Read once ctx has ended. It may be called from any goroutine.
func (l *link) wake() { _ = l.SetReadDeadline(time.Now()) }

func (l *link) interruption() error {
	if l.interrupted == nil {
		return nil
	}
	return l.interrupted()
}

// Read fails with a timeout if it is interrupted, and may then be called again.
func (l *link) Read(p []byte) (int, error) {
	if len(l.unread) > 0 {
		n := copy(p, l.unread)
		l.unread = l.unread[n:]
		return n, nil
	}
	if l.lingerer != nil {
		l.lingerer.await(l.Conn)
	}
	for {
		if polled := l.interrupted != nil; polled != l.readsPolled {
			l.pollReads(polled)
		}
		if l.ctx.Err() != nil { // checked after the deadline was set, which may have undone wake
			return 0, os.ErrDeadlineExceeded
		}
		n, err := l.Conn.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if l.pollReads(l.interrupted != nil); l.interruption() != nil {
			return n, err
		}
	}
}

func (l *link) pollReads(on bool) {
	var deadline time.Time
	if l.readsPolled = on; on {
		deadline = time.Now().Add(pollInterval)
	}
	_ = l.SetReadDeadline(deadline) // a closed socket fails the next call too
}

// Write succeeds if it is interrupted: it keeps the rest of p, and sets stall.
func (l *link) Write(p []byte) (int, error) {
	rest := p
	if l.stall != nil {
		if l.backlog = append(l.backlog, p...); l.interruption() != nil {
			return len(p), nil
		}
		rest, l.backlog, l.stall = l.backlog, nil, nil
	}
	for waited := false; ; waited = true {
		if !l.writePolled {
			l.writePolled = l.SetWriteDeadline(time.Now().Add(pollInterval)) == nil
		}
		n, err := l.Conn.Write(rest)
		if rest = rest[n:]; !errors.Is(err, os.ErrDeadlineExceeded) || l.isOverdue() {
			return len(p) - min(len(rest), len(p)), err
		}
		l.writePolled = false
		if stall := l.interruption(); stall != nil && waited { // the first deadline may be an old one
			l.backlog, l.stall = append([]byte(nil), rest...), stall
			return len(p), nil
		}
	}
}

// isOverdue reports whether the connection has ended, and the client has had its time to read why.
func (l *link) isOverdue() bool {
	if l.ctx.Err() == nil {
		return false
	}
	if l.farewell.IsZero() {
		l.farewell = time.Now().Add(farewellTimeout)
	}
	return time.Now().After(l.farewell)
}
