//go:build unix

package child

import (
	"os"

	"golang.org/x/sys/unix"
)

var caught = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2}

// reachesChild reports whether a signal is presumably a key press, which the terminal sends to every
// process of its foreground group. A second Ctrl-C would make a test runner skip its teardown.
func reachesChild(s os.Signal) bool {
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return (s == unix.SIGINT || s == unix.SIGQUIT) && err == nil && foreground == own
}
