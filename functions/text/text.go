// Package text holds the functions, operators and casts of the character types.
//
// Invariants:
//   - Arguments and results are valid UTF-8 without zero bytes. Positions count characters from 1.
//   - A result's size is checked before it is allocated. It may share memory with an argument.
package text

import "slices"

// Functions is the family's table.
var Functions = slices.Concat(
	comparisons, casts, concatenation, measures, slicing, editing, letterCase, quoting, formatting, unicodeFunctions, hashes,
)
