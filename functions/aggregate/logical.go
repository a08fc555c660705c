package aggregate

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var logical = []functions.Builtin{search("bool_and", false), search("every", false), search("bool_or", true)}

// search returns the aggregate whose result is decisive if any input is. It counts those inputs.
func search(name string, decisive bool) functions.Builtin {
	tally := func(found *int, r functions.Row, change int) {
		if functions.Arg[bool](r, 0) == decisive {
			*found += change
		}
	}
	return functions.Aggregate(name, functions.Args(types.Bool), types.Bool, functions.Fold[int, bool]{
		Step:  func(found *int, r functions.Row) error { tally(found, r, 1); return nil },
		Undo:  func(found *int, r functions.Row) bool { tally(found, r, -1); return true },
		Final: func(found *int, _ *functions.Site) (bool, error) { return *found > 0 == decisive, nil },
	}).InAnyOrder()
}

func bitwise[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		// The state is the bits that some input lacks, so that it starts at zero.
		functions.Aggregate("bit_and", functions.Args(t), t, functions.Fold[T, T]{
			Step:  func(missing *T, r functions.Row) error { *missing |= ^functions.Arg[T](r, 0); return nil },
			Final: func(missing *T, _ *functions.Site) (T, error) { return ^*missing, nil },
		}),
		functions.Aggregate("bit_or", functions.Args(t), t, functions.Fold[T, T]{
			Step:  func(set *T, r functions.Row) error { *set |= functions.Arg[T](r, 0); return nil },
			Final: itself[T],
		}),
		functions.Aggregate("bit_xor", functions.Args(t), t, functions.Fold[T, T]{
			Step:  func(odd *T, r functions.Row) error { *odd ^= functions.Arg[T](r, 0); return nil },
			Undo:  argument(func(odd *T, v T) bool { *odd ^= v; return true }),
			Final: itself[T],
		}),
	}
}
