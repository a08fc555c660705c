package types

import (
	"cmp"
	"unicode/utf8"
)

// Char is "char", the single byte that the catalog uses for kinds and flags.
var Char = Define(Def[byte]{
	OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Category: InternalCategory, Len: 1,
	ParseText:  func(_ *Context, text []byte) (byte, error) { return parseChar(text), nil },
	AppendText: appendChar,
	ParseBinary: func(_ *Context, data []byte) (byte, error) {
		r := binaryReader{data: data}
		v := byte(r.unsigned(1))
		return v, r.finish()
	},
	AppendBinary: func(_ *Context, dst []byte, v byte) []byte { return append(dst, v) },
	AppendKey:    func(dst []byte, v byte) []byte { return append(dst, v) },
	Compare:      cmp.Compare[byte],
	Hash:         func(v byte) uint64 { return uint64(v) },
})

func parseChar(text []byte) byte {
	if b, ok := octalEscape(text); ok && len(text) == octalEscapeLength {
		return b
	}
	if len(text) == 0 {
		return 0
	}
	return text[0]
}

func appendChar(_ *Context, dst []byte, v byte) []byte {
	switch {
	case v == 0:
		return dst
	case v >= utf8.RuneSelf:
		return appendOctalEscape(dst, v)
	}
	return append(dst, v)
}
