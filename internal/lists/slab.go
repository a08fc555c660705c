package lists

// A Slab cuts short slices from larger allocations, which grow with use. Any one slice keeps the whole
// of its allocation alive. The zero value is ready.
type Slab[T any] struct {
	current []T
	used    int
}

// Take returns n zeros. No allocation is longer than most, and a slice of more than an eighth of
// that has one of its own.
func (s *Slab[T]) Take(n, most int) []T {
	if n > most/8 {
		return make([]T, n)
	}
	if n > len(s.current)-s.used {
		s.current, s.used = make([]T, min(2*len(s.current)+n, most)), 0
	}
	s.used += n
	return s.current[s.used-n : s.used : s.used]
}
