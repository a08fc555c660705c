package types

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/branchless"
)

// Bpchar is char(n): text padded with spaces, which comparisons ignore.
var Bpchar = Define(ignoringPadding(withLength("char", lengthHeader, maxDeclaredLength, storedAsText(Def[string]{
	OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Category: StringCategory, Fit: fitBpchar,
}))))

// Unpadded returns a value of Bpchar as text.
func Unpadded(v string) string {
	for len(v) > 0 && v[len(v)-1] == ' ' {
		v = v[:len(v)-1]
	}
	return v
}

func ignoringPadding(def Def[string]) Def[string] {
	appendKey := def.AppendKey
	def.AppendKey = func(dst []byte, v string) []byte { return appendKey(dst, Unpadded(v)) }
	def.Compare = comparePadded
	def.Hash = func(v string) uint64 { return hashString(Unpadded(v)) }
	def.loops = loops[string]{compare: comparePaddedRows, unequal: unequalPadded, hash: hashPadded, size: sizeStrings}
	return def
}

func comparePadded(a, b string) int {
	if a == b {
		return 0
	}
	return strings.Compare(Unpadded(a), Unpadded(b))
}

func comparePaddedRows(a, b []string, rows Selection, holds Outcomes, out []bool) {
	for _, i := range rows {
		if x, y := Unpadded(a[i]), Unpadded(b[i]); holds[0] == holds[2] {
			out[i] = holds[branchless.OneIf(x == y)]
		} else {
			out[i] = holds[1+strings.Compare(x, y)]
		}
	}
}

func unequalPadded(a []string, rows Selection, b []string, at []int32, dst Selection) Selection {
	start := len(dst)
	dst = unequalStrings(a, rows, b, at, dst)
	return dst[:start+len(slices.DeleteFunc(dst[start:], func(i int32) bool { return Unpadded(a[i]) == Unpadded(b[at[i]]) }))]
}

func hashPadded(values []string, rows Selection, hashes []uint64) {
	for _, i := range rows {
		hashes[i] = mixHash(hashes[i], hashString(Unpadded(values[i])))
	}
}

func fitBpchar(v string, typmod Typmod, explicit bool) (string, error) {
	length := int(typmod - lengthHeader)
	if missing := length - utf8.RuneCountInString(v); missing > 0 {
		return v + strings.Repeat(" ", missing), nil
	}
	return limitLength("character", v, length, explicit)
}
