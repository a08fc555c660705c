// Package number holds the operators, casts and mathematical functions of boolean, the integers,
// the floating-point types, numeric and oid.
//
// Invariants:
//   - No result wraps around or becomes infinite silently: overflow is an error, as in PostgreSQL.
package number

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins lists the package's functions.
var Builtins = slices.Concat(
	functions.Comparisons("bool", types.Bool),
	functions.Comparisons("oid", types.OIDType),
	integerRows(types.Int2), integerRows(types.Int4), integerRows(types.Int8),
	floatRows(types.Float4), floatRows(types.Float8),
	mixedRows(types.Int2, types.Int4), mixedRows(types.Int2, types.Int8), mixedRows(types.Int4, types.Int8),
	mixedRows(types.Float4, types.Float8),
	divisorRows(types.Int4), divisorRows(types.Int8),
	numericRows, casts, floatFunctions, trigonometry, buckets, randomRows, series, frameRanges, nullCounts,
)

var errDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")

// mixedRows returns the operators between two sizes of one kind of number.
func mixedRows(narrow, wide types.Ref) []functions.Builtin {
	rows := functions.WidenedComparisons(narrow, wide)
	for _, symbol := range []string{"+", "-", "*", "/"} {
		rows = append(rows, functions.Widened(symbol, narrow, wide, wide, wide), functions.Widened(symbol, wide, narrow, wide, wide))
	}
	return rows
}

func identity[T any](v T) T { return v }

var nullCounts = []functions.Builtin{nullCount("num_nulls", true), nullCount("num_nonnulls", false)}

func nullCount(name string, null bool) functions.Builtin {
	return functions.Rowwise(name, functions.Args(types.Any), types.Int4, func(r functions.Row) (count int32, _ error) {
		for n := range r.Columns {
			if r.IsNull(n) == null {
				count++
			}
		}
		return count, nil
	}).Variadic().AcceptsNull()
}
