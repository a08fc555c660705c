// Package aggregate holds the general-purpose, statistical and ordered-set aggregates.
//
// Invariants:
//   - An aggregate removes rows from a sliding frame only where the result is exactly that of starting
//     again, so the floating-point ones never do.
package aggregate

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins lists the package's aggregates.
var Builtins = slices.Concat(
	counts, sums, statistics, regressions, orderedSets, hypotheticals, collectors, logical,
	bitwise(types.Int2), bitwise(types.Int4), bitwise(types.Int8),
	MinMax(types.Int2), MinMax(types.Int4), MinMax(types.Int8), MinMax(types.Float4), MinMax(types.Float8), MinMax(types.OIDType),
	MinMax(types.Numeric), MinMax(types.Text), MinMax(types.AnyArray), MinMax(types.AnyEnum), MinMax(types.Record),
)

// anyResult stands for a result whose Go type is known only at run time.
var anyResult = types.Of[struct{}]{Type: types.AnyElement}

// argument adapts a method of a state to the Undo of a fold over one argument.
func argument[S, T any](undo func(*S, T) bool) func(*S, functions.Row) bool {
	return func(state *S, r functions.Row) bool { return undo(state, functions.Arg[T](r, 0)) }
}

// itself is the Final of a fold whose state is its result.
func itself[S any](state *S, _ *functions.Site) (S, error) { return *state, nil }
