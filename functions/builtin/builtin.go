// Package builtin indexes the families of built-in functions.
//
// Invariants:
//   - A row's ID is its place in the list, which differs between releases. Files know a row by its
//     signature, so no two rows may share one.
//   - The lists that it returns are shared, and must not be changed.
package builtin

import (
	"iter"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	all       = slices.Concat(families...)
	byName    = map[string][]*functions.Builtin{}
	bySymbol  = map[string][]*functions.Builtin{}
	byCastEnd = map[[2]types.OID]*functions.Builtin{}
)

func init() {
	for i := range all {
		b := &all[i]
		b.ID = i
		if b.Name != "" {
			byName[b.Name] = append(byName[b.Name], b)
		}
		if b.Symbol != "" {
			bySymbol[b.Symbol] = append(bySymbol[b.Symbol], b)
		}
		if b.CastContext != 0 {
			byCastEnd[[2]types.OID{b.Args[0].OID, b.Result.OID}] = b
		}
	}
}

// All yields every row.
func All() iter.Seq[*functions.Builtin] {
	return func(yield func(*functions.Builtin) bool) {
		for i := range all {
			if !yield(&all[i]) {
				return
			}
		}
	}
}

// Functions returns the overloads of a function, aggregate or window function.
func Functions(name string) []*functions.Builtin { return byName[name] }

// Operators returns the overloads of an operator, prefix and infix.
func Operators(symbol string) []*functions.Builtin { return bySymbol[symbol] }

// Cast returns the declared cast between two types, or nil.
func Cast(from, to *types.Type) *functions.Builtin { return byCastEnd[[2]types.OID{from.OID, to.OID}] }

// Of returns the row that a bound call refers to.
func Of(routine *expr.Routine) *functions.Builtin {
	if routine.OID != 0 {
		return functions.UserDefined(routine)
	}
	return &all[routine.ID]
}
