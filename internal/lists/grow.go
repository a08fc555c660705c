package lists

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

// Stride returns the capacity for a list that has outgrown its own at n elements, and is expected to reach
// more. Nearing an estimate in long strides saves copying, and costs little if it is wrong.
func Stride(n, expected int) int { return min(expected, 16*n) }

func moved[S ~[]T, T any](s S, capacity int) S {
	larger := make(S, capacity)
	copy(larger, s)
	return larger
}
