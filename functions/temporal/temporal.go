// Package temporal holds the functions, operators, casts and aggregates on dates, times and
// intervals.
//
// Timestamps with and without a zone share their code: one without is treated as an instant in UTC,
// the nil zone, whose clocks never change.
//
// Invariants:
//   - No result depends on the machine's time zone: a zone is the session's or an argument.
//   - Only clock_timestamp and timeofday read the clock. The others take their time from the statement or
//     transaction.
package temporal

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins is the family's table.
var Builtins = slices.Concat(
	comparisons, casts, clocks, constructors, dateArithmetic, timestampArithmetic, intervalArithmetic,
	extractions, truncations, zoneConversions, overlapTests, frameRanges, series, aggregates,
)

type (
	date      = datetime.Date
	timeOfDay = datetime.Time
	timeTZ    = datetime.TimeTZ
	timestamp = datetime.Timestamp
	interval  = datetime.Interval
	zone      = datetime.Zone
)

// perSite returns a row whose code is made anew for each site. build must not use its site until
// that code runs.
func perSite(build func(*functions.Site) functions.Builtin) functions.Builtin {
	b := build(nil)
	b.NewDirect = nil
	b.NewKernel = func(site *functions.Site) functions.Kernel { return build(site).NewKernel(site) }
	return b
}

// zoned1 returns a function of the session's zone and one argument.
func zoned1[A, R any](name string, a types.Of[A], result types.Of[R], f func(*zone, A) (R, error)) functions.Builtin {
	return perSite(func(site *functions.Site) functions.Builtin {
		return functions.Strict1(name, a, result, func(x A) (R, error) { return f(site.Zone, x) })
	}).Stable()
}

// zoned2 returns a function of the session's zone and two arguments.
func zoned2[A, B, R any](name string, a types.Of[A], b types.Of[B], result types.Of[R], f func(*zone, A, B) (R, error)) functions.Builtin {
	return perSite(func(site *functions.Site) functions.Builtin {
		return functions.Strict2(name, a, b, result, func(x A, y B) (R, error) { return f(site.Zone, x, y) })
	}).Stable()
}

// keyed returns a function whose first argument, a unit or a zone, is looked up only when it changes.
func keyed[K comparable, A, R any](name string, key types.Of[K], a types.Of[A], result types.Of[R],
	compile func(*functions.Site, K) (func(A) (R, error), error),
) functions.Builtin {
	return perSite(func(site *functions.Site) functions.Builtin {
		compiled := functions.Memo(func(k K) (func(A) (R, error), error) { return compile(site, k) })
		return functions.Strict2(name, key, a, result, func(k K, x A) (none R, err error) {
			f, err := compiled(k)
			if err != nil {
				return none, err
			}
			return f(x)
		})
	})
}

// zoneArgument returns the reader of argument n, which names a zone. Without that argument, the zone
// is the session's.
func zoneArgument(site *functions.Site, n int) func(functions.Row) (*zone, error) {
	named := functions.Memo(func(name string) (*zone, error) {
		ref, err := site.LookupZone(name)
		return ref.Zone(), err
	})
	return func(r functions.Row) (*zone, error) {
		if n >= len(r.Columns) {
			return r.Zone, nil
		}
		return named(functions.Arg[string](r, n))
	}
}

// inUTC adapts a function on instants to timestamps without a zone.
func inUTC[A, B, R any](f func(*zone, A, B) (R, error)) func(A, B) (R, error) {
	return func(a A, b B) (R, error) { return f(nil, a, b) }
}

func swapped[A, B, R any](f func(A, B) (R, error)) func(B, A) (R, error) {
	return func(b B, a A) (R, error) { return f(a, b) }
}

func overflowError(format string, args ...any) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}
