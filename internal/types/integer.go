package types

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/digits"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The integer types.
var (
	Int2 = defineInteger[int16](21, 1005, "int2", "smallint")
	Int4 = defineInteger[int32](23, 1007, "int4", "integer")
	Int8 = defineInteger[int64](20, 1016, "int8", "bigint")
)

// Integer is the Go type of an integer's values, or of anything stored as one.
type Integer interface{ ~int16 | ~int32 | ~int64 }

func defineInteger[T Integer](oid, arrayOID OID, name, sqlName string) Of[T] {
	return Define(storedAsInteger(Def[T]{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Category: NumericCategory,
		ParseText:  func(_ *Context, text []byte) (T, error) { return parseInteger[T](sqlName, text) },
		AppendText: func(_ *Context, dst []byte, v T) []byte { return digits.AppendSigned(dst, int64(v)) },
	}))
}

// storedAsInteger completes def with an integer's length, binary form and order.
func storedAsInteger[T Integer | ~uint32](def Def[T]) Def[T] {
	size := int(unsafe.Sizeof(T(0)))
	def.Len = int16(size)
	def.ParseBinary = func(_ *Context, data []byte) (T, error) {
		v, err := parseUnsigned(data, size)
		return T(v), err
	}
	def.AppendBinary = func(_ *Context, dst []byte, v T) []byte { return appendBigEndian(dst, uint64(v), size) }
	var signBit uint64
	if ^T(0) < 0 {
		signBit = 1 << (8*size - 1)
	}
	def.AppendKey = func(dst []byte, v T) []byte { return appendBigEndian(dst, uint64(v)^signBit, size) }
	def.Compare = cmp.Compare[T]
	def.Hash = func(v T) uint64 { return uint64(v) }
	def.loops = integerLoops[T]()
	return def
}

func appendBigEndian(dst []byte, v uint64, size int) []byte {
	switch size {
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(v))
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(v))
	}
	return binary.BigEndian.AppendUint64(dst, v)
}

// parseInteger accepts a sign, a base prefix, and an underscore before any digit but a decimal first.
func parseInteger[T Integer](typeName string, text []byte) (T, error) {
	if v, ok := plainDigits(text); ok && int64(T(v)) == v {
		return T(v), nil
	}
	digits, limit, sign := ctype.TrimASCIISpace(text), uint64(1)<<(8*unsafe.Sizeof(T(0))-1)-1, T(1)
	if len(digits) > 0 && (digits[0] == '-' || digits[0] == '+') {
		if digits[0] == '-' {
			limit, sign = limit+1, -1
		}
		digits = digits[1:]
	}
	base, digits := cutBasePrefix(digits)
	if len(digits) == 0 || digits[0] == '_' && base == 10 {
		return 0, invalidText(typeName, text)
	}
	var v uint64
	for i, b := range digits {
		switch digit := digitValue(b); {
		case digit < base:
			high, low := bits.Mul64(v, base)
			if v = low + digit; high != 0 || low > limit || v > limit {
				return 0, integerOutOfRange(typeName, text)
			}
		case b != '_' || i+1 == len(digits) || digits[i+1] == '_':
			return 0, invalidText(typeName, text)
		}
	}
	return sign * T(v), nil
}

// plainDigits reads the usual integer: perhaps a minus, and too few digits to overflow.
func plainDigits(text []byte) (v int64, ok bool) {
	const most = 18
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for _, b := range text {
		if b-'0' > 9 {
			return 0, false
		}
		v = 10*v + int64(b-'0')
	}
	return sign * v, len(text) > 0 && len(text) <= most
}

func cutBasePrefix(text []byte) (base uint64, digits []byte) {
	if len(text) > 1 && text[0] == '0' {
		if i := strings.IndexByte("bBoOxX", text[1]); i >= 0 {
			return [...]uint64{2, 8, 16}[i/2], text[2:]
		}
	}
	return 10, text
}

// digitValue returns at least 16 for a byte that is not a hexadecimal digit.
func digitValue(b byte) uint64 {
	if b <= '9' {
		return uint64(b - '0')
	}
	return uint64(b|0x20-'a') + 10
}

func integerOutOfRange(typeName string, text []byte) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), typeName)
}
