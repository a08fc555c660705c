// Package format holds to_char, to_date, to_timestamp and to_number, which print and read values
// according to a template. Names, separators and signs are those of the C locale.
//
// Invariants:
//   - No function asks more of the session than its plain settings, such as the time zone.
package format

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins is the family's table.
var Builtins = []functions.Builtin{
	toChar(types.Timestamp, compileDateTemplate, printTimestamp),
	toChar(types.TimestampTZ, compileDateTemplate, printInstant),
	toChar(types.Interval, compileDateTemplate, printInterval),
	toChar(types.Int4, compileNumberTemplate, printInteger[int32]),
	toChar(types.Int8, compileNumberTemplate, printInteger[int64]),
	toChar(types.Float4, compileNumberTemplate, printFloat[float32](6)),
	toChar(types.Float8, compileNumberTemplate, printFloat[float64](15)),
	toChar(types.Numeric, compileNumberTemplate, printNumeric),
	fromChar("to_date", types.Date, compileDateTemplate, readDate),
	fromChar("to_timestamp", types.TimestampTZ, compileDateTemplate, readInstant),
	fromChar("to_number", types.Numeric, compileNumberTemplate, readNumber),
}

// printer appends a value according to a compiled template.
type printer[V, T any] = func(dst []byte, site *functions.Site, v V, template T) ([]byte, error)

func toChar[V, T any](t types.Of[V], compile func(string) (T, error), printValue printer[V, T]) functions.Builtin {
	return functions.Stateful("to_char", functions.Args(t, types.Text), types.Text, func(*functions.Site) func(functions.Row) (string, error) {
		compiled := functions.Memo(compile)
		var text []byte
		return func(r functions.Row) (string, error) {
			template, err := compiled(functions.Arg[string](r, 1))
			if err != nil {
				return "", err
			}
			text, err = printValue(text[:0], r.Site, functions.Arg[V](r, 0), template)
			return string(text), err
		}
	}).Stable()
}

func fromChar[V, T any](name string, result types.Of[V], compile func(string) (T, error), read func(*functions.Site, string, T) (V, error)) functions.Builtin {
	return functions.Stateful(name, functions.Args(types.Text, types.Text), result, func(*functions.Site) func(functions.Row) (V, error) {
		compiled := functions.Memo(compile)
		return func(r functions.Row) (none V, err error) {
			template, err := compiled(functions.Arg[string](r, 1))
			if err != nil {
				return none, err
			}
			return read(r.Site, functions.Arg[string](r, 0), template)
		}
	}).Stable()
}
