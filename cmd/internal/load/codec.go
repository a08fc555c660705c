package load

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// A codec appends the binary form of the value that text spells.
type codec func(ctx *types.Context, dst, text []byte) ([]byte, error)

type namedCodec struct {
	typeName string
	codec
}

// sharedCodecs are those of the types that read text here just as they do on a server.
var sharedCodecs = slices.Concat(
	codecsOf(types.Bool), codecsOf(types.Int2), codecsOf(types.Int4), codecsOf(types.Int8),
	codecsOf(types.Float4), codecsOf(types.Float8), codecsOf(types.Numeric),
	codecsOf(types.Text), codecsOf(types.Varchar), codecsOf(types.UUID), codecsOf(types.Bytea),
	codecsOf(types.Date), codecsOf(types.Time), codecsOf(types.Timestamp), codecsOf(types.TimestampTZ),
)

// codecsOf returns the codecs of t and of its arrays.
func codecsOf[T any](t types.Of[T]) []namedCodec {
	element, array := t.Def(), t.ArrayOf().Def()
	return []namedCodec{
		{t.Name, newCodec(element.ParseText, element.AppendBinary)},
		{t.Array.Name, newCodec(array.ParseText, array.AppendBinary)},
	}
}

func newCodec[T any](parse func(*types.Context, []byte) (T, error), format func(*types.Context, []byte, T) []byte) codec {
	return func(ctx *types.Context, dst, text []byte) ([]byte, error) {
		v, err := parse(ctx, text)
		if err != nil {
			return nil, err
		}
		return format(ctx, dst, v), nil
	}
}
