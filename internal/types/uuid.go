package types

import (
	"bytes"
	"encoding/hex"
	"hash/maphash"
)

// UUID is a 128-bit identifier.
var UUID = Define(Def[[16]byte]{
	OID: 2950, ArrayOID: 2951, Name: "uuid", Category: UserCategory, Len: 16, Comparable: true,
	ParseText:  parseUUID,
	AppendText: appendUUID,
	ParseBinary: func(_ *Context, data []byte) (v [16]byte, err error) {
		r := binaryReader{data: data}
		copy(v[:], r.bytes(len(v)))
		return v, r.finish()
	},
	AppendBinary: func(_ *Context, dst []byte, v [16]byte) []byte { return append(dst, v[:]...) },
	AppendKey:    func(dst []byte, v [16]byte) []byte { return append(dst, v[:]...) },
	Compare:      func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) },
	Hash:         func(v [16]byte) uint64 { return maphash.Bytes(hashSeed, v[:]) },
})

// parseUUID reads 32 digits, perhaps in braces, with a hyphen allowed between groups of four.
func parseUUID(_ *Context, text []byte) (v [16]byte, err error) {
	rest := text
	if len(rest) >= 2 && rest[0] == '{' && rest[len(rest)-1] == '}' {
		rest = rest[1 : len(rest)-1]
	}
	for i := 0; i < len(v); i += 2 {
		if i > 0 && len(rest) > 0 && rest[0] == '-' {
			rest = rest[1:]
		}
		if n, _ := hex.Decode(v[i:], rest[:min(4, len(rest))]); n != 2 {
			return v, invalidText("uuid", text)
		}
		rest = rest[4:]
	}
	if len(rest) > 0 {
		return v, invalidText("uuid", text)
	}
	return v, nil
}

func appendUUID(_ *Context, dst []byte, v [16]byte) []byte {
	for start, end := 0, 4; end <= 10; start, end = end, end+2 {
		dst = append(hex.AppendEncode(dst, v[start:end]), '-')
	}
	return hex.AppendEncode(dst, v[10:])
}
