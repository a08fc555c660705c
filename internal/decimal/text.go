package decimal

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
	"github.com/pgflat/pgflat/internal/digits"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Parse reads a number as numeric's input function does: with an optional exponent, base prefix,
// underscores between digits and spaces around it, or NaN or an infinity.
func Parse(text []byte) (Decimal, error) {
	if d, ok := parsePlain(text); ok {
		return d, nil
	}
	number := ctype.TrimASCIISpace(text)
	sign, unsigned := cutSign(number)
	d, valid, err := parseUnsigned(unsigned)
	switch {
	case !valid || d.IsNaN() && len(unsigned) < len(number):
		return Decimal{}, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, string(text))
	case sign < 0:
		return d.Neg(), err
	}
	return d, err
}

// parsePlain reads the usual number: a few digits, perhaps with a sign and a point.
func parsePlain(text []byte) (d Decimal, ok bool) {
	sign, text := cutSign(text)
	if len(text) == 0 || len(text) > smallDigits {
		return d, false
	}
	for i, b := range text {
		if ctype.IsDigit(b) {
			d.small = 10*d.small + int64(b-'0')
		} else if b == '.' && d.scale == 0 && i+1 < len(text) {
			d.scale = int32(len(text) - 1 - i)
		} else {
			return d, false
		}
	}
	d.small *= int64(sign)
	return d, true
}

func cutSign(text []byte) (sign int, rest []byte) {
	switch {
	case len(text) > 0 && text[0] == '-':
		return -1, text[1:]
	case len(text) > 0 && text[0] == '+':
		return 1, text[1:]
	}
	return 1, text
}

func parseUnsigned(text []byte) (d Decimal, valid bool, err error) {
	switch {
	case len(text) > 0 && text[0] > '9':
		switch strings.ToLower(string(text)) {
		case "nan":
			return NaN(), true, nil
		case "inf", "infinity":
			return Inf(1), true, nil
		}
		return Decimal{}, false, nil
	case len(text) > 1 && text[0] == '0' && strings.IndexByte("xXoObB", text[1]) >= 0:
		return parsePrefixed(text)
	}
	var buffer [40]byte
	digits, rest := scanDigits(buffer[:0], text)
	whole := len(digits)
	if len(rest) > 0 && rest[0] == '.' {
		digits, rest = scanDigits(digits, rest[1:])
	}
	exponent, valid := parseExponent(rest)
	if !valid || len(digits) == 0 {
		return Decimal{}, false, nil
	}
	if max(exponent, -exponent) > math.MaxInt32/2 {
		return Decimal{}, true, overflow()
	}
	d, err = fromDigits(digits, exponent-(len(digits)-whole))
	return d, true, err
}

// parsePrefixed reads an integer in base 2, 8 or 16, for which Go's syntax is PostgreSQL's.
func parsePrefixed(text []byte) (d Decimal, valid bool, err error) {
	if len(text) > 8*maxIntegerDigits {
		return Decimal{}, true, overflow()
	}
	v, ok := new(big.Int).SetString(string(text), 0)
	if !ok {
		return Decimal{}, false, nil
	}
	d, err = FromBig(v, 0).checked()
	return d, true, err
}

// scanDigits appends the digits that text starts with, skipping single underscores between them.
func scanDigits(dst, text []byte) (digits, rest []byte) {
	for i, b := range text {
		if ctype.IsDigit(b) {
			dst = append(dst, b)
		} else if b != '_' || i == 0 || i+1 == len(text) || !ctype.IsDigit(text[i+1]) {
			return dst, text[i:]
		}
	}
	return dst, nil
}

// parseExponent reads all of text, which may be empty. A huge exponent saturates.
func parseExponent(text []byte) (exponent int, valid bool) {
	if len(text) == 0 || text[0] != 'e' && text[0] != 'E' {
		return 0, len(text) == 0
	}
	sign, text := cutSign(text[1:])
	digits, rest := scanDigits(nil, text)
	for _, b := range digits {
		exponent = min(10*exponent+int(b-'0'), math.MaxInt32)
	}
	return sign * exponent, len(digits) > 0 && len(rest) == 0
}

