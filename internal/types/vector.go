package types

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// MaxVectorDimensions is the most components that a vector may have.
const MaxVectorDimensions = 16000

// Vector is pgvector's vector: finite float32 components. Its modifier is the dimension.
var Vector = Define(Def[[]float32]{
	OID: 16385, ArrayOID: 16386, Name: "vector", Category: UserCategory, Extension: "vector",
	ParseText: parseVectorText, AppendText: appendVectorText,
	ParseBinary: parseVectorBinary, AppendBinary: appendVectorBinary,
	AppendKey: appendVectorKey, Compare: slices.Compare[[]float32],
	Size:         func(v []float32) int { return 4 * len(v) },
	ParseTypmod:  parseVectorTypmod,
	FormatTypmod: func(dim Typmod) string { return fmt.Sprintf("vector(%d)", dim) },
	Fit: func(v []float32, dim Typmod, _ bool) ([]float32, error) {
		return v, CheckExpectedDimensions(len(v), dim)
	},
})

// CheckDimensions fails unless a vector may have n components.
func CheckDimensions(n int) error {
	switch {
	case n < 1:
		return pgerr.New(pgerr.DataException, "vector must have at least 1 dimension")
	case n > MaxVectorDimensions:
		return pgerr.New(pgerr.ProgramLimitExceeded, "vector cannot have more than %d dimensions", MaxVectorDimensions)
	}
	return nil
}

// CheckExpectedDimensions fails unless n components fit the modifier.
func CheckExpectedDimensions(n int, dim Typmod) error {
	if dim != NoTypmod && n != int(dim) {
		return pgerr.New(pgerr.DataException, "expected %d dimensions, not %d", dim, n)
	}
	return nil
}

// DifferentDimensions is the error of an operation on vectors of unequal length.
func DifferentDimensions(a, b int) error {
	return pgerr.New(pgerr.DataException, "different vector dimensions %d and %d", a, b)
}

// CheckComponent fails unless x is finite.
func CheckComponent(x float32) error {
	const exponent = 0xff << 23
	if math.Float32bits(x)&exponent == exponent {
		return notFinite(x)
	}
	return nil
}

func notFinite(x float32) error {
	if math.IsNaN(float64(x)) {
		return pgerr.New(pgerr.DataException, "NaN not allowed in vector")
	}
	return pgerr.New(pgerr.DataException, "infinite value not allowed in vector")
}

func parseVectorTypmod(modifiers []int32) (Typmod, error) {
	switch {
	case len(modifiers) != 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
	case modifiers[0] < 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "dimensions for type vector must be at least 1")
	case modifiers[0] > MaxVectorDimensions:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "dimensions for type vector cannot exceed %d", MaxVectorDimensions)
	}
	return modifiers[0], nil
}

// The binary form is a 16-bit dimension, 16 unused bits, and the components.
func parseVectorBinary(_ *Context, data []byte) ([]float32, error) {
	r := binaryReader{data: data}
	dim, unused := int(r.int16()), r.int16()
	if r.short {
		return nil, r.finish()
	}
	if err := CheckDimensions(dim); err != nil {
		return nil, err
	}
	if unused != 0 {
		return nil, pgerr.New(pgerr.DataException, "expected unused to be 0, not %d", unused)
	}
	components := r.bytes(4 * dim)
	v := make([]float32, len(components)/4)
	for i := range v {
		x := math.Float32frombits(binary.BigEndian.Uint32(components[4*i : 4*i+4]))
		if err := CheckComponent(x); err != nil {
			return nil, err
		}
		v[i] = x
	}
	return v, r.finish()
}

func appendVectorBinary(_ *Context, dst []byte, v []float32) []byte {
	dst = binary.BigEndian.AppendUint32(slices.Grow(dst, 4+4*len(v)), uint32(len(v))<<16)
	for _, x := range v {
		dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(x))
	}
	return dst
}

// appendVectorKey ends with a word that is below that of any finite component.
func appendVectorKey(dst []byte, v []float32) []byte {
	for _, x := range v {
		rank := math.Float32bits(x) | 1<<31
		if x < 0 {
			rank = ^rank
		}
		dst = binary.BigEndian.AppendUint32(dst, rank)
	}
	return append(dst, 0, 0, 0, 0)
}
