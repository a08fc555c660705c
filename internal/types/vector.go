package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/simd"
)

// Half is an IEEE 754 half-precision number.
type Half = float16.Float16

// Vector is pgvector's vector: finite float32 components.
var Vector = defineVector(VectorSpace, func(v []float32) int { return len(v) }, Def[[]float32]{
	OID: 16385, ArrayOID: 16386,
	ParseText: VectorSpace.parseDense, AppendText: appendVectorText,
	ParseBinary: parseVectorBinary, AppendBinary: appendVectorBinary,
	AppendKey: appendVectorKey, Compare: slices.Compare[[]float32],
	Size: func(v []float32) int { return 4 * len(v) },
})

// Halfvec is a vector of half-precision components. It prints and sorts as the Vector that it equals.
var Halfvec = defineVector(HalfvecSpace, func(v []Half) int { return len(v) }, Def[[]Half]{
	OID: 16387, ArrayOID: 16388,
	ParseText: func(ctx *Context, text []byte) ([]Half, error) {
		v, err := HalfvecSpace.parseDense(ctx, text)
		return lists.Map(v, float16.Fromfloat32), err
	},
	AppendText: func(ctx *Context, dst []byte, v []Half) []byte {
		return appendVectorText(ctx, dst, lists.Map(v, Half.Float32))
	},
	ParseBinary: parseHalfvecBinary, AppendBinary: appendHalfvecBinary,
	AppendKey: func(dst []byte, v []Half) []byte { return appendVectorKey(dst, lists.Map(v, Half.Float32)) },
	Compare: func(a, b []Half) int {
		return slices.CompareFunc(a, b, func(x, y Half) int { return cmp.Compare(x.Float32(), y.Float32()) })
	},
	Size: func(v []Half) int { return 2 * len(v) },
})

// denseComponents reads a 16-bit dimension and 16 unused bits, and returns the bytes of the
// components that follow, each of the given size.
func (s *Space) denseComponents(data []byte, size int) ([]byte, error) {
	r := binaryReader{data: data}
	dim, unused := int(r.int16()), r.int16()
	if r.short {
		return nil, r.finish()
	}
	components := r.bytes(size * dim)
	return components, cmp.Or(s.CheckDimensions(dim), checkUnused(int32(unused)), r.finish())
}

func checkUnused(unused int32) error {
	if unused != 0 {
		return pgerr.New(pgerr.DataException, "expected unused to be 0, not %d", unused)
	}
	return nil
}

func parseVectorBinary(_ *Context, data []byte) ([]float32, error) {
	components, err := VectorSpace.denseComponents(data, 4)
	if err != nil {
		return nil, err
	}
	return VectorSpace.parseFloats(components)
}

func (s *Space) parseFloats(data []byte) ([]float32, error) {
	v := make([]float32, len(data)/4)
	if s.Holds(math.Float32frombits(simd.Best.Swap(raw.Bytes(v), data))) {
		return v, nil
	}
	return nil, s.notFinite(v[slices.IndexFunc(v, func(x float32) bool { return !s.Holds(x) })])
}

func parseHalfvecBinary(_ *Context, data []byte) ([]Half, error) {
	components, err := HalfvecSpace.denseComponents(data, 2)
	if err != nil {
		return nil, err
	}
	v := make([]Half, len(components)/2)
	for i := range v {
		if v[i] = Half(binary.BigEndian.Uint16(components[2*i : 2*i+2])); !v[i].IsFinite() {
			return nil, HalfvecSpace.notFinite(v[i].Float32())
		}
	}
	return v, nil
}

func appendDenseHeader(dst []byte, dim, size int) []byte {
	return binary.BigEndian.AppendUint32(slices.Grow(dst, 4+size*dim), uint32(dim)<<16)
}

func appendVectorBinary(_ *Context, dst []byte, v []float32) []byte {
	return appendFloats(appendDenseHeader(dst, len(v), 4), v)
}

func appendFloats(dst []byte, v []float32) []byte {
	start := len(dst)
	dst = slices.Grow(dst, 4*len(v))[:start+4*len(v)]
	simd.Best.Swap(dst[start:], raw.Bytes(v))
	return dst
}

func appendHalfvecBinary(_ *Context, dst []byte, v []Half) []byte {
	dst = appendDenseHeader(dst, len(v), 2)
	for _, x := range v {
		dst = binary.BigEndian.AppendUint16(dst, x.Bits())
	}
	return dst
}

// endRank is below the rank of every finite component.
const endRank = 0

func componentRank(x float32) uint32 {
	rank := math.Float32bits(x) | 1<<31
	if x < 0 {
		return ^rank
	}
	return rank
}

func appendVectorKey(dst []byte, v []float32) []byte {
	for _, x := range v {
		dst = binary.BigEndian.AppendUint32(dst, componentRank(x))
	}
	return binary.BigEndian.AppendUint32(dst, endRank)
}
