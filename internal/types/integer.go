package types

import (
	"cmp"
	"errors"
	"strconv"
	"unsafe"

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
		AppendText: func(_ *Context, dst []byte, v T) []byte { return strconv.AppendInt(dst, int64(v), 10) },
	}))
}

// storedAsInteger completes def with an integer's length, binary form and order.
func storedAsInteger[T Integer | ~uint32](def Def[T]) Def[T] {
	size := int(unsafe.Sizeof(T(0)))
	def.Len = int16(size)
	def.ParseBinary = func(_ *Context, data []byte) (T, error) {
		r := binaryReader{data: data}
		v := T(r.unsigned(size))
		return v, r.finish()
	}
	def.AppendBinary = func(_ *Context, dst []byte, v T) []byte { return appendBigEndian(dst, uint64(v), size) }
	var signBit uint64
	if ^T(0) < 0 {
		signBit = 1 << (8*size - 1)
	}
	def.AppendKey = func(dst []byte, v T) []byte { return appendBigEndian(dst, uint64(v)^signBit, size) }
	def.Compare = cmp.Compare[T]
	def.Hash = func(v T) uint64 { return uint64(v) }
	return def
}

func appendBigEndian(dst []byte, v uint64, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(v>>shift))
	}
	return dst
}

func parseInteger[T Integer](typeName string, text []byte) (T, error) {
	bits := 8 * int(unsafe.Sizeof(T(0)))
	digits := trimSpace(text)
	v, err := strconv.ParseInt(string(digits), 10, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseInt(withoutLeadingZeros(string(digits)), 0, bits)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, integerOutOfRange(typeName, text)
	case err != nil:
		return 0, InvalidText(typeName, text)
	}
	return T(v), nil
}

func integerOutOfRange(typeName string, text []byte) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), typeName)
}

// withoutLeadingZeros keeps Go from reading 0_17 as octal. The rest of Go's syntax for base
// prefixes and underscores is PostgreSQL's too.
func withoutLeadingZeros(number string) string {
	sign := ""
	if number != "" && (number[0] == '-' || number[0] == '+') {
		sign, number = number[:1], number[1:]
	}
	isDigit := func(i int) bool { return i < len(number) && '0' <= number[i] && number[i] <= '9' }
	for len(number) > 1 && number[0] == '0' {
		switch {
		case isDigit(1):
			number = number[1:]
		case number[1] == '_' && isDigit(2):
			number = number[2:]
		default:
			return sign + number
		}
	}
	return sign + number
}
