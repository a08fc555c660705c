package number

import (
	"math"
	"slices"
	"strconv"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var casts = slices.Concat(
	integerCasts(types.Int2, types.Int4), integerCasts(types.Int2, types.Int8), integerCasts(types.Int4, types.Int8),
	fractionCasts(types.Int2), fractionCasts(types.Int4), fractionCasts(types.Int8), oidCasts(types.OIDType),
	[]functions.Builtin{
		conversion(types.Float4, types.Float8, functions.Implicit),
		cast(types.Float8, types.Float4, functions.Assignment, func(v float64) (float32, error) { return inRange(float32(v), v, v) }),
		pureCast(types.Float4, types.Numeric, functions.Assignment, decimal.FromFloat32),
		pureCast(types.Float8, types.Numeric, functions.Assignment, decimal.FromFloat64),
		numericToFloat(types.Float4, numeric.Float32),
		numericToFloat(types.Float8, numeric.Float64),

		pureCast(types.Int4, types.Bool, functions.Explicit, func(v int32) bool { return v != 0 }),
		pureCast(types.Bool, types.Int4, functions.Explicit, boolToInteger),
		pureCast(types.Bool, types.Text, functions.Assignment, strconv.FormatBool),
	},
)

func oidCasts(t types.Of[types.OID]) []functions.Builtin {
	return []functions.Builtin{
		conversion(types.Int2, t, functions.Implicit),
		conversion(types.Int4, t, functions.Implicit),
		cast(types.Int8, t, functions.Implicit, bigintToOID),
		conversion(t, types.Int4, functions.Assignment),
		conversion(t, types.Int8, functions.Assignment),
	}
}

// AliasCasts returns the casts of a type of OIDs that are written as names. They are not functions too.
func AliasCasts(t types.Of[types.OID]) []functions.Builtin {
	rows := oidCasts(t)
	for i := range rows {
		rows[i].Name = ""
	}
	return append(rows, functions.Relabel(t, types.OIDType, functions.Implicit), functions.Relabel(types.OIDType, t, functions.Implicit))
}

// cast returns a cast, which is also a function named after its target.
func cast[From, To any](from types.Of[From], to types.Of[To], context functions.CastContext, f func(From) (To, error)) functions.Builtin {
	return functions.Strict1(to.Name, from, to, f).Cast(context)
}

func pureCast[From, To any](from types.Of[From], to types.Of[To], context functions.CastContext, f func(From) To) functions.Builtin {
	return functions.Pure1(to.Name, from, to, f).Cast(context)
}

type machineNumber interface {
	types.Integer | types.Float | types.OID
}

// conversion returns the cast that Go's conversion performs. Mixed arithmetic runs one for each
// operator, so it has its own loop.
func conversion[From, To machineNumber](from types.Of[From], to types.Of[To], context functions.CastContext) functions.Builtin {
	row := cast(from, to, context, func(v From) (To, error) { return To(v), nil })
	row.NewKernel = func(*functions.Site) functions.Kernel { return convertRows[From, To] }
	return row
}

func convertRows[From, To machineNumber](args []*types.Column, rows types.Selection, out *types.Column) error {
	values, results := types.Values[From](args[0]), types.Values[To](out)
	for _, i := range rows {
		results[i] = To(values[i])
	}
	return nil
}

func integerCasts[Narrow, Wide types.Integer](narrow types.Of[Narrow], wide types.Of[Wide]) []functions.Builtin {
	return []functions.Builtin{
		conversion(narrow, wide, functions.Implicit),
		cast(wide, narrow, functions.Assignment, narrowed[Wide, Narrow]),
	}
}

// fractionCasts returns the casts between an integer type and the types that have fractions.
func fractionCasts[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		conversion(t, types.Float4, functions.Implicit),
		conversion(t, types.Float8, functions.Implicit),
		cast(t, types.Numeric, functions.Implicit, func(v T) (numeric, error) { return decimal.FromInt64(int64(v)), nil }),
		cast(types.Float4, t, functions.Assignment, floatToInteger[float32, T]),
		cast(types.Float8, t, functions.Assignment, floatToInteger[float64, T]),
		cast(types.Numeric, t, functions.Assignment, numericToInteger[T]),
	}
}

func narrowed[From, To types.Integer](v From) (To, error) {
	if From(To(v)) != v {
		return 0, outOfRange[To]()
	}
	return To(v), nil
}

func floatToInteger[From types.Float, To types.Integer](v From) (To, error) {
	rounded, limit := math.RoundToEven(float64(v)), float64(uint64(1)<<(bitSize[To]()-1))
	if -limit <= rounded && rounded < limit {
		return To(rounded), nil
	}
	return 0, outOfRange[To]()
}

func numericToInteger[T types.Integer](d numeric) (T, error) {
	switch v, ok := d.Int64(); {
	case ok:
		return narrowed[int64, T](v)
	case !d.IsFinite():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert %s to %s", specialName(d), integerName[T]())
	}
	return 0, outOfRange[T]()
}

func numericToFloat[T types.Float](t types.Of[T], convert func(numeric) T) functions.Builtin {
	return cast(types.Numeric, t, functions.Implicit, func(d numeric) (T, error) {
		f := convert(d)
		if isInf(f) != d.IsInf() || f == 0 && !d.IsZero() {
			return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, d, t)
		}
		return f, nil
	})
}

func bigintToOID(v int64) (types.OID, error) {
	if v < 0 || v > math.MaxUint32 {
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
	}
	return types.OID(v), nil
}

func boolToInteger(v bool) int32 {
	if v {
		return 1
	}
	return 0
}
