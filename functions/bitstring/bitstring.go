// Package bitstring holds the functions, operators, casts and aggregates of bit and varbit.
//
// Bits count from the left: from 0 for get_bit and set_bit, and from 1 elsewhere.
//
// Invariant: a result is built anew, a byte at a time, and types.NewBits clears the bits past its length.
package bitstring

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/internal/substring"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Functions is the family's table.
var Functions = slices.Concat(
	functions.Comparisons("bit", types.Bit), functions.Comparisons("varbit", types.Varbit),
	parts.Substring("substring"), parts.Overlay(), editing,
	bitwise("and", "&", func(a, b byte) byte { return a & b }),
	bitwise("or", "|", func(a, b byte) byte { return a | b }),
	bitwise("xor", "#", func(a, b byte) byte { return a ^ b }),
	integerCasts(types.Int4), integerCasts(types.Int8),
)

var parts = substring.Of[types.Bits]{
	Type: types.Bit, Length: func(v types.Bits) int { return v.Len }, Concat: concat,
	Slice: func(v types.Bits, skip, count int) types.Bits { return window(v, skip, max(min(count, v.Len-skip), 0)) },
}

var editing = []functions.Builtin{
	functions.Relabel(types.Bit, types.Varbit, functions.Implicit),
	functions.Relabel(types.Varbit, types.Bit, functions.Implicit),
	functions.Strict2("bitcat", types.Varbit, types.Varbit, types.Varbit, concat).Operator("||"),
	functions.Pure1("bitnot", types.Bit, types.Bit, not).Operator("~"),
	functions.Pure2("bitshiftleft", types.Bit, types.Int4, types.Bit, func(v types.Bits, n int32) types.Bits {
		return window(v, int(n), v.Len)
	}).Operator("<<"),
	functions.Pure2("bitshiftright", types.Bit, types.Int4, types.Bit, func(v types.Bits, n int32) types.Bits {
		return window(v, -int(n), v.Len)
	}).Operator(">>"),
	functions.Pure1("length", types.Bit, types.Int4, length),
	functions.Pure1("bit_length", types.Bit, types.Int4, length),
	functions.Pure1("octet_length", types.Bit, types.Int4, func(v types.Bits) int32 { return int32(len(v.Packed)) }),
	functions.Pure1("bit_count", types.Bit, types.Int8, func(v types.Bits) int64 { return substring.CountOnes(v.Packed) }),
	functions.Strict2("position", types.Bit, types.Bit, types.Int4, position),
	functions.Strict2("get_bit", types.Bit, types.Int4, types.Int4, getBit),
	functions.Strict3("set_bit", types.Bit, types.Int4, types.Int4, types.Bit, setBit),
}

func length(v types.Bits) int32 { return int32(v.Len) }

// byteAt returns the eight bits from position i, with zeros where they lie outside v.
func byteAt(v types.Bits, i int) byte {
	var pair uint16
	for _, at := range [...]int{i >> 3, i>>3 + 1} {
		if pair <<= 8; 0 <= at && at < len(v.Packed) {
			pair |= uint16(v.Packed[at])
		}
	}
	return byte(pair >> (8 - i&7))
}

// build returns count bits, of which from gives the eight at each multiple of eight.
func build(count int, from func(i int) byte) types.Bits {
	packed := make([]byte, (count+7)/8)
	for i := range packed {
		packed[i] = from(8 * i)
	}
	return types.NewBits(packed, count)
}

// window returns count bits from position start, which may lie outside v.
func window(v types.Bits, start, count int) types.Bits {
	return build(count, func(i int) byte { return byteAt(v, start+i) })
}

func concat(a, b types.Bits) (types.Bits, error) {
	if err := types.CheckBitLength(a.Len + b.Len); err != nil {
		return types.Bits{}, err
	}
	return build(a.Len+b.Len, func(i int) byte { return byteAt(a, i) | byteAt(b, i-a.Len) }), nil
}

func not(v types.Bits) types.Bits { return build(v.Len, func(i int) byte { return ^v.Packed[i/8] }) }

// bitwise returns an operator and the aggregate that repeats it.
func bitwise(name, symbol string, combine func(a, b byte) byte) []functions.Builtin {
	apply := func(a, b types.Bits) (types.Bits, error) {
		if a.Len != b.Len {
			return a, pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", strings.ToUpper(name))
		}
		return build(a.Len, func(i int) byte { return combine(a.Packed[i/8], b.Packed[i/8]) }), nil
	}
	return []functions.Builtin{
		functions.Strict2("bit"+name, types.Bit, types.Bit, types.Bit, apply).Operator(symbol),
		functions.Aggregate("bit_"+name, functions.Args(types.Bit), types.Bit, functions.Fold[*types.Bits, types.Bits]{
			Step: func(result **types.Bits, r functions.Row) (err error) {
				if v := functions.Arg[types.Bits](r, 0); *result == nil {
					*result = new(v)
				} else {
					**result, err = apply(**result, v)
				}
				return err
			},
			Final: func(result **types.Bits, _ *functions.Site) (types.Bits, error) { return **result, nil },
		}),
	}
}

func position(v, part types.Bits) (int32, error) {
	if err := types.CheckSize(v.Len + part.Len); err != nil || v.Len == 0 {
		return 0, err
	}
	digits := types.Bit.Def().AppendText
	return int32(bytes.Index(digits(nil, nil, v), digits(nil, nil, part)) + 1), nil
}

func getBit(v types.Bits, i int32) (int32, error) {
	if i < 0 || int(i) >= v.Len {
		return 0, pgerr.New(pgerr.ArraySubscriptError, "bit index %d out of valid range (0..%d)", i, v.Len-1)
	}
	return int32(v.At(int(i))), nil
}

func setBit(v types.Bits, i, value int32) (types.Bits, error) {
	old, err := getBit(v, i)
	if err = cmp.Or(err, substring.CheckBit(value)); err != nil {
		return v, err
	}
	packed := []byte(v.Packed)
	packed[i/8] ^= byte(old^value) << (7 - i%8)
	return types.NewBits(packed, v.Len), nil
}

// integerCasts converts to and from the low bits of two's complement.
func integerCasts[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		functions.Rowwise("", functions.Args(t), types.Bit, func(r functions.Row) (types.Bits, error) {
			n, count := int64(functions.Arg[T](r, 0)), max(int(r.Typmod), 1)
			return build(count, func(i int) byte {
				following := count - i - 8
				return byte(n >> max(following, 0) << max(-following, 0))
			}), nil
		}).Cast(functions.Explicit),
		functions.Strict1(t.Name, types.Bit, t, func(v types.Bits) (n T, err error) {
			if v.Len > 8*int(t.Len) {
				return 0, pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
			}
			for i := range v.Len {
				n = n<<1 | T(v.At(i))
			}
			return n, nil
		}).Cast(functions.Explicit),
	}
}
