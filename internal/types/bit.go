package types

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// The bit string types, of fixed and of limited length.
var (
	Bit    = defineBits(Def[Bits]{OID: 1560, ArrayOID: 1561, Name: "bit", SQLName: "bit", Fit: fitBit})
	Varbit = defineBits(Def[Bits]{OID: 1562, ArrayOID: 1563, Name: "varbit", SQLName: "bit varying", Preferred: true, Fit: fitVarbit, Widens: raisesLimit})
)

const maxBits = math.MaxInt32 - 7

// Bits is a bit string, packed from the high bit of each byte. The bits past Len are zero.
type Bits struct {
	Packed string
	Len    int
}

// NewBits returns the first length bits of packed, which it may change, padded with zeros.
func NewBits(packed []byte, length int) Bits {
	size := (length + 7) / 8
	packed = append(packed, make([]byte, max(size-len(packed), 0))...)[:size]
	if length%8 != 0 {
		packed[size-1] &= 0xff << (8 - length%8)
	}
	return Bits{string(packed), length}
}

// At returns bit i, counted from the left, as 0 or 1.
func (b Bits) At(i int) byte { return b.Packed[i/8] >> (7 - i%8) & 1 }

// CheckBitLength fails if a bit string cannot be that long.
func CheckBitLength(length int) error {
	if length > maxBits {
		return pgerr.New(pgerr.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", maxBits)
	}
	return nil
}

func defineBits(def Def[Bits]) Of[Bits] {
	def.Category = BitStringCategory
	def.ParseText, def.ParseBinary = parseBits, parseBitsBinary
	def.AppendText = func(_ *Context, dst []byte, v Bits) []byte {
		for i := range v.Len {
			dst = append(dst, '0'+v.At(i))
		}
		return dst
	}
	def.AppendBinary = func(_ *Context, dst []byte, v Bits) []byte {
		return append(binary.BigEndian.AppendUint32(dst, uint32(v.Len)), v.Packed...)
	}
	def.AppendKey = func(dst []byte, v Bits) []byte {
		return binary.BigEndian.AppendUint32(appendBytesKey(dst, v.Packed), uint32(v.Len))
	}
	def.Compare = func(a, b Bits) int { return cmp.Or(strings.Compare(a.Packed, b.Packed), cmp.Compare(a.Len, b.Len)) }
	def.Hash = func(v Bits) uint64 { return maphash.String(hashSeed, v.Packed) + uint64(v.Len) }
	def.Size = func(v Bits) int { return len(v.Packed) }
	return Define(withLength(def.Name, 0, 8*maxDeclaredLength, def))
}

// parseBits reads binary digits after an optional b, or hexadecimal digits after an x.
func parseBits(_ *Context, text []byte) (Bits, error) {
	width, base := 1, "binary"
	if len(text) > 0 {
		switch text[0] {
		case 'b', 'B':
			text = text[1:]
		case 'x', 'X':
			width, base, text = 4, "hexadecimal", text[1:]
		}
	}
	length := width * len(text)
	if err := CheckBitLength(length); err != nil {
		return Bits{}, err
	}
	packed := make([]byte, (length+7)/8)
	for i, c := range text {
		digit := hexValue(c)
		if digit < 0 || digit >= 1<<width {
			return Bits{}, pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid %s digit`, firstRune(text[i:]), base)
		}
		packed[i*width/8] |= byte(digit << (8 - width - i*width%8))
	}
	return NewBits(packed, length), nil
}

func parseBitsBinary(_ *Context, data []byte) (Bits, error) {
	r := binaryReader{data: data}
	length := int(r.int32())
	if length < 0 || length > maxBits {
		return Bits{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid length in external bit string")
	}
	packed := r.bytes((length + 7) / 8)
	if err := r.finish(); err != nil {
		return Bits{}, err
	}
	return NewBits(append([]byte(nil), packed...), length), nil
}

func fitBit(v Bits, length Typmod, explicit bool) (Bits, error) {
	switch {
	case v.Len == int(length):
		return v, nil
	case !explicit:
		return Bits{}, pgerr.New(pgerr.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", v.Len, length)
	}
	return NewBits([]byte(v.Packed), int(length)), nil
}

func fitVarbit(v Bits, limit Typmod, explicit bool) (Bits, error) {
	switch {
	case v.Len <= int(limit):
		return v, nil
	case !explicit:
		return Bits{}, pgerr.New(pgerr.StringDataRightTruncation, "bit string too long for type bit varying(%d)", limit)
	}
	return NewBits([]byte(v.Packed), int(limit)), nil
}
