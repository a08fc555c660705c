package vector

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var conversions = slices.Concat(
	conversion(vector.form, halfvec.form, functions.Implicit),
	conversion(vector.form, sparsevec, functions.Implicit),
	conversion(halfvec.form, sparsevec, functions.Implicit),
	conversion(halfvec.form, vector.form, functions.Assignment),
	conversion(sparsevec, vector.form, functions.Assignment),
	conversion(sparsevec, halfvec.form, functions.Assignment),
)

// cast returns a cast, and the function of that name, which also takes a modifier.
func cast[A, R any](
	name string, from types.Of[A], to types.Of[R], context functions.CastContext, convert func(A, types.Typmod) (R, error),
) []functions.Builtin {
	return []functions.Builtin{
		functions.Strict1("", from, to, func(v A) (R, error) { return convert(v, types.NoTypmod) }).Cast(context),
		functions.Strict3(name, from, types.Int4, types.Bool, to, func(v A, dim int32, _ bool) (R, error) { return convert(v, dim) }),
	}
}

func (f form[V]) checkDimensions(n int, dim types.Typmod) error {
	return cmp.Or(f.space.CheckDimensions(n), types.CheckExpectedDimensions(n, dim))
}

func conversion[A, R any](from form[A], to form[R], context functions.CastContext) []functions.Builtin {
	return cast(from.sql.Name+"_to_"+to.sql.Name, from.sql, to.sql, context, func(v A, dim types.Typmod) (result R, err error) {
		if err := to.checkDimensions(from.dimension(v), dim); err != nil {
			return result, err
		}
		return to.from(from.unpack(v))
	})
}

func (d dense[T]) castToArray(context functions.CastContext) []functions.Builtin {
	return cast(d.sql.Name+"_to_float4", d.sql, types.Float4.ArrayOf(), context, func(v []T, _ types.Typmod) (types.Array, error) {
		return types.NewArray(types.Float4.Column(d.unpack(v)...)), nil
	})
}

func (f form[V]) arrayCasts() []functions.Builtin {
	return slices.Concat(
		castFromArray(f, types.Int4, toFloat[int32]),
		castFromArray(f, types.Float4, toFloat[float32]),
		castFromArray(f, types.Float8, toFloat[float64]),
		castFromArray(f, types.Numeric, decimalToFloat),
	)
}

func toFloat[T int32 | float32 | float64](x T) (float32, error) { return float32(x), nil }

// decimalToFloat fails, as the cast to real does, where a float32 would be infinite or zero.
func decimalToFloat(d decimal.Decimal) (float32, error) {
	if x := d.Float32(); !d.IsFinite() || d.IsZero() || x != 0 && types.VectorSpace.Holds(x) {
		return x, nil
	}
	return types.Float4.Def().ParseText(nil, []byte(d.String()))
}

func castFromArray[V, T any](f form[V], elem types.Of[T], convert func(T) (float32, error)) []functions.Builtin {
	return cast("array_to_"+f.sql.Name, elem.ArrayOf(), f.sql, functions.Assignment, func(a types.Array, dim types.Typmod) (v V, err error) {
		if err := cmp.Or(checkFlat(a), f.checkDimensions(a.Len(), dim)); err != nil {
			return v, err
		}
		components := make([]float32, a.Len())
		for i, x := range types.Elements[T](a) {
			if components[i], err = convert(x); err != nil {
				return v, err
			}
		}
		return f.from(components)
	})
}

// checkFlat fails unless an array may stand for a vector.
func checkFlat(a types.Array) error {
	switch {
	case a.Rank() > 1:
		return pgerr.New(pgerr.DataException, "array must be 1-D")
	case a.HasNull():
		return pgerr.New(pgerr.NullValueNotAllowed, "array must not contain nulls")
	}
	return nil
}
