package wire

import (
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"
)

// turn lets another goroutine write notifications while the connection's own waits for the client.
type turn struct {
	sync.Mutex      // held by the connection's goroutine, except while it waits for a message
	idle       bool // between transactions, with nothing asked since ReadyForQuery
	waking     atomic.Bool
}

func (c *conn) nextMessage() (kind byte, body []byte, err error) {
	c.turn.Unlock()
	defer func() {
		c.turn.Lock()
		c.turn.idle = false
	}()
	return c.message()
}

// Wake sends notifications as soon as the client is idle, without making the caller wait.
func (c *conn) Wake() {
	if c.turn.waking.Swap(true) {
		return
	}
	go func() {
		c.turn.Lock()
		defer c.turn.Unlock()
		if c.turn.waking.Store(false); c.turn.idle {
			c.sendNotifications()
			_ = c.flush()
		}
	}()
}

func (c *conn) sendNotifications() {
	for _, n := range c.session.Notifications() {
		c.send(&pgproto3.NotificationResponse{PID: uint32(n.Sender), Channel: n.Channel, Payload: n.Payload})
		_ = c.flushFrom(repliesFlushBytes)
	}
}
