package types

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/digits"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// The floating-point types.
var (
	Float4 = defineFloat[float32](700, 1021, "float4", "real")
	Float8 = defineFloat[float64](701, 1022, "float8", "double precision")
)

// Float is the Go type of a floating-point type's values.
type Float interface{ float32 | float64 }

func floatBits[T Float]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func defineFloat[T Float](oid, arrayOID OID, name, sqlName string) Of[T] {
	size := floatBits[T]() / 8
	return Define(Def[T]{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName,
		Category: NumericCategory, Preferred: size == 8, Len: int16(size),
		ParseText:  func(_ *Context, text []byte) (T, error) { return parseFloat[T](sqlName, text) },
		AppendText: func(ctx *Context, dst []byte, v T) []byte { return appendFloat(dst, v, ctx.FewerFloatDigits) },
		ParseBinary: func(_ *Context, data []byte) (T, error) {
			bits, err := parseUnsigned(data, size)
			if size == 4 {
				return T(math.Float32frombits(uint32(bits))), err
			}
			return T(math.Float64frombits(bits)), err
		},
		AppendBinary: func(_ *Context, dst []byte, v T) []byte {
			if size == 4 {
				return appendBigEndian(dst, uint64(math.Float32bits(float32(v))), size)
			}
			return appendBigEndian(dst, math.Float64bits(float64(v)), size)
		},
		AppendKey: func(dst []byte, v T) []byte { return appendBigEndian(dst, floatRank(v), 8) },
		Compare:   CompareFloat[T],
		Hash:      floatRank[T],
		loops:     loops[T]{compare: compareFloats[T], rank: rankFloats[T]},
	})
}

// CompareFloat orders floats as PostgreSQL does: NaN equals itself and is above every number.
func CompareFloat[T Float](a, b T) int { return cmp.Compare(-b, -a) }

// ErrFloatOverflow reports an infinite result of finite operands.
var ErrFloatOverflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")

// AddFloats returns a + b, unless that overflows.
func AddFloats[T Float](a, b T) (T, error) {
	sum := a + b
	if sum-sum != 0 && a-a == 0 && b-b == 0 { // x-x is zero only for a finite x
		return 0, ErrFloatOverflow
	}
	return sum, nil
}

// floatRank maps floats to integers in the order of CompareFloat.
func floatRank[T Float](v T) uint64 {
	switch f := float64(v); {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	default:
		return math.Float64bits(f) | 1<<63
	}
}

func parseFloat[T Float](typeName string, text []byte) (T, error) {
	number := ctype.TrimASCIISpace(text)
	v, err := strconv.ParseFloat(raw.String(number), floatBits[T]())
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseFloat(inGoSyntax(number), floatBits[T]())
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax) || bytes.IndexByte(number, '_') >= 0:
		return 0, invalidText(typeName, text)
	case err != nil || v == 0 && hasNonzeroMantissa(number):
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, string(number), typeName)
	}
	return T(v), nil
}

// inGoSyntax rewrites what only C accepts: a signed NaN, and hexadecimal without an exponent.
func inGoSyntax(number []byte) string {
	if strings.EqualFold(string(number), "-nan") || strings.EqualFold(string(number), "+nan") {
		return "nan"
	}
	return string(number) + "p0"
}

func hasNonzeroMantissa(number []byte) bool {
	i := bytes.IndexAny(number, "123456789eEpP")
	return i >= 0 && number[i] <= '9'
}

// FloatInMessage prints v as C's %g does, for an error message.
func FloatInMessage(v float64) string { return string(appendFloat(nil, v, 10)) }

// appendFloat prints the shortest digits that read back as v or, if fewerDigits is positive, rounds.
func appendFloat[T Float](dst []byte, v T, fewerDigits int) []byte {
	f, precision := float64(v), 15
	if floatBits[T]() == 32 {
		precision = 6
	}
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case fewerDigits > 0:
		return strconv.AppendFloat(dst, f, 'g', max(1, precision+1-fewerDigits), 64)
	case magnitude >= math.Pow10(precision):
		return appendLargeFloat(dst, v)
	case precision == 6 && magnitude == 0x1p-12: // the one tie that Go's shortest form does not round to even
		return strconv.AppendFloat(dst, f, 'g', 8, 32)
	case f != 0 && T(magnitude) < 1e-4:
		return strconv.AppendFloat(dst, f, 'e', -1, floatBits[T]())
	case precision == 15 && !math.IsNaN(f):
		if text := appendShortFloat(dst, f); text != nil {
			return text
		}
	}
	return strconv.AppendFloat(dst, f, 'f', -1, floatBits[T]())
}

// appendShortFloat prints an f below 10¹⁵ if fifteen digits identify it, as for most that people have
// entered, or else returns nil. No two such decimals read back as the same float, so none is shorter.
func appendShortFloat(dst []byte, f float64) []byte {
	const enough = 15
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	whole, start := int64(f), len(dst)
	dst = digits.Append(dst, uint64(whole), 1)
	if float64(whole) == f {
		return dst
	}
	places := enough - (len(dst) - start)
	unit := math.Pow10(places)
	scaled := int64(float64(f*unit) + 0.5)
	if float64(scaled)/unit != f { // both are exact, so the quotient is what the text would read back as
		return nil
	}
	return digits.AppendFraction(append(dst, '.'), uint64(scaled-whole*int64(unit))*uint64(math.Pow10(16-places)))
}

// appendLargeFloat avoids digits that lie exactly halfway to the next float. They would read back
// as v, and Go prefers them, but PostgreSQL prints more. Only a float of 2^precision or more, and
// below 1e41, has a halfway point so short.
func appendLargeFloat[T Float](dst []byte, v T) []byte {
	f, start, precision := float64(v), len(dst), uint(53)
	if floatBits[T]() == 32 {
		precision = 24
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, floatBits[T]())
	if math.Abs(f) < float64(uint64(1)<<precision) || math.Abs(f) > 1e41 {
		return dst
	}
	for decimals := 0; isHalfway(dst[start:], precision); decimals++ {
		text := strconv.FormatFloat(f, 'e', decimals, 64)
		if back, _ := strconv.ParseFloat(text, floatBits[T]()); back == f {
			dst = append(dst[:start], text...)
		}
	}
	return dst
}

func isHalfway(number []byte, precision uint) bool {
	exact, _, _ := big.ParseFloat(string(number), 10, 192, big.ToNearestEven)
	return exact.MinPrec() == precision+1
}
