package limit

import (
	"math"
	"syscall"
)

// addressSpace returns how large a heap fits under ulimit -d and -v. Those count what is mapped, and
// Go never unmaps the gaps between large objects.
func addressSpace() uint64 {
	const reserved = 2 << 30 // by Go's runtime and C's threads, under ulimit -v
	data, all := syscall.Rlimit{Cur: math.MaxUint64}, syscall.Rlimit{Cur: math.MaxUint64}
	_ = syscall.Getrlimit(syscall.RLIMIT_DATA, &data)
	_ = syscall.Getrlimit(syscall.RLIMIT_AS, &all)
	return min(data.Cur, all.Cur-min(reserved, all.Cur/2)) / 2
}
