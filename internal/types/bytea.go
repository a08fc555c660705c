package types

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// Bytea is a sequence of any bytes, held in a Go string because values are immutable.
var Bytea = Define(withAnyBytes(storedAsText(Def[string]{
	OID: 17, ArrayOID: 1001, Name: "bytea", Category: UserCategory,
})))

func withAnyBytes(def Def[string]) Def[string] {
	def.ParseText = func(ctx *Context, text []byte) (string, error) {
		if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
			return decodeHex(ctx.buffer(len(digits)/2), digits)
		}
		return DecodeEscapes(text)
	}
	def.ParseBinary = func(ctx *Context, data []byte) (string, error) { return ctx.keep(data), nil }
	def.AppendText = appendBytea
	def.AppendKey = appendBytesKey
	return def
}

func appendBytea(ctx *Context, dst []byte, v string) []byte {
	if ctx == nil || !ctx.EscapeBytea {
		return appendHex(append(dst, `\x`...), v)
	}
	return AppendEscaped(dst, v, func(b byte) bool { return ' ' <= b && b <= '~' })
}

// appendHex prints four bytes at a time, by spreading their digits over a word.
func appendHex(dst []byte, v string) []byte {
	const ones = 0x0101010101010101
	dst = slices.Grow(dst, 2*len(v))
	for ; len(v) >= 4; v = v[4:] {
		word := uint64(v[0]) | uint64(v[1])<<16 | uint64(v[2])<<32 | uint64(v[3])<<48
		word = (word>>4 | word<<8) & (0xf * ones)
		letters := (word + 6*ones) >> 4 & ones
		dst = binary.LittleEndian.AppendUint64(dst, word+'0'*ones+letters*('a'-'9'-1))
	}
	for _, b := range []byte(v) {
		dst = append(dst, "0123456789abcdef"[b>>4], "0123456789abcdef"[b&0xf])
	}
	return dst
}

// appendBytesKey ends the key with two zeros, so a zero within it is followed by a one.
func appendBytesKey(dst []byte, v string) []byte {
	for {
		before, after, found := strings.Cut(v, "\x00")
		dst = append(dst, before...)
		if !found {
			return append(dst, 0, 0)
		}
		dst, v = append(dst, 0, 1), after
	}
}

// DecodeHex reads pairs of hexadecimal digits, with optional white space between pairs.
func DecodeHex(text []byte) (string, error) { return decodeHex(make([]byte, len(text)/2), text) }

// decodeHex takes over out, which is half as long as text.
func decodeHex(out, text []byte) (string, error) {
	plain, _ := hex.Decode(out, text)
	out = out[:plain]
	for i := 2 * plain; i < len(text); i++ {
		if c := text[i]; c == ' ' || c == '\n' || c == '\t' || c == '\r' {
			continue
		}
		high := hexValue(text[i])
		if high < 0 {
			return "", invalidHexDigit(text[i:])
		}
		if i++; i == len(text) {
			return "", pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
		}
		low := hexValue(text[i])
		if low < 0 {
			return "", invalidHexDigit(text[i:])
		}
		out = append(out, byte(high<<4|low))
	}
	return raw.String(out), nil
}

func invalidHexDigit(text []byte) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, firstRune(text))
}

func firstRune(text []byte) rune {
	r, _ := utf8.DecodeRune(text)
	return r
}

// hexValue returns the value of a hexadecimal digit, or -1.
func hexValue(c byte) int { return int(hexValues[c]) - 1 }

// hexValues has one more than each digit's value. A table needs no branch between digits and letters.
var hexValues = [256]byte{
	'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	'A': 11, 12, 13, 14, 15, 16,
	'a': 11, 12, 13, 14, 15, 16,
}

// DecodeEscapes reads the escape format, in which a backslash precedes another or three octal digits.
func DecodeEscapes(text []byte) (string, error) {
	var out strings.Builder
	out.Grow(len(text))
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			out.Write(text)
			return out.String(), nil
		}
		out.Write(text[:i])
		text = text[i:]
		b, isOctal := octalEscape(text)
		switch {
		case isOctal:
			text = text[octalEscapeLength:]
		case len(text) > 1 && text[1] == '\\':
			b, text = '\\', text[2:]
		default:
			return "", pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		out.WriteByte(b)
	}
}

// AppendEscaped appends v in the escape format, with the bytes that are not plain in octal.
func AppendEscaped(dst []byte, v string, plain func(byte) bool) []byte {
	for _, b := range []byte(v) {
		switch {
		case b == '\\':
			dst = append(dst, `\\`...)
		case plain(b):
			dst = append(dst, b)
		default:
			dst = appendOctalEscape(dst, b)
		}
	}
	return dst
}

const octalEscapeLength = len(`\000`)

// octalEscape reads the escape with which text starts, if it does.
func octalEscape(text []byte) (byte, bool) {
	if len(text) < octalEscapeLength || text[0] != '\\' {
		return 0, false
	}
	high, middle, low := text[1]-'0', text[2]-'0', text[3]-'0'
	return high<<6 | middle<<3 | low, high < 4 && middle < 8 && low < 8
}

func appendOctalEscape(dst []byte, b byte) []byte {
	return append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
}
