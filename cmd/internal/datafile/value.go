package datafile

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"

	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/simd"
)

// A Kind says how to read a value's Data.
type Kind uint8

// The kinds of value.
const (
	Absent   Kind = iota // a key that a JSON object lacks
	Null                 // an explicit lack of a value
	Cell                 // text that may spell anything: a cell of CSV, or a JSON list that is not checked yet
	Literal              // a typed value, as SQL spells it
	String               // the content of a JSON string
	Scalar               // a JSON number or Boolean
	Document             // a JSON array or object
	Encoded              // the binary form of a type that the caller has asked for
	Halves               // little-endian float16 numbers
	Floats               // the same of float32
	Doubles              // the same of float64
)

// A Value is one cell of a file. Unless it is packed or Encoded, its Data is valid UTF-8.
type Value struct {
	Kind Kind
	Data string
}

// Packed reports whether v is a list of binary numbers.
func (v Value) Packed() bool { return v.Kind >= Halves }

// width returns the size of one packed number.
func (k Kind) width() int { return 2 << (k - Halves) }

// Len returns how many numbers are packed in v.
func (v Value) Len() int { return len(v.Data) / v.Kind.width() }

func (v Value) number(i int) float64 {
	data := Bytes(v.Data)
	switch v.Kind {
	case Halves:
		return float64(float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32())
	case Floats:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
}

// Float32s rounds the packed numbers into dst, which has room for them.
func (v Value) Float32s(dst []float32) {
	switch data := Bytes(v.Data); v.Kind { // every supported processor is little-endian, and loads from any address
	case Halves:
		simd.Best.Widen(dst, raw.Numbers[float16.Float16](data))
	case Floats:
		copy(raw.Bytes(dst), data)
	default:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(data[8*i : 8*i+8])))
		}
	}
}

// Unpacked returns a packed value as a Document, and any other as it is.
func (v Value) Unpacked() Value {
	if !v.Packed() {
		return v
	}
	return v.withNulls(nil)
}

// withNulls returns a packed value as a Document, with a null before each of the given positions. A
// number that is not finite becomes a string.
func (v Value) withNulls(nulls []int) Value {
	text := []byte{'['}
	for i := 0; ; i++ {
		for ; len(nulls) > 0 && nulls[0] == i; nulls = nulls[1:] {
			text = append(text, "null,"...)
		}
		if i == v.Len() {
			return Value{Document, frozen(closed(text, ']'))}
		}
		text = append(quoteUnlessFinite(v.appendNumber(text, i), len(text)), ',')
	}
}

// quoteUnlessFinite makes JSON of the number at text[start:].
func quoteUnlessFinite(text []byte, start int) []byte {
	if number := frozen(text[start:]); number == "NaN" || strings.HasSuffix(number, "Infinity") {
		return append(slices.Insert(text, start, '"'), '"')
	}
	return text
}

func (v Value) appendNumber(dst []byte, i int) []byte {
	x, bits := v.number(i), max(32, 8*v.Kind.width())
	switch magnitude := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case magnitude >= 1 && magnitude < 1e21: // so that a whole number suits an integer column
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'g', -1, bits)
}

// closed ends a JSON array or object whose members are each followed by a comma.
func closed(text []byte, bracket byte) []byte {
	if text[len(text)-1] == ',' {
		text = text[:len(text)-1]
	}
	return append(text, bracket)
}

// Bytes returns text without copying it. The result must not be changed.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// frozen returns data without copying it. It must not change afterwards.
func frozen(data []byte) string { return raw.String(data) }
