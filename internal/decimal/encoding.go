package decimal

import (
	"encoding/binary"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The binary form is four 16-bit words (the number of groups, the first group's power of 10000, a
// sign and the scale), then the groups of four digits, without zero groups at either end.
const (
	groupDigits = 4
	headerBytes = 8

	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xc000
	signPositiveInfinity = 0xd000
	signNegativeInfinity = 0xf000

	scaleOfInfinity = 32 // what PostgreSQL sends; receivers ignore it
)

func appendHeader(dst []byte, groups, weight, sign, scale int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(groups)<<48|uint64(uint16(weight))<<32|uint64(sign)<<16|uint64(scale))
}

// AppendWire appends the protocol's binary form of d.
func (d Decimal) AppendWire(dst []byte) []byte {
	switch {
	case d.form == notANumber:
		return appendHeader(dst, 0, 0, signNaN, 0)
	case d.form == positiveInfinity:
		return appendHeader(dst, 0, 0, signPositiveInfinity, scaleOfInfinity)
	case d.form == negativeInfinity:
		return appendHeader(dst, 0, 0, signNegativeInfinity, scaleOfInfinity)
	case d.IsZero():
		return appendHeader(dst, 0, 0, signPositive, d.Scale())
	}
	var buffer [12]uint16
	groups, fractional := d.appendGroups(buffer[:0])
	weight, sign := len(groups)-1-fractional, signPositive
	for groups[0] == 0 {
		groups = groups[1:]
	}
	if d.Sign() < 0 {
		sign = signNegative
	}
	dst = appendHeader(dst, len(groups), weight, sign, d.Scale())
	for _, group := range slices.Backward(groups) {
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

// appendGroups appends the groups of a d that is not zero, the lowest first, and says how many follow the point.
func (d Decimal) appendGroups(groups []uint16) (_ []uint16, fractional int) {
	padding := -d.Scale() & (groupDigits - 1)
	fractional = (d.Scale() + padding) / groupDigits
	if padded, fits := shiftSmall(d.small, padding); fits && d.wide == nil {
		for v := magnitude(padded); v > 0; v /= 1e4 {
			groups = append(groups, uint16(v%1e4))
		}
		return groups, fractional
	}
	var buffer [48]byte
	for text := append(d.appendDigits(buffer[:0]), "000"[:padding]...); len(text) > 0; {
		cut, group := max(len(text)-groupDigits, 0), uint16(0)
		for _, digit := range text[cut:] {
			group = 10*group + uint16(digit-'0')
		}
		groups, text = append(groups, group), text[:cut]
	}
	return groups, fractional
}

// ParseWire reads the protocol's binary form. Digits beyond the stated scale are dropped.
func ParseWire(data []byte) (Decimal, error) {
	word := func(i int) int { return int(binary.BigEndian.Uint16(data[2*i:])) }
	switch {
	case len(data) < headerBytes || len(data) < headerBytes+2*word(0):
		return Decimal{}, pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	case len(data) > headerBytes+2*word(0):
		return Decimal{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	case word(3) > maxScale:
		return Decimal{}, invalidWire("scale")
	}
	switch sign := word(2); sign {
	case signNaN:
		return NaN(), nil
	case signPositiveInfinity:
		return Inf(1), nil
	case signNegativeInfinity:
		return Inf(-1), nil
	case signPositive:
		return fromGroups(data[headerBytes:], int(int16(word(1))), word(3))
	case signNegative:
		d, err := fromGroups(data[headerBytes:], int(int16(word(1))), word(3))
		return d.Neg(), err
	}
	return Decimal{}, invalidWire("sign")
}

func fromGroups(groups []byte, weight, scale int) (Decimal, error) {
	if d, ok := fromFewGroups(groups, weight, scale); ok {
		return d, nil
	}
	var buffer [48]byte
	digits := buffer[:0]
	for pair := range slices.Chunk(groups, 2) {
		g := binary.BigEndian.Uint16(pair)
		if g > 9999 {
			return Decimal{}, invalidWire("digit")
		}
		digits = append(digits, byte('0'+g/1000), byte('0'+g/100%10), byte('0'+g/10%10), byte('0'+g%10))
	}
	whole := (weight + 1) * groupDigits
	digits = digits[:max(0, min(len(digits), whole+scale))]
	d, err := fromDigits(digits, max(whole-len(digits), -scale))
	return d.rescale(scale, towardZero), err
}

// fromFewGroups is fromGroups for valid groups whose number is inline.
func fromFewGroups(groups []byte, weight, scale int) (d Decimal, ok bool) {
	count := len(groups) / 2
	places := scale + groupDigits*(weight+1-count) // by which the groups are shifted
	if count*groupDigits > smallDigits || places <= -groupDigits {
		return d, false
	}
	var v int64
	for i := range count {
		g := binary.BigEndian.Uint16(groups[2*i:])
		if v = v*1e4 + int64(g); g > 9999 {
			return d, false
		}
	}
	if places < 0 {
		return New(v/smallPowers[-places], scale), true
	}
	v, ok = shiftSmall(v, places)
	return New(v, scale), ok
}

func invalidWire(part string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

// AppendKey appends bytes that sort as Cmp does, no key being a prefix of another: a class, then
// the exponent and the significant digits, which are inverted for a negative number.
func (d Decimal) AppendKey(dst []byte) []byte {
	if d.form != finite || d.IsZero() {
		return append(dst, byte(2+2*d.form))
	}
	dst = append(dst, byte(2+d.Sign()), 0, 0, 0)
	start := len(dst)
	dst = d.appendDigits(dst)
	exponent := len(dst) - start - d.Scale() + 1<<23
	dst[start-3], dst[start-2], dst[start-1] = byte(exponent>>16), byte(exponent>>8), byte(exponent)
	dst = append(trimZeros(dst), 0)
	if d.Sign() < 0 {
		for i := start - 3; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// Hash returns the same number for values that are equal. Its bits are not evenly spread.
func (d Decimal) Hash() uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	d = d.Trim()
	h := uint64(d.small) + uint64(int64(d.scale)<<2+int64(d.form))*multiplier
	if d.wide != nil {
		for _, word := range d.wide.Bits() {
			h = h*multiplier + uint64(word)
		}
	}
	return h
}
