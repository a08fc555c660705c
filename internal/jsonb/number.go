package jsonb

import (
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The limits of numeric.
const (
	maxWholeDigits = 131072
	maxScale       = 16383
)

// appendNumber appends a number of JSON's grammar, spelled as numeric would print it.
func appendNumber(dst []byte, text string) ([]byte, error) {
	mantissa, exponent, zero := text, int64(0), true
	for i := range len(text) {
		if text[i]|0x20 == 'e' {
			mantissa = text[:i]
			exponent, _ = strconv.ParseInt(text[i+1:], 10, 32) // saturates beyond the limit below
			break
		}
		zero = zero && text[i] <= '0'
	}
	if exponent == 0 && len(mantissa) <= maxScale && (!zero || text[0] != '-') {
		return append(dst, mantissa...), nil
	}
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)-int(exponent)
	if exponent > math.MaxInt32/2 || scale > maxScale || !zero && len(digits)-scale > maxWholeDigits {
		return dst, pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	if !zero && negative {
		dst = append(dst, '-')
	}
	if !zero && scale < 0 {
		digits += strings.Repeat("0", -scale)
	}
	scale = max(scale, 0)
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	if dst = append(dst, digits[:len(digits)-scale]...); scale > 0 {
		dst = append(append(dst, '.'), digits[len(digits)-scale:]...)
	}
	return dst, nil
}

// shortest drops the zeros that end a fraction, so that equal numbers are spelled alike, and returns
// the length of the whole part with its sign.
func shortest(number string) (digits string, whole int) {
	if whole = strings.IndexByte(number, '.'); whole < 0 {
		return number, len(number)
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), "."), whole
}

func compareNumbers(a, b string) int {
	if (a[0] == '-') != (b[0] == '-') {
		return cmp.Compare(a[0], b[0])
	}
	x, xWhole := shortest(a)
	y, yWhole := shortest(b)
	order := cmp.Or(cmp.Compare(xWhole, yWhole), strings.Compare(x, y))
	if a[0] == '-' {
		return -order
	}
	return order
}

func appendNumberKey(dst []byte, number string) []byte {
	digits, whole := shortest(number)
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, uint32(whole)|1<<31)
	if dst = append(append(dst, digits...), 0); number[0] == '-' {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
