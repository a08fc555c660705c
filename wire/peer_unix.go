//go:build unix

package wire

import (
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// peerHasLeft reports whether the other end has closed the socket, without reading from it.
func peerHasLeft(socket net.Conn) bool {
	return poll(socket, pollHangUp, 0)&(pollHangUp|unix.POLLHUP|unix.POLLERR) != 0
}

// peerSendsWithin reports whether a read would no longer have to wait. It keeps its core busy.
func peerSendsWithin(socket net.Conn, patience time.Duration) bool {
	return poll(socket, unix.POLLIN, patience) != 0
}

func poll(socket net.Conn, events int16, patience time.Duration) (found int16) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return 0
	}
	if raw, err := system.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails only once this end is closed
			probe, start := []unix.PollFd{{Fd: int32(fd), Events: events}}, time.Now()
			for again := true; again; again = found == 0 && time.Since(start) < patience {
				_, _ = unix.Poll(probe, 0)
				found = probe[0].Revents
			}
		})
	}
	return found
}
