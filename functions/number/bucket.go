package number

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var buckets = []functions.Builtin{
	widthBucket(types.Float8, math.IsNaN, isInf, floatBucket),
	widthBucket(types.Numeric, numeric.IsNaN, numeric.IsInf, numericBucket),
}

// widthBucket returns width_bucket for a type. inner numbers from 0 the bucket of a value in bounds.
func widthBucket[T any](t types.Of[T], isNaN, isInf func(T) bool, inner func(v, first, last T, count int32) int32) functions.Builtin {
	invalid := func(message string) (int32, error) {
		return 0, pgerr.New(pgerr.InvalidArgumentForWidthBucketFunction, "%s", message)
	}
	compare := t.Def().Compare
	return functions.Rowwise("width_bucket", functions.Args(t, t, t, types.Int4), types.Int4, func(r functions.Row) (int32, error) {
		v, first, last, count := functions.Arg[T](r, 0), functions.Arg[T](r, 1), functions.Arg[T](r, 2), functions.Arg[int32](r, 3)
		switch direction := compare(last, first); {
		case count <= 0:
			return invalid("count must be greater than zero")
		case isNaN(v) || isNaN(first) || isNaN(last):
			return invalid("operand, lower bound, and upper bound cannot be NaN")
		case isInf(first) || isInf(last):
			return invalid("lower and upper bounds must be finite")
		case direction == 0:
			return invalid("lower bound cannot equal upper bound")
		case compare(v, first)*direction < 0:
			return 0, nil
		case compare(v, last)*direction >= 0:
			return add(count, 1)
		}
		return inner(v, first, last, count) + 1, nil
	})
}

func floatBucket(v, first, last float64, count int32) int32 {
	if isInf(last - first) {
		v, first, last = v/2, first/2, last/2
	}
	return min(int32(float64(count)*((v-first)/(last-first))), count-1)
}

func numericBucket(v, first, last numeric, count int32) int32 {
	return int32(decimal.Share(v, first, last, int64(count)))
}
