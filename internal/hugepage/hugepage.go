// Package hugepage allocates large arrays. On huge pages they take far fewer faults to fill and fewer
// TLB misses to read, and many Linux systems give those only when asked.
package hugepage

import "unsafe"

const size = 2 << 20

// Make returns n zeros, on huge pages as far as the system has them.
func Make[T any](n int) []T {
	values := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(values[0])); bytes >= size/2 {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), bytes))
	}
	return values
}

// Resize returns s with length n. What it gains is arbitrary. Its capacity at least doubles when it has to
// grow, where append would copy a large array five times over.
func Resize[S ~[]T, T any](s S, n int) S {
	if n > cap(s) {
		s = moved(s, max(n, 2*cap(s)))
	}
	return s[:n]
}

// Extend returns s with n more zeros, and grows as Resize does.
func Extend[S ~[]T, T any](s S, n int) S {
	longer := Resize(s, len(s)+n)
	clear(longer[len(s):])
	return longer
}

// Grow returns s with room for n more elements, and grows as Resize does.
func Grow[S ~[]T, T any](s S, n int) S { return Resize(s, len(s)+n)[:len(s)] }

func moved[S ~[]T, T any](s S, capacity int) S {
	larger := Make[T](capacity)
	copy(larger, s)
	return larger
}