// fromDigits returns digits × 10^exponent. It checks the limits before it does any work.
func fromDigits(digits []byte, exponent int) (Decimal, error) {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	switch {
	case -exponent > maxScale || len(digits) > 0 && len(digits)+exponent > maxIntegerDigits:
		return Decimal{}, overflow()
	case len(digits) >= len(smallPowers) && len(digits) <= 2*smallDigits && exponent <= 0:
		head := len(digits) - smallDigits
		high, low := bits.Mul64(uint64(valueOf(digits[:head])), uint64(smallPowers[smallDigits]))
		low, carry := bits.Add64(low, uint64(valueOf(digits[head:])), 0)
		return uint128{high + carry, low}.decimal(1, -exponent), nil
	case len(digits) >= len(smallPowers):
		coefficient, _ := new(big.Int).SetString(string(digits), 10)
		return FromBig(coefficient, -exponent), nil
	}
	coefficient := valueOf(digits)
	if v, ok := shiftSmall(coefficient, max(exponent, 0)); ok {
		return New(v, max(-exponent, 0)), nil
	}
	return FromBig(big.NewInt(coefficient), -exponent), nil
}

// smallDigits is how many digits always fit an inline coefficient.
const smallDigits = 18

func valueOf(digits []byte) (v int64) {
	for _, b := range digits {
		v = 10*v + int64(b-'0')
	}
	return v
}

// Append appends the text form of d, which has no exponent.
func (d Decimal) Append(dst []byte) []byte {
	if d.Sign() < 0 {
		dst = append(dst, '-')
	}
	switch {
	case d.IsNaN():
		return append(dst, "NaN"...)
	case d.IsInf():
		return append(dst, "Infinity"...)
	case d.scale == 0:
		return d.appendDigits(dst)
	case d.wide == nil && d.Scale() < len(smallPowers):
		v, unit := magnitude(d.small), uint64(smallPowers[d.scale])
		return digits.Append(append(digits.Append(dst, v/unit, 1), '.'), v%unit, d.Scale())
	}
	var buffer [48]byte
	digits := d.appendDigits(buffer[:0])
	whole := len(digits) - d.Scale()
	if whole > 0 {
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	dst = append(dst, "0."...)
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func (d Decimal) String() string { return string(d.Append(nil)) }

// appendDigits appends the coefficient without its sign.
func (d Decimal) appendDigits(dst []byte) []byte {
	if d.wide == nil {
		return digits.Append(dst, magnitude(d.small), 1)
	}
	unit := uint64(smallPowers[smallDigits])
	if v, ok := d.magnitude128(0); ok && v.high < unit {
		head, tail := bits.Div64(v.high, v.low, unit)
		return digits.Append(digits.Append(dst, head, 1), tail, smallDigits)
	}
	return append(dst, strings.TrimPrefix(d.wide.String(), "-")...)
}

func trimZeros(digits []byte) []byte { return bytes.TrimRight(digits, "0") }

// FromFloat64 returns f rounded to 15 significant digits, as a cast from float8 does.
func FromFloat64(f float64) Decimal { return fromFloat(f, 15) }

// FromFloat32 returns f rounded to 6 significant digits, as a cast from float4 does.
func FromFloat32(f float32) Decimal { return fromFloat(float64(f), 6) }

func fromFloat(f float64, digits int) Decimal {
	var buffer [32]byte
	d, _ := Parse(strconv.AppendFloat(buffer[:0], f, 'g', digits, 64)) // every float is in range
	return d
}

// Float64 returns the float nearest to d, which may be an infinity or zero though d is not.
func (d Decimal) Float64() float64 {
	if d.isSmall() && magnitude(d.small) <= 1<<53 && d.Scale() < len(smallPowers) {
		return float64(d.small) / float64(smallPowers[d.scale]) // both are exact
	}
	if f, ok := d.quickFloat64(); ok {
		return f
	}
	return d.parseAsFloat(64)
}

// Float32 is Float64 in single precision, without rounding twice.
func (d Decimal) Float32() float32 {
	if d.isSmall() && magnitude(d.small) <= 1<<24 && d.scale <= 10 {
		return float32(d.small) / float32(smallPowers[d.scale])
	}
	if f, ok := d.quickFloat32(); ok {
		return f
	}
	return float32(d.parseAsFloat(32))
}

func (d Decimal) parseAsFloat(bitSize int) float64 {
	f, _ := strconv.ParseFloat(d.String(), bitSize) // out of range gives an infinity
	return f
}
