package types

import (
	"strings"
	"unicode/utf8"
)

// Bpchar is char(n): text padded with spaces, which comparisons ignore.
var Bpchar = Define(ignoringPadding(withLength("char", lengthHeader, maxDeclaredLength, storedAsText(Def[string]{
	OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Category: StringCategory, Fit: fitBpchar,
}))))

// Unpadded returns a value of Bpchar as text.
func Unpadded(v string) string { return strings.TrimRight(v, " ") }

func ignoringPadding(def Def[string]) Def[string] {
	appendKey, hash := def.AppendKey, def.Hash
	def.AppendKey = func(dst []byte, v string) []byte { return appendKey(dst, Unpadded(v)) }
	def.Compare = func(a, b string) int { return strings.Compare(Unpadded(a), Unpadded(b)) }
	def.Hash = func(v string) uint64 { return hash(Unpadded(v)) }
	def.loops = loops[string]{}
	return def
}

func fitBpchar(v string, typmod Typmod, explicit bool) (string, error) {
	length := int(typmod - lengthHeader)
	if missing := length - utf8.RuneCountInString(v); missing > 0 {
		return v + strings.Repeat(" ", missing), nil
	}
	return limitLength("character", v, length, explicit)
}
