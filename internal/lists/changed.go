package lists

// Changed returns what is left of items without the start and the end that it has in common with others.
func Changed[T any](items, others []T, same func(a, b *T) bool) []T {
	for len(items) > 0 && len(others) > 0 && same(&items[0], &others[0]) {
		items, others = items[1:], others[1:]
	}
	for len(items) > 0 && len(others) > 0 && same(&items[len(items)-1], &others[len(others)-1]) {
		items, others = items[:len(items)-1], others[:len(others)-1]
	}
	return items
}
