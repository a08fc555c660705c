package wire

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// watchInterval is how often the server looks for clients that have left a statement running.
const watchInterval = 250 * time.Millisecond

var errClientLost = pgerr.New(pgerr.ConnectionFailure, "connection to client lost")

// progress tells the watch whether a connection has been at one message since its last round.
type progress struct {
	steps atomic.Uint32 // odd while a message is being answered
	seen  uint32        // belongs to the watch
}

// watch ends the sessions whose clients hang up in mid-statement, when nothing reads their sockets.
func (s *Server) watch(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		conns := slices.Collect(maps.Values(s.backends))
		s.mu.Unlock()
		for _, c := range conns {
			steps := c.progress.steps.Load()
			if steps%2 == 1 && steps == c.progress.seen && peerHasLeft(c.link.Conn) {
				c.hangUp(errClientLost)
			}
			c.progress.seen = steps
		}
	}
}
