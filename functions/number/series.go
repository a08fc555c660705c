package number

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var series = []functions.Builtin{
	functions.Streaming("generate_series", functions.Args(types.Int4, types.Int4), types.Int4, integerSeries[int32]),
	functions.Streaming("generate_series", functions.Args(types.Int4, types.Int4, types.Int4), types.Int4, integerSeries[int32]),
	functions.Streaming("generate_series", functions.Args(types.Int8, types.Int8), types.Int8, integerSeries[int64]),
	functions.Streaming("generate_series", functions.Args(types.Int8, types.Int8, types.Int8), types.Int8, integerSeries[int64]),
	functions.Series("generate_series", functions.Args(types.Numeric, types.Numeric), types.Numeric, numericSeries),
	functions.Series("generate_series", functions.Args(types.Numeric, types.Numeric, types.Numeric), types.Numeric, numericSeries),
}

var errZeroStep = pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")

func integerSeries[T types.Integer](r functions.Row) (functions.Stream, error) {
	next, stop, step := functions.Arg[T](r, 0), functions.Arg[T](r, 1), functions.ArgOr[T](r, 2, 1)
	var stepsLeft uint64 // unsigned, as the distance may exceed the type
	switch {
	case step == 0:
		return nil, errZeroStep
	case step > 0 && next <= stop:
		stepsLeft = (uint64(stop) - uint64(next)) / uint64(step)
	case step < 0 && next >= stop:
		stepsLeft = (uint64(next) - uint64(stop)) / -uint64(step)
	default:
		return func([]*types.Column) (bool, error) { return true, nil }, nil
	}
	return (&integerSteps[T]{next, step, stepsLeft}).stream, nil
}

type integerSteps[T types.Integer] struct {
	next, step T
	left       uint64
}

func (s *integerSteps[T]) stream(out []*types.Column) (done bool, err error) {
	for range min(s.left, types.BatchSize-1) + 1 {
		types.Append(out[0], s.next)
		s.next += s.step
	}
	done = s.left < types.BatchSize
	s.left -= types.BatchSize
	return done, nil
}

func numericSeries(r functions.Row) (func() (numeric, bool, error), error) {
	next, stop, step := functions.Arg[numeric](r, 0), functions.Arg[numeric](r, 1), functions.ArgOr(r, 2, decimal.FromInt64(1))
	for i, d := range [...]numeric{next, stop, step} {
		if !d.IsFinite() {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "%s cannot be %s", [...]string{"start value", "stop value", "step size"}[i], specialName(d))
		}
	}
	if step.IsZero() {
		return nil, errZeroStep
	}
	return func() (current numeric, ok bool, err error) {
		if current = next; current.Cmp(stop) == step.Sign() {
			return current, false, nil
		}
		next, err = current.Add(step)
		return current, true, err
	}, nil
}

// specialName is how messages refer to a value that is not finite.
func specialName(d numeric) string {
	if d.IsNaN() {
		return "NaN"
	}
	return "infinity"
}
