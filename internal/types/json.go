package types

import "github.com/pgflat/pgflat/internal/jsontext"

// JSON is a document kept as it was written. It has no order.
var JSON = Define(Def[jsontext.Value]{
	OID: 114, ArrayOID: 199, Name: "json", Category: UserCategory,
	ParseText: parseJSON, AppendText: appendJSON,
	ParseBinary: checkingEncoding(parseJSON), AppendBinary: appendJSON,
	Size: func(v jsontext.Value) int { return len(v) },
})

func parseJSON(ctx *Context, text []byte) (jsontext.Value, error) {
	v := ctx.keep(text)
	return jsontext.Value(v), jsontext.Validate(v)
}

func appendJSON(_ *Context, dst []byte, v jsontext.Value) []byte { return append(dst, v...) }

// checkingEncoding reads a binary form that is the text form, whose encoding nobody has checked.
func checkingEncoding[T any](parseText func(*Context, []byte) (T, error)) func(*Context, []byte) (T, error) {
	return func(ctx *Context, data []byte) (none T, err error) {
		if err := CheckEncoding(data); err != nil {
			return none, err
		}
		return parseText(ctx, data)
	}
}
