// Package terms is the logic of inverted indexes. It breaks a value into terms, which are hashes of its
// lexemes, elements or leaves, and says which terms a value must have for an operator to be true of it.
//
// Invariants:
//   - A value of which an operator is true meets the operator's Need. The converse does not hold, so
//     whoever uses an index tests the rows that it finds.
//   - Terms differ between processes and are never stored.
package terms

import (
	"hash/maphash"

	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/types"
)

// Term has no more than Bits bits.
type Term uint64

// Bits is the width of a Term.
const Bits = 48

var seed = maphash.MakeSeed()

func hashed(hash uint64) Term { return Term(hash >> (64 - Bits)) }

// Append appends the terms of a row that is not NULL, of a type that some operator in tests takes.
// They may repeat.
func Append(dst []Term, c *types.Column, row int) []Term {
	switch t := c.Type.Underlying(); {
	case t.Is(types.TSVector):
		for lexeme := range types.Values[textsearch.Vector](c)[row].All() {
			dst = append(dst, ofLexeme(lexeme))
		}
		return dst
	case t.Is(types.JSONB):
		document := types.Values[jsonb.Value](c)[row]
		return appendLeaves(appendKeys(dst, document), document, 0)
	}
	return appendElements(dst, types.Values[types.Array](c)[row])
}

// The term of a lexeme starts with its first prefixBytes, so that a prefix is a range of terms.
const prefixBytes = 3

func ofLexeme(lexeme string) Term {
	low, _ := startingWith(lexeme)
	return low | hashed(maphash.String(seed, lexeme))>>(8*prefixBytes)
}

func startingWith(prefix string) (low, high Term) {
	free := Bits
	for _, b := range []byte(prefix[:min(len(prefix), prefixBytes)]) {
		free -= 8
		low |= Term(b) << free
	}
	return low, low | (1<<free - 1)
}

// appendElements leaves out NULLs, which equal nothing.
func appendElements(dst []Term, array types.Array) []Term {
	var key []byte
	for i := range array.Elements.Len() {
		if !array.Elements.IsNull(i) {
			key = array.Elements.AppendValueKey(key[:0], i)
			dst = append(dst, hashed(maphash.Bytes(seed, key)))
		}
	}
	return dst
}

// ofKey is the term for a string that the ? operator finds. A string outside any object is a leaf
// with that term already.
func ofKey(key string) Term { return ofLeaf(jsonb.String(key), 0) }

func appendKeys(dst []Term, document jsonb.Value) []Term {
	if document.Kind() == jsontext.Object {
		for key := range document.Members() {
			dst = append(dst, ofKey(key))
		}
	}
	return dst
}

func ofLeaf(scalar jsonb.Value, path uint64) Term { return hashed(path ^ jsonb.Hash(seed, scalar)) }

// appendLeaves appends a term for each scalar and the keys that lead to it, of which path is the hash so far.
func appendLeaves(dst []Term, v jsonb.Value, path uint64) []Term {
	const multiplier = 0x9e3779b97f4a7c15
	switch v.Kind() {
	case jsontext.Object:
		for key, member := range v.Members() {
			dst = appendLeaves(dst, member, (path^maphash.String(seed, key))*multiplier)
		}
	case jsontext.Array:
		for element := range v.Elements() {
			dst = appendLeaves(dst, element, path)
		}
	default:
		dst = append(dst, ofLeaf(v, path))
	}
	return dst
}
