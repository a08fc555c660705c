package temporal

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var series = []functions.Builtin{
	timestampSeries(types.Timestamp),
	timestampSeries(types.TimestampTZ).Stable(),
	timestampSeries(types.TimestampTZ, types.Text),
}

func timestampSeries(t types.Of[timestamp], zoneName ...types.Ref) functions.Builtin {
	args := append(functions.Args(t, t, types.Interval), functions.Args(zoneName...)...)
	return functions.Series("generate_series", args, t, func(r functions.Row) (func() (timestamp, bool, error), error) {
		next, stop, step := functions.Arg[timestamp](r, 0), functions.Arg[timestamp](r, 1), functions.Arg[interval](r, 2)
		z, err := zoneArgument(r.Site, 3)(r)
		sign := step.Sign()
		switch {
		case err != nil:
			return nil, err
		case sign == 0:
			return nil, pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")
		case !step.Finite():
			return nil, pgerr.New(pgerr.InvalidParameterValue, "step size cannot be infinite")
		case t.Is(types.Timestamp):
			z = nil
		}
		return func() (current timestamp, ok bool, err error) {
			if current = next; cmp.Compare(current, stop) == sign {
				return 0, false, nil
			}
			next, err = Plus(z, current, step)
			return current, true, err
		}, nil
	})
}
