package types

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/digits"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/simd"
)

func (s *Space) parseDense(_ *Context, text []byte) ([]float32, error) {
	return s.ParseComponents(make([]float32, 0, min(bytes.Count(text, []byte(","))+1, s.maxDimensions)), text)
}

// ParseComponents reads the text of a dense vector. The result is in scratch if that has room.
func (s *Space) ParseComponents(scratch []float32, text []byte) ([]float32, error) {
	invalid := func() *pgerr.Error { return invalidText(s.name, text) }
	rest, ok := bytes.CutPrefix(skipVectorSpace(text), []byte("["))
	if !ok {
		return nil, invalid().WithDetail(`Vector contents must start with "[".`)
	}
	if bytes.HasPrefix(skipVectorSpace(rest), []byte("]")) {
		return nil, s.CheckDimensions(0)
	}
	v, rest := s.appendLeading(scratch[:0], rest)
	for len(v) < s.maxDimensions {
		x, after, err := s.parseItem(rest)
		if err != nil {
			return nil, err
		}
		switch v = append(v, x); {
		case len(after) == 0 || after[0] != ',' && after[0] != ']':
			return nil, invalid()
		case after[0] == ',':
			rest = after[1:]
		case len(skipVectorSpace(after[1:])) > 0:
			return nil, invalid().WithDetail("Junk after closing right brace.")
		default:
			return v, nil
		}
	}
	return nil, s.CheckDimensions(len(v) + 1)
}

// appendLeading takes many items at a time from the start of a list. It stops before the last, and before any fault.
func (s *Space) appendLeading(v []float32, list []byte) (_ []float32, rest []byte) {
	var decimals simd.Decimals
	for {
		values, length := decimals.Split(list)
		if length == 0 || len(v)+len(values) > s.maxDimensions {
			return v, list
		}
		for i, offset := range decimals.Missed {
			x, after, _ := s.parseItem(list[offset:])
			if len(after) == 0 || after[0] != ',' {
				return v, list
			}
			values[i] = x
		}
		v, list = append(v, values...), list[length:]
	}
}

// parseItem reads a number with white space around it. Nothing comes after one that is missing or faulty.
func (s *Space) parseItem(text []byte) (x float32, after []byte, err error) {
	text = skipVectorSpace(text)
	x, n, err := s.parseComponent(text)
	if n == 0 {
		return 0, nil, err
	}
	return x, skipVectorSpace(text[n:]), nil
}

func skipVectorSpace(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0]-'\t' <= '\r'-'\t') {
		text = text[1:]
	}
	return text
}

// cFloat matches what C's strtof consumes. Its group is a hexadecimal number's exponent.
var cFloat = regexp.MustCompile(`^(?i)[+-]?(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(p[+-]?\d+|)|` +
	`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|nan)`)

// parseComponent reads the number that text starts with, and returns its length: 0 if there is none.
func (s *Space) parseComponent(text []byte) (float32, int, error) {
	if x, n := parseShortDecimal(text); n > 0 && s.Holds(x) {
		return x, n, nil
	}
	return s.parseAnyNumber(text)
}

func (s *Space) parseAnyNumber(text []byte) (float32, int, error) {
	match := cFloat.FindSubmatch(text)
	if match == nil {
		return 0, 0, nil
	}
	number := string(match[0])
	if match[1] != nil && len(match[1]) == 0 {
		number += "p0"
	}
	x, err := strconv.ParseFloat(number, 32)
	switch {
	case errors.Is(err, strconv.ErrSyntax): // Go takes no sign before NaN
		return 0, 0, s.notFinite(float32(math.NaN()))
	case err == nil && !VectorSpace.Holds(float32(x)):
		return 0, 0, s.notFinite(float32(x))
	case !s.Holds(float32(x)):
		return 0, 0, s.outOfRange(match[0])
	}
	return float32(x), len(match[0]), nil
}

// parseShortDecimal is the fast path of parseComponent, for the decimals that programs print. It
// returns length 0 for anything else.
func parseShortDecimal(text []byte) (x float32, n int) {
	if len(text) == 0 {
		return 0, 0
	}
	negative := branchless.OneIf(text[0] == '-') // no branch, as signs cannot be predicted
	mantissa, n := readDigits(text, negative, 0)
	if mantissa >= enoughDigits {
		return 0, 0
	}
	digits, exponent := n-negative, 0
	if n < len(text) && text[n] == '.' {
		start, dropped := n+1, 0
		if n = start; n+24 <= len(text) && mantissa < 100 {
			// The length of a number cannot be predicted, so three words are read at once, without a branch.
			window := text[n : n+24]
			first, a := leadingDigits(window)
			second, b := leadingDigits(window[8:])
			_, c := leadingDigits(window[16:])
			b &= -(a >> 3)
			if mantissa, n = appendDigits(appendDigits(mantissa, first, a), second, b), n+a+b; mantissa >= enoughDigits {
				dropped = c & -(b >> 3)
			}
		}
		mantissa, n = readDigits(text, n, mantissa)
		digits, exponent = digits+n-start, start-n
		for n += dropped; n < len(text) && text[n]-'0' <= 9; {
			n++
		}
	}
	if n+4 < len(text) && text[n]|0x20 == 'e' {
		var power int
		power, n = readExponent(text, n)
		exponent += power
	}
	if digits == 0 || n == len(text) || text[n] > ']' || text[n]-'A' < 26 {
		return 0, 0
	}
	// The product is within margin float64 steps of the truth. It rounds to the right float32
	// unless it is as close as that to halfway between two of them, or subnormal.
	const rounded, halfway, margin = 1<<29 - 1, 1 << 28, 1 << 14
	f := float64(int64(mantissa)) * math.Pow10(exponent)
	if math.Float64bits(f)&rounded-(halfway-margin) <= 2*margin || mantissa != 0 && (f < 0x1p-126 || f > math.MaxFloat32) {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(f)) | uint32(negative)<<31), n
}

