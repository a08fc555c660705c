package ctype

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/branchless"
)

// A mapping changes case. Most text is of one or two bytes a character, and those are in a table.
type mapping struct {
	table  [0x800]rune
	search func(rune) rune
	first  uint64 // of the 26 ASCII letters that change
}

var lower, upper = newMapping('A', unicode.ToLower), newMapping('a', unicode.ToUpper)

func newMapping(first uint64, search func(rune) rune) *mapping {
	m := &mapping{search: search, first: first}
	for r := range m.table {
		m.table[r] = search(rune(r))
	}
	return m
}

func (m *mapping) of(r rune) rune {
	if uint(r) < uint(len(m.table)) {
		return m.table[r]
	}
	return m.search(r)
}

// AppendLower appends text in lower case. Each character maps to one, whatever its neighbours.
func AppendLower(dst []byte, text string) []byte { return lower.append(dst, text) }

// AppendUpper appends text in upper case.
func AppendUpper(dst []byte, text string) []byte { return upper.append(dst, text) }

// append takes eight bytes at a time. Those before the first that is not ASCII need no table.
func (m *mapping) append(dst []byte, text string) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for text != "" {
		if len(text) >= 8 && text[0] < utf8.RuneSelf {
			word := binary.LittleEndian.Uint64([]byte(text[:8]))
			changes := (word + ones*(0x80-m.first)) &^ (word + ones*(0x80-m.first-26)) & highBits
			n := bits.TrailingZeros64(word&highBits) / 8
			dst, text = binary.LittleEndian.AppendUint64(dst, word^changes>>2)[:len(dst)+n], text[n:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		dst, text = utf8.AppendRune(dst, m.of(r)), text[size:]
	}
	return dst
}

// AppendCapitalized appends text with the first letter of each word in upper case, and the rest in lower.
func AppendCapitalized(dst []byte, text string) []byte {
	cases, inWord := [...]*mapping{upper, lower}, 0
	for _, r := range text {
		if r < utf8.RuneSelf { // without waiting for the mapping, which leaves a letter a letter
			dst, inWord = append(dst, byte(cases[inWord].table[r])), int(asciiAlnums[r>>6&1]>>(r&63)&1)
			continue
		}
		r = cases[inWord].of(r)
		dst, inWord = utf8.AppendRune(dst, r), branchless.OneIf(IsAlnum(r))
	}
	return dst
}

// LowerASCII lowers A to Z and nothing else, as identifiers are folded.
func LowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
