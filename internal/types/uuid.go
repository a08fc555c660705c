package types

import (
	"bytes"
	"hash/maphash"

	"github.com/pgflat/pgflat/internal/raw"
)

// UUID is a 128-bit identifier.
var UUID = Define(Def[[16]byte]{
	OID: 2950, ArrayOID: 2951, Name: "uuid", Category: UserCategory, Len: 16, Comparable: true,
	ParseText:  parseUUID,
	AppendText: appendUUID,
	ParseBinary: func(_ *Context, data []byte) (v [16]byte, err error) {
		if len(data) != len(v) {
			return v, misread(len(data) < len(v))
		}
		return [16]byte(data), nil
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
		if len(rest) < 4 {
			return v, invalidText("uuid", text)
		}
		group := hexValue(rest[0])<<12 | hexValue(rest[1])<<8 | hexValue(rest[2])<<4 | hexValue(rest[3])
		if group < 0 {
			return v, invalidText("uuid", text)
		}
		v[i], v[i+1], rest = byte(group>>8), byte(group), rest[4:]
	}
	if len(rest) > 0 {
		return v, invalidText("uuid", text)
	}
	return v, nil
}

func appendUUID(_ *Context, dst []byte, v [16]byte) []byte {
	var all [2 * len(v)]byte
	appendHex(all[:0], raw.String(v[:]))
	dst = append(append(dst, all[:8]...), '-', all[8], all[9], all[10], all[11], '-', all[12], all[13], all[14], all[15])
	return append(append(dst, '-', all[16], all[17], all[18], all[19], '-'), all[20:]...)
}
