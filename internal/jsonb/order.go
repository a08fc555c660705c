package jsonb

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"strings"

	"github.com/pgflat/pgflat/internal/jsontext"
)

// Compare orders documents as PostgreSQL's btree does: by kind, then by size, then by parts. An
// empty array comes first of all, but only as a whole document.
func Compare(a, b Value) int {
	switch {
	case a == b:
		return 0
	case a == EmptyArray:
		return -1
	case b == EmptyArray:
		return 1
	}
	return compareParts(a, b)
}

func compareParts(a, b Value) int {
	switch kind := a.Kind(); {
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	case kind == jsontext.Number:
		return compareNumbers(string(a[1:]), string(b[1:]))
	case kind.IsScalar():
		return strings.Compare(string(a), string(b))
	}
	order := cmp.Compare(a.Len(), b.Len())
	for i := 0; order == 0 && i < a.Len(); i++ {
		if a.Kind() == jsontext.Object {
			order = strings.Compare(a.keyAt(i), b.keyAt(i))
		}
		if order == 0 {
			order = compareParts(a.At(i), b.At(i))
		}
	}
	return order
}

// AppendKey appends bytes that sort as Compare does, no key being a prefix of another.
func AppendKey(dst []byte, v Value) []byte {
	if v == EmptyArray {
		return append(dst, 0)
	}
	return appendPartKey(dst, v)
}

func appendPartKey(dst []byte, v Value) []byte {
	kind := v.Kind()
	switch dst = append(dst, 1+byte(kind)); {
	case kind == jsontext.Number:
		return appendNumberKey(dst, string(v[1:]))
	case kind.IsScalar():
		return append(append(dst, v[1:]...), 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(v.Len()))
	for i := range v.Len() {
		if kind == jsontext.Object {
			dst = append(append(dst, v.keyAt(i)...), 0)
		}
		dst = appendPartKey(dst, v.At(i))
	}
	return dst
}

// Hash returns the same for documents that Compare finds equal.
func Hash(seed maphash.Seed, v Value) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	if v.Kind().IsScalar() {
		return maphash.String(seed, string(v.canonical()))
	}
	h := uint64(v.Kind())
	for i := range v.Len() {
		if v.Kind() == jsontext.Object {
			h += maphash.String(seed, v.keyAt(i))
		}
		h = (h ^ h>>32 ^ Hash(seed, v.At(i))) * multiplier
	}
	return h
}

// canonical returns the one encoding that a scalar shares with those equal to it.
func (v Value) canonical() Value {
	if v.Kind() != jsontext.Number {
		return v
	}
	digits, _ := shortest(string(v[1:]))
	return v[:1+len(digits)]
}
