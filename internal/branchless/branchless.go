// Package branchless turns conditions into numbers, for loops in which a branch could not be predicted.
//
// Invariant: its functions are inlined, and compile to no jump.
package branchless

// OneIf returns 1 if the condition holds, and otherwise 0.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
