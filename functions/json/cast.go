package json

import (
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var casts = []functions.Builtin{
	functions.Strict1("", types.JSON, types.JSONB, func(v jsontext.Value) (jsonb.Value, error) {
		return jsonb.Parse(string(v))
	}).Cast(functions.Assignment),
	functions.Pure1("", types.JSONB, types.JSON, func(v jsonb.Value) jsontext.Value {
		return jsontext.Value(v.AppendText(nil))
	}).Cast(functions.Assignment),
	scalarCast(jsontext.Boolean, types.Bool),
	scalarCast(jsontext.Number, types.Numeric),
	scalarCast(jsontext.Number, types.Float4),
	scalarCast(jsontext.Number, types.Float8),
	integerCast(types.Int2),
	integerCast(types.Int4),
	integerCast(types.Int8),
}

// castOf returns the cast that converts the text of a scalar of one kind. JSON's null becomes NULL.
func castOf[T any](from jsontext.Kind, to types.Of[T], convert func(text []byte) (T, error)) functions.Builtin {
	return functions.Strict1(to.Name, types.JSONB, to, func(v jsonb.Value) (none T, err error) {
		switch kind := v.Kind(); kind {
		case from:
			return convert(borrowed(v.Text()))
		case jsontext.Null:
			return none, functions.ErrNull
		case jsontext.Number:
			return none, invalid("cannot cast jsonb numeric to type %s", to)
		default:
			return none, invalid("cannot cast jsonb %s to type %s", kind, to)
		}
	}).Cast(functions.Explicit)
}

// borrowed returns the bytes of s, for a parser that neither changes nor keeps them.
func borrowed(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func scalarCast[T any](from jsontext.Kind, to types.Of[T]) functions.Builtin {
	ctx, parse := new(types.Context), to.Def().ParseText
	return castOf(from, to, func(text []byte) (T, error) { return parse(ctx, text) })
}

func integerCast[T int16 | int32 | int64](to types.Of[T]) functions.Builtin {
	return castOf(jsontext.Number, to, func(text []byte) (T, error) {
		d, err := decimal.Parse(text)
		if n, ok := d.Int64(); err != nil || ok && int64(T(n)) == n {
			return T(n), err
		}
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", to)
	})
}
