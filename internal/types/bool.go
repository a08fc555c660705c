package types

import (
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// Bool is boolean.
var Bool = Define(Def[bool]{
	OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Category: BooleanCategory, Preferred: true, Len: 1,
	ParseText:  parseBool,
	AppendText: func(_ *Context, dst []byte, v bool) []byte { return append(dst, "ft"[boolByte(v)]) },
	ParseBinary: func(_ *Context, data []byte) (bool, error) {
		r := binaryReader{data: data}
		v := r.unsigned(1) != 0
		return v, r.finish()
	},
	AppendBinary: func(_ *Context, dst []byte, v bool) []byte { return append(dst, boolByte(v)) },
	AppendKey:    func(dst []byte, v bool) []byte { return append(dst, boolByte(v)) },
	Compare:      compareBool,
	Hash:         func(v bool) uint64 { return uint64(boolByte(v)) },
})

// parseBool accepts any unambiguous prefix of PostgreSQL's spellings.
func parseBool(_ *Context, text []byte) (bool, error) {
	if word := strings.ToLower(string(ctype.TrimASCIISpace(text))); word != "" && word != "o" {
		for i, spelling := range [...]string{"true", "false", "yes", "no", "on", "off", "1", "0"} {
			if strings.HasPrefix(spelling, word) {
				return i%2 == 0, nil
			}
		}
	}
	return false, invalidText("boolean", text)
}

func boolByte(v bool) byte {
	if v {
		return 1
	}
	return 0
}

func compareBool(a, b bool) int { return int(boolByte(a)) - int(boolByte(b)) }

// spaces is what PostgreSQL's input functions skip.
const spaces = " \t\n\r\v\f"
