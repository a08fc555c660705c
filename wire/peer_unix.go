//go:build unix

package wire

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// peerHasLeft reports whether the other end has closed the socket, without reading from it.
func peerHasLeft(socket net.Conn) (left bool) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	if raw, err := system.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails only once this end is closed
			probe := []unix.PollFd{{Fd: int32(fd), Events: pollHangUp}}
			_, _ = unix.Poll(probe, 0)
			left = probe[0].Revents&(pollHangUp|unix.POLLHUP|unix.POLLERR) != 0
		})
	}
	return left
}
