package number

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var frameRanges = slices.Concat(
	integerFrameRanges(types.Int2), integerFrameRanges(types.Int4),
	[]functions.Builtin{
		frameRange(types.Int8, types.Int8, compareToIntegerEdge),
		frameRange(types.Float4, types.Float8, compareToFloatEdge),
		frameRange(types.Float8, types.Float8, compareToFloatEdge),
		frameRange(types.Numeric, types.Numeric, compareToNumericEdge),
	},
)

var errFrameOffset = pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")

func integerFrameRanges[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		frameRange(t, types.Int2, compareToIntegerEdge),
		frameRange(t, types.Int4, compareToIntegerEdge),
		frameRange(t, types.Int8, compareToIntegerEdge),
	}
}

// frameRange returns in_range(value, base, offset, subtract, less), which finds the edge of a RANGE
// frame. compare orders value and base ± offset, and may say 0 to put every value in range.
func frameRange[T, Offset any](t types.Of[T], offset types.Of[Offset], compare func(value, base T, offset Offset, subtract bool) (int, error)) functions.Builtin {
	return functions.Rowwise("in_range", functions.Args(t, t, offset, types.Bool, types.Bool), types.Bool, func(r functions.Row) (bool, error) {
		order, err := compare(functions.Arg[T](r, 0), functions.Arg[T](r, 1), functions.Arg[Offset](r, 2), functions.Arg[bool](r, 3))
		return order == 0 || order < 0 == functions.Arg[bool](r, 4), err
	})
}

func compareToIntegerEdge[T, Offset types.Integer](value, base T, offset Offset, subtract bool) (int, error) {
	if offset < 0 {
		return 0, errFrameOffset
	}
	if subtract {
		offset = -offset
	}
	edge := int64(base) + int64(offset)
	if wrapped := edge < int64(base) != (offset < 0); wrapped {
		return cmp.Compare(0, offset), nil
	}
	return cmp.Compare(int64(value), edge), nil
}

func compareToFloatEdge[T types.Float](value, base T, offset float64, subtract bool) (int, error) {
	if !(offset >= 0) {
		return 0, errFrameOffset
	}
	if subtract {
		offset = -offset
	}
	edge := float64(base) + offset
	if math.IsNaN(edge) && isInf(base) {
		return branchless.OneIf(math.IsNaN(float64(value))), nil // an infinite step back from infinity reaches every number
	}
	return types.CompareFloat(float64(value), edge), nil
}

func compareToNumericEdge(value, base, offset numeric, subtract bool) (int, error) {
	if offset.IsNaN() || offset.Sign() < 0 {
		return 0, errFrameOffset
	}
	if subtract {
		offset = offset.Neg()
	}
	edge, err := base.Add(offset)
	if edge.IsNaN() && base.IsInf() {
		return branchless.OneIf(value.IsNaN()), nil
	}
	return value.Cmp(edge), err
}
