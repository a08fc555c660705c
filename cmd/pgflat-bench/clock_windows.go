package main

import (
	"time"

	"golang.org/x/sys/windows"
)

func ownProcessorTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds() - 2*new(windows.Filetime).Nanoseconds()) // each counts from 1970
}
