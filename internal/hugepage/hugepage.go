// Package hugepage allocates large arrays. On huge pages they take far fewer faults to fill and fewer
// TLB misses to read, and many Linux systems give those only when asked.
//
// It is for arrays that last. A virtual machine may hand free huge pages back to its host, and a statement
// that took them for a moment would then wait five times as long for them as for small ones.
//
// Invariant: an array is an ordinary Go slice, which the collector frees. Huge pages are advice, whose
// failure costs only speed.
package hugepage

import "unsafe"

const size = 2 << 20

// Make returns n zeros, on huge pages as far as the system has them.
func Make[T byte | float32](n int) []T {
	values := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(values[0])); bytes >= size/2 {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), bytes))
	}
	return values
}
