//go:build unix

package main

import (
	"syscall"
	"time"
)

// ownProcessorTime is that of this process, in which the server runs.
func ownProcessorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
