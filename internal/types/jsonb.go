package types

import (
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// JSONB is a decomposed document, without white space or duplicate keys.
var JSONB = Define(sentAsVersionedText(Def[jsonb.Value]{
	OID: 3802, ArrayOID: 3807, Name: "jsonb", Category: UserCategory,
	ParseText: func(_ *Context, text []byte) (jsonb.Value, error) {
		return jsonb.Parse(raw.String(text))
	},
	AppendText: func(_ *Context, dst []byte, v jsonb.Value) []byte { return v.AppendText(dst) },
	AppendKey:  jsonb.AppendKey,
	Compare:    jsonb.Compare,
	Hash:       func(v jsonb.Value) uint64 { return jsonb.Hash(hashSeed, v) },
	Size:       func(v jsonb.Value) int { return len(v) },
}))

// sentAsVersionedText completes def with a binary form that is a version byte and the text form.
func sentAsVersionedText[T any](def Def[T]) Def[T] {
	const version = 1
	parse := checkingEncoding(def.ParseText)
	def.ParseBinary = func(ctx *Context, data []byte) (none T, err error) {
		switch {
		case len(data) == 0:
			return none, pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
		case data[0] != version:
			return none, pgerr.New(pgerr.InternalError, "unsupported %s version number %d", def.Name, data[0])
		}
		return parse(ctx, data[1:])
	}
	def.AppendBinary = func(ctx *Context, dst []byte, v T) []byte { return def.AppendText(ctx, append(dst, version), v) }
	return def
}
