// Package lists has what the standard package slices lacks.
//
// Invariant: Map leaves its argument as it is. The functions that grow a slice may reuse its memory, as
// append does.
package lists

// Map returns the result of f for each item, or nil if there are none.
func Map[T, R any](items []T, f func(T) R) []R {
	if len(items) == 0 {
		return nil
	}
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// IndexNear returns the place of the one item that matches, or -1. It is quick if that is at or shortly before guess.
func IndexNear[T any](items []T, guess int, matches func(*T) bool) int {
	at := min(max(guess, 0), len(items)-1)
	for range items {
		if matches(&items[at]) {
			return at
		}
		if at--; at < 0 {
			at = len(items) - 1
		}
	}
	return -1
}
