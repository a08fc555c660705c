package hugepage

import (
	"syscall"
	"unsafe"
)

// advise covers every huge page that the bytes touch, as a page that is first used without the advice
// stays small for the next array too. It ignores failure, which costs only speed.
func advise(bytes []byte) {
	start := uintptr(unsafe.Pointer(&bytes[0]))
	from, to := start&^(size-1), (start+uintptr(len(bytes))+size-1)&^(size-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE)
}
