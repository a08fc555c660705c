package wire

import (
	"net"
	"runtime"
	"sync/atomic"
	"time"
)

// Putting a core to sleep and waking it takes longer than a statement by key does. So while a single
// client is at work, and answers at once, its connection stays awake for a moment to watch for the next
// message. With more clients the cores do not sleep, and lingering would only keep one from them.

const (
	lingerTime = 60 * time.Microsecond
	// alone is how many reads in a row must be one connection's.
	alone = 8
	// longestRest is how many reads go by between the attempts on a client that does not answer in time.
	longestRest = 255
)

// lastReader is the connection that has most recently waited for its client.
var lastReader atomic.Pointer[lingerer]

// lingerer is a connection's record of whether lingering pays.
type lingerer struct {
	resting int // reads until the next attempt
	rest    int // after the last failure, less the successes since
}

func (l *lingerer) await(socket net.Conn) {
	switch {
	case lastReader.Swap(l) != l || runtime.NumCPU() == 1:
		l.resting = max(l.resting, alone)
	case l.resting > 0:
		l.resting--
	case peerSendsWithin(socket, lingerTime):
		l.rest = max(l.rest-1, 0)
	default:
		l.rest = min(2*l.rest+1, longestRest)
		l.resting = l.rest
	}
}
