// Package hugepage allocates large arrays that scans run over. On huge pages they take far fewer
// faults to fill and fewer TLB misses to read, and many Linux systems give those only when asked.
package hugepage

import "unsafe"

const size = 2 << 20

// Make returns n zeros, on huge pages as far as the system has them.
func Make[T byte | float32](n int) []T {
	values := make([]T, n)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), n*int(unsafe.Sizeof(values[0])))
	if len(bytes) >= size {
		advise(bytes)
	}
	return values
}
