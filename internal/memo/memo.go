// Package memo remembers the results of a function.
//
// Invariant: a Map has at most a thousand results, and a failure is never one.
package memo

// Map holds results, and forgets them all rather than grow without bound. Its zero value is empty.
type Map[K comparable, V any] map[K]V

// Get returns the result for key, and computes it if that is not known.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	const most = 1000
	if v, ok := (*m)[key]; ok {
		return v, nil
	}
	v, err := compute()
	if err == nil {
		if *m == nil || len(*m) == most {
			*m = Map[K, V]{}
		}
		(*m)[key] = v
	}
	return v, err
}
