//go:build !unix

package wire

import (
	"net"
	"time"
)

// peerHasLeft cannot tell here, so a lost client is noticed at the next read or write.
func peerHasLeft(net.Conn) bool { return false }

func peerSendsWithin(net.Conn, time.Duration) bool { return false }
