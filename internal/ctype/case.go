package ctype

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// AppendLower appends text in lower case. Each character maps to one, whatever its neighbours.
func AppendLower(dst []byte, text string) []byte { return appendCased(dst, text, 'A', unicode.ToLower) }

// AppendUpper appends text in upper case.
func AppendUpper(dst []byte, text string) []byte { return appendCased(dst, text, 'a', unicode.ToUpper) }

// appendCased takes eight ASCII characters at a time, flipping the case of the 26 from first.
func appendCased(dst []byte, text string, first uint64, to func(rune) rune) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for text != "" {
		if len(text) >= 8 {
			if word := binary.LittleEndian.Uint64([]byte(text[:8])); word&highBits == 0 {
				changes := (word + ones*(0x80-first)) &^ (word + ones*(0x80-first-26)) & highBits
				dst, text = binary.LittleEndian.AppendUint64(dst, word^changes>>2), text[8:]
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(text)
		dst, text = utf8.AppendRune(dst, to(r)), text[size:]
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
