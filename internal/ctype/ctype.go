// Package ctype classifies characters and maps their case as the C.UTF-8 locale does.
//
// Invariants:
//   - No result depends on the process's locale.
//   - A change of case maps each character to one, whatever its neighbours.
package ctype

import "unicode"

// IsDigit reports whether c is one of the ten ASCII digits. Other digits count as letters.
func IsDigit[C byte | rune](c C) bool { return '0' <= c && c <= '9' }

// IsASCIISpace reports whether b is a space, or a control from tab to carriage return.
func IsASCIISpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

// IsAlpha reports whether r is a letter.
func IsAlpha(r rune) bool { return IsAlnum(r) && !IsDigit(r) }

// asciiAlnums has a bit for each ASCII letter and digit. Comparisons would be mispredicted in a mix of both.
var asciiAlnums = [2]uint64{(1<<10 - 1) << '0', (1<<26-1)<<('A'-64) | (1<<26-1)<<('a'-64)}

// IsAlnum reports whether r is a letter or digit.
func IsAlnum(r rune) bool {
	if uint(r) <= unicode.MaxASCII {
		return asciiAlnums[uint(r)/64]>>(uint(r)%64)&1 != 0
	}
	return unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

// IsUpper reports whether r is in upper or title case.
func IsUpper(r rune) bool {
	return unicode.ToLower(r) != r || unicode.In(r, unicode.Lu, unicode.Other_Uppercase)
}

// IsLower reports whether r is in lower case or has an upper case.
func IsLower(r rune) bool {
	return unicode.ToUpper(r) != r || unicode.In(r, unicode.Ll, unicode.Other_Lowercase)
}

// IsSpace reports whether r is white space at which a line may break.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}

// IsPrint reports whether r is assigned, and neither a control nor a line or paragraph separator.
func IsPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// IsGraph reports whether r is printable and not a space.
func IsGraph(r rune) bool { return IsPrint(r) && !IsSpace(r) }

// IsPunct reports whether r is visible and neither letter nor digit.
func IsPunct(r rune) bool { return IsGraph(r) && !IsAlnum(r) }

// SkipASCIISpace returns text without the spaces at its start.
func SkipASCIISpace[T string | []byte](text T) T {
	for len(text) > 0 && IsASCIISpace(text[0]) {
		text = text[1:]
	}
	return text
}

// TrimASCIISpace returns text without the spaces at both ends.
func TrimASCIISpace[T string | []byte](text T) T {
	for len(text) > 0 && IsASCIISpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return SkipASCIISpace(text)
}
