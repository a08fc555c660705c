package types

import (
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/pgerr"
)

const maxNameBytes = 63

// Name is the type of identifiers in the catalog: text of at most 63 bytes.
var Name = Define(limitedToName(storedAsText(Def[string]{
	OID: 19, ArrayOID: 1003, Name: "name", Category: StringCategory, Len: maxNameBytes + 1,
})))

// TruncateName returns the whole characters of text that fit in a Name.
func TruncateName(text string) string {
	if len(text) <= maxNameBytes {
		return text
	}
	end := maxNameBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func limitedToName(def Def[string]) Def[string] {
	def.ParseText = func(_ *Context, text []byte) (string, error) { return TruncateName(string(text)), nil }
	def.ParseBinary = func(_ *Context, data []byte) (string, error) {
		if len(data) > maxNameBytes {
			return "", pgerr.New(pgerr.NameTooLong, "identifier too long").
				WithDetail("Identifier must be less than %d characters.", maxNameBytes+1)
		}
		return string(data), CheckEncoding(data)
	}
	return def
}
