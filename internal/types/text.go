package types

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const textOID = 25

// Text is UTF-8 without zero bytes, in code point order.
var Text = Define(storedAsText(Def[string]{
	OID: textOID, ArrayOID: 1009, Name: "text", Category: StringCategory, Preferred: true,
}))

// RefCursor is the name of a cursor.
var RefCursor = Define(storedAsText(Def[string]{OID: 1790, ArrayOID: 2201, Name: "refcursor", Category: UserCategory}))

// storedAsText completes def with the codecs and order of text.
func storedAsText(def Def[string]) Def[string] {
	def.ParseText = func(ctx *Context, text []byte) (string, error) { return ctx.keep(text), nil }
	def.ParseBinary = func(ctx *Context, data []byte) (string, error) { return ctx.keep(data), CheckEncoding(data) }
	def.AppendText = func(_ *Context, dst []byte, v string) []byte { return append(dst, v...) }
	def.AppendBinary = def.AppendText
	def.AppendKey = func(dst []byte, v string) []byte { return append(append(dst, v...), 0) }
	def.Compare = strings.Compare
	def.Hash = hashString
	def.loops = textLoops
	def.Size = func(v string) int { return len(v) }
	return def
}

// Strings is memory for the results of one call site, in which several short ones share an allocation.
type Strings struct{ slab lists.Slab[byte] }

// Buffer returns an empty slice with room for size bytes.
func (s *Strings) Buffer(size int) []byte { return s.slab.Take(size, 512)[:0] }

// Copy is string(text).
func (s *Strings) Copy(text []byte) string {
	return unsafe.String(unsafe.SliceData(append(s.Buffer(len(text)), text...)), len(text))
}

// CheckEncoding fails unless text is UTF-8 without zero bytes.
func CheckEncoding(text []byte) error {
	if isShortASCII(text) || utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": % #x`,
				text[:min(len(text), sequenceLength(text[0]))])
		}
		text = text[size:]
	}
}

// isShortASCII spares a short text two calls. A zero byte is not taken for ASCII.
func isShortASCII(text []byte) bool {
	const ones, highs, short = 0x0101010101010101, 0x8080808080808080, 64
	var seen uint64
	if len(text) < 8 {
		for _, b := range text {
			seen |= uint64(b | (b - 1))
		}
		return seen&highs == 0
	}
	if len(text) > short {
		return false
	}
	for at := 0; at < len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[min(at, len(text)-8):])
		seen |= word | (word - ones)
	}
	return seen&highs == 0
}

// sequenceLength is how many bytes a UTF-8 lead byte announces.
func sequenceLength(lead byte) int {
	switch {
	case lead&0xe0 == 0xc0:
		return 2
	case lead&0xf0 == 0xe0:
		return 3
	case lead&0xf8 == 0xf0:
		return 4
	}
	return 1
}

// CharOffset returns the offset in bytes that follows the first n characters of text, or its length
// if it has fewer.
func CharOffset(text string, n int) int {
	if n >= len(text) {
		return len(text)
	}
	for offset := range text {
		if n--; n < 0 {
			return offset
		}
	}
	return len(text)
}
