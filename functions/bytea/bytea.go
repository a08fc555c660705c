// Package bytea holds the functions, operators and casts of binary strings: editing, encodings and
// hashes. What works alike on text and bytes, such as lengths and LIKE, is with text.
//
// Invariants:
//   - No function asks anything of the session, so a long call can run beside it.
package bytea

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/functions/internal/substring"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Functions is the family's table.
var Functions = slices.Concat(
	functions.Comparisons("bytea", types.Bytea), aggregate.MinMax(types.Bytea),
	octets.Substring("substring"), octets.Substring("substr"), octets.Overlay(), editing,
	integerCasts(types.Int2), integerCasts(types.Int4), integerCasts(types.Int8),
	textForms, conversions, hashes, pgcrypto,
)

var octets = substring.Of[string]{
	Type: types.Bytea, Length: func(s string) int { return len(s) }, Concat: substring.Join,
	Slice: func(s string, skip, count int) string { return s[min(skip, len(s)):min(skip+count, len(s))] },
}

var editing = []functions.Builtin{
	functions.Pure2("position", types.Bytea, types.Bytea, types.Int4, func(s, part string) int32 {
		return int32(strings.Index(s, part) + 1)
	}),
	functions.Pure2("btrim", types.Bytea, types.Bytea, types.Bytea, func(s, set string) string { return trimLeft(trimRight(s, set), set) }),
	functions.Pure2("ltrim", types.Bytea, types.Bytea, types.Bytea, trimLeft),
	functions.Pure2("rtrim", types.Bytea, types.Bytea, types.Bytea, trimRight),
	functions.Pure1("reverse", types.Bytea, types.Bytea, reverse),
	functions.Strict2("get_byte", types.Bytea, types.Int4, types.Int4, getByte),
	functions.Strict3("set_byte", types.Bytea, types.Int4, types.Int4, types.Bytea, setByte),
	functions.Strict2("get_bit", types.Bytea, types.Int8, types.Int4, getBit),
	functions.Strict3("set_bit", types.Bytea, types.Int8, types.Int4, types.Bytea, setBit),
	functions.Pure1("bit_count", types.Bytea, types.Int8, substring.CountOnes),
}

func members(set string) (has [256]bool) {
	for i := range len(set) {
		has[set[i]] = true
	}
	return has
}

func trimLeft(s, set string) string {
	has := members(set)
	for s != "" && has[s[0]] {
		s = s[1:]
	}
	return s
}

func trimRight(s, set string) string {
	has := members(set)
	for s != "" && has[s[len(s)-1]] {
		s = s[:len(s)-1]
	}
	return s
}

func reverse(s string) string {
	reversed := []byte(s)
	slices.Reverse(reversed)
	return string(reversed)
}

func checkIndex(i int64, length int) error {
	if i < 0 || i >= int64(length) {
		return pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", i, length-1)
	}
	return nil
}

func getByte(s string, i int32) (int32, error) {
	if err := checkIndex(int64(i), len(s)); err != nil {
		return 0, err
	}
	return int32(s[i]), nil
}

func setByte(s string, i, value int32) (string, error) {
	if err := checkIndex(int64(i), len(s)); err != nil {
		return "", err
	}
	return s[:i] + string([]byte{byte(value)}) + s[i+1:], nil
}

// getBit counts from the low bit of the first byte.
func getBit(s string, i int64) (int32, error) {
	if err := checkIndex(i, 8*len(s)); err != nil {
		return 0, err
	}
	return int32(s[i/8] >> (i % 8) & 1), nil
}

func setBit(s string, i int64, value int32) (string, error) {
	if err := cmp.Or(checkIndex(i, 8*len(s)), substring.CheckBit(value)); err != nil {
		return "", err
	}
	return setByte(s, int32(i/8), int32(s[i/8])&^(1<<(i%8))|value<<(i%8))
}

// integerCasts converts to and from two's complement, most significant byte first.
func integerCasts[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		functions.Pure1("bytea", t, types.Bytea, func(n T) string {
			return string(t.Def().AppendBinary(nil, nil, n))
		}).Cast(functions.Explicit),
		functions.Strict1(t.Name, types.Bytea, t, func(s string) (n T, err error) {
			if len(s) > int(t.Len) {
				return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
			}
			for _, b := range []byte(s) {
				n = n<<8 | T(b)
			}
			return n, nil
		}).Cast(functions.Explicit),
	}
}
