package types

import (
	"strings"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/ctype"
)

// Bool is boolean.
var Bool = Define(Def[bool]{
	OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Category: BooleanCategory, Preferred: true, Len: 1,
	ParseText:  parseBool,
	AppendText: func(_ *Context, dst []byte, v bool) []byte { return append(dst, "ft"[branchless.OneIf(v)]) },
	ParseBinary: func(_ *Context, data []byte) (bool, error) {
		r := binaryReader{data: data}
		v := r.unsigned(1) != 0
		return v, r.finish()
	},
	AppendBinary: func(_ *Context, dst []byte, v bool) []byte { return append(dst, byte(branchless.OneIf(v))) },
	AppendKey:    func(dst []byte, v bool) []byte { return append(dst, byte(branchless.OneIf(v))) },
	Compare:      compareBool,
	Hash:         func(v bool) uint64 { return uint64(branchless.OneIf(v)) },
})

// parseBool accepts any unambiguous prefix of PostgreSQL's spellings.
func parseBool(_ *Context, text []byte) (bool, error) {
	if len(text) == 1 && (text[0] == 't' || text[0] == 'f') {
		return text[0] == 't', nil
	}
	if word := strings.ToLower(string(ctype.TrimASCIISpace(text))); word != "" && word != "o" {
		for i, spelling := range [...]string{"true", "false", "yes", "no", "on", "off", "1", "0"} {
			if strings.HasPrefix(spelling, word) {
				return i%2 == 0, nil
			}
		}
	}
	return false, invalidText("boolean", text)
}

func compareBool(a, b bool) int { return branchless.OneIf(a) - branchless.OneIf(b) }

// spaces is what PostgreSQL's input functions skip.
const spaces = " \t\n\r\v\f"
