// Package terms is the logic of inverted indexes. It breaks a value into terms, which are its lexemes,
// its elements or hashes of its leaves, and says which terms a value must have for an operator to be true of it.
//
// Invariants:
//   - A value of which an operator is true meets the operator's Need. The converse holds only if the
//     Need is exact; otherwise whoever uses an index tests the rows that it finds.
//   - No term is a prefix of another of the same type.
//   - Terms are stored, so they are the same in every process.
package terms

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

// HasTerms reports whether some operator can be tested by the terms of a type's values.
func HasTerms(t *types.Type) bool {
	t = t.Underlying()
	return t.Is(types.TSVector) || t.Is(types.JSONB) || t.IsArray() && t.Ordered()
}

// Append adds the terms of a row that is not NULL, of a type that HasTerms. They may repeat.
func Append(dst *radix.Keys, c *types.Column, row int) {
	switch t := c.Type.Underlying(); {
	case t.Is(types.TSVector):
		for lexeme := range types.Values[textsearch.Vector](c)[row].All() {
			dst.Bytes = appendLexeme(dst.Bytes, lexeme)
			dst.End()
		}
	case t.Is(types.JSONB):
		document := types.Values[jsonb.Value](c)[row]
		appendKeys(dst, document)
		appendLeaves(dst, document, 0)
	default:
		appendElements(dst, types.Values[types.Array](c)[row])
	}
}

func appendLexeme(dst []byte, lexeme string) []byte { return append(append(dst, lexeme...), 0) }

// appendElements leaves out NULLs, which equal nothing.
func appendElements(dst *radix.Keys, array types.Array) {
	elements, lo, hi := array.Span()
	for i := lo; i < hi; i++ {
		if !elements.IsNull(i) {
			dst.Bytes = elements.AppendValueKey(dst.Bytes, i)
			dst.End()
		}
	}
}

// appendKey adds the term for a string that the ? operator finds. A string outside any object is a leaf
// with that term already.
func appendKey(dst *radix.Keys, key string) { appendLeaves(dst, jsonb.String(key), 0) }

func appendKeys(dst *radix.Keys, document jsonb.Value) {
	if document.Kind() == jsontext.Object {
		for key := range document.Members {
			appendKey(dst, key)
		}
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func extendedPath(path uint32, step []byte) uint32 { return crc32.Update(path, castagnoli, step) }

// appendLeaves adds a term for each scalar and the keys that lead to it, of which path is the hash so far.
// What it hashes, it puts in the room after the terms.
func appendLeaves(dst *radix.Keys, v jsonb.Value, path uint32) {
	const room = 256
	hash := func(extended []byte) uint32 { return extendedPath(path, extended[len(dst.Bytes):]) }
	switch dst.Bytes = slices.Grow(dst.Bytes, room); v.Kind() {
	case jsontext.Object:
		for key, member := range v.Members {
			appendLeaves(dst, member, hash(appendLexeme(dst.Bytes, key)))
		}
	case jsontext.Array:
		for element := range v.Elements {
			appendLeaves(dst, element, path)
		}
	default:
		dst.Bytes = binary.BigEndian.AppendUint32(dst.Bytes, hash(jsonb.AppendKey(dst.Bytes, v)))
		dst.End()
	}
}
