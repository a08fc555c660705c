package types

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// TID is the address of a version of a row: a block number above 16 bits of offset.
var TID = Define(func() Def[int64] {
	const size = 6
	def := storedAsInteger(Def[int64]{
		OID: 27, ArrayOID: 1010, Name: "tid", Category: UserCategory,
		ParseText:  parseTID,
		AppendText: func(_ *Context, dst []byte, v int64) []byte { return fmt.Appendf(dst, "(%d,%d)", v>>16, uint16(v)) },
	})
	def.Len = size
	def.ParseBinary = func(_ *Context, data []byte) (int64, error) {
		r := binaryReader{data: data}
		block, offset := r.unsigned(4), r.unsigned(2)
		return int64(block<<16 | offset), r.finish()
	}
	def.AppendBinary = func(_ *Context, dst []byte, v int64) []byte {
		return appendBigEndian(appendBigEndian(dst, uint64(v>>16), 4), uint64(v), 2)
	}
	return def
}())

// parseTID ignores what lies outside the brackets, takes a missing number for 0, and wraps a
// negative block, all as PostgreSQL does.
func parseTID(_ *Context, text []byte) (int64, error) {
	inner, _, closed := bytes.Cut(text, []byte(")"))
	_, inner, opened := bytes.Cut(inner, []byte("("))
	first, second, paired := bytes.Cut(inner, []byte(","))
	number := func(digits []byte) (int64, error) {
		if len(digits) == 0 {
			return 0, nil
		}
		return strconv.ParseInt(string(bytes.TrimLeft(digits, spaces)), 10, 64)
	}
	block, blockErr := number(first)
	offset, offsetErr := number(second)
	if !opened || !paired || !closed || cmp.Or(blockErr, offsetErr) != nil ||
		block < math.MinInt32 || block > math.MaxUint32 || offset < 0 || offset > math.MaxUint16 {
		return 0, invalidText("tid", text)
	}
	return int64(uint32(block))<<16 | offset, nil
}
