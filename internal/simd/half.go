package simd

import (
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// Widen returns the float32 values of halves that are not NaN, in the memory of buffer if it has room.
func (k *Kernels) Widen(buffer []float32, halves []float16.Float16) []float32 {
	floats, n := slices.Grow(buffer[:0], len(halves))[:len(halves)], len(halves)&^(lanes-1)
	k.widen(floats, patterns(halves[:n]))
	widenGo(floats[n:], patterns(halves[n:]))
	return floats
}

// Narrow rounds finite values to the nearest halves, ties to even. It uses buffer as Widen does.
func (k *Kernels) Narrow(buffer []float16.Float16, floats []float32) []float16.Float16 {
	halves, n := slices.Grow(buffer[:0], len(floats))[:len(floats)], len(floats)&^(lanes-1)
	k.narrow(patterns(halves), floats[:n])
	narrowGo(patterns(halves[n:]), floats[n:])
	return halves
}

func patterns(halves []float16.Float16) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.SliceData(halves)), len(halves))
}

func widenGo(dst []float32, src []uint16) {
	for i, x := range src {
		dst[i] = float16.Frombits(x).Float32()
	}
}

func narrowGo(dst []uint16, src []float32) {
	for i, x := range src {
		dst[i] = float16.Fromfloat32(x).Bits()
	}
}