// enoughDigits is a mantissa so long that further digits are worth under 2¹⁴ float64 steps.
const enoughDigits = 1e12

var powersOfTen = [16]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits returns the values of eight characters, a byte each, and how many of the first are digits.
func leadingDigits(text []byte) (word uint64, n int) {
	const each = 0x0101010101010101
	word = binary.LittleEndian.Uint64(text) ^ '0'*each
	return word, bits.TrailingZeros64((word+(0x80-10)*each|word)&(0x80*each)) >> 3
}

// appendDigits appends the first n digits of such a word to value. It joins them by twos, fours and eights.
func appendDigits(value, word uint64, n int) uint64 {
	word <<= uint(64 - 8*n)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return value*powersOfTen[n&15] + word*(10000<<32+1)>>32
}

// readDigits appends the digits at text[i:] to value, stopping once it has enoughDigits.
func readDigits(text []byte, i int, value uint64) (uint64, int) {
	for ; i < len(text) && text[i]-'0' <= 9 && value < enoughDigits; i++ {
		value = 10*value + uint64(text[i]-'0')
	}
	return value, i
}

// readExponent reads an exponent of one or two digits at text[i:], or nothing.
func readExponent(text []byte, i int) (power, end int) {
	start := i + 1 + branchless.OneIf(text[i+1] == '-' || text[i+1] == '+')
	value, end := readDigits(text, start, 0)
	switch {
	case end == start || end > start+2:
		return 0, i
	case text[i+1] == '-':
		return -int(value), end
	}
	return int(value), end
}

func appendVectorText(_ *Context, dst []byte, v []float32) []byte {
	dst = append(slices.Grow(dst, 12*len(v)), '[')
	for _, x := range v {
		dst = append(appendComponent(dst, x), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

// appendComponent prints as float4 does, with a fast path for the fractions that embeddings are
// made of. Powers of two are left out because their neighbours are not equally far.
func appendComponent(dst []byte, x float32) []byte {
	const sign, fractionBits, bias = 1 << 31, 23, 127
	pattern := math.Float32bits(x)
	fraction := pattern & (1<<fractionBits - 1)
	if magnitude := math.Float32frombits(pattern &^ sign); magnitude <= 1e-4 || magnitude >= 1 || fraction == 0 {
		return appendFloat(dst, x, 0)
	}
	decimal, places := shortestFraction(uint64(fraction|1<<fractionBits), bias+fractionBits-uint(pattern&^sign>>fractionBits))

	// There are at most nine digits after the zeros, the first of them 0 or 1.
	const longest = len("-0.") + 12
	start := len(dst) + int(pattern>>31)
	dst = append(slices.Grow(dst, longest), '-')
	out, last := dst[start:start+2+int(places)], digits.Eight(uint32(decimal%1e8))
	binary.LittleEndian.PutUint64(out, digits.Zeros)
	binary.LittleEndian.PutUint64(out[len(out)-8:], last|digits.Zeros)
	out[len(out)-9], out[1] = '0'+byte(decimal/1e8), '.'
	return dst[:start+len(out)-bits.LeadingZeros64(last)/8]
}

var placeValues = [...]uint64{1e8, 1e9, 1e10, 1e11, 1e12}

// shortestFraction returns the decimal digits/10^places that identifies the float32
// mantissa/2^shift with the fewest significant digits. places is between 8 and 12.
func shortestFraction(mantissa uint64, shift uint) (digits uint64, places uint) {
	// With this many places, the float's neighbours are between 1 and 10 units away. So of the
	// decimals that round to it there is at least one, and at most one that ends in zero.
	places = shift*1233>>12 + 1 // 1233/4096 is log10(2)
	gap := placeValues[places-8]
	shift &= 63 // spares each shift a check
	value := mantissa * gap
	digits = (value + 1<<shift/2 - 1 + value>>shift&1) >> shift // to nearest, ties to even
	shorter := (value + gap/2) >> shift / 10 * 10
	// All ones if shorter rounds to the float. A branch here could not be predicted.
	inRange := uint64(int64(value-gap/2-shorter<<shift) >> 63)
	return digits&^inRange | shorter&inRange, places
}
