// Package simd holds the arithmetic of vector search, and of reading vectors, as kernels on plain slices.
// It also has the instruction that Go lacks for scattered reads, the prefetch.
//
// Invariants:
//   - Every kernel that has a plain Go twin returns the same bits as it, so that
//     neither a score nor a sketch depends on the CPU.
//   - Methods check lengths before they hand a slice to assembly.
package simd

import "math"

//go:generate go run -C generate . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
//go:generate go run -C generate ./neon ../kernels_arm64

// Kernels is the implementation of every kernel for one instruction set.
type Kernels struct {
	Name string

	dot, squaredL2, l1 func(a, b []float32) float64
	cosine             func(a, b []float32) (ab, aa, bb float64)

	// These take whole multiples of lanes; their Go twins finish the rest.
	subtract func(dst, a, b []float32, factor float32) float32
	quantize func(codes []int8, values []float32, factor float32) (squares [1 + FinePlanes]int32)
	read     func(values []float32) uint32
	widen    func(dst []float32, src []uint16)
	narrow   func(dst []uint16, src []float32)
	signs    func(packed []byte, values []float32)
	swap     func(dst, src []byte) uint32

	// Prefetch asks for bytes to be brought into the cache, without waiting for them.
	Prefetch func(bytes []byte)

	// Its query is a whole multiple of wordBytes.
	overlaps func(counts [][2]uint32, rows string, stride int, query string)

	scanBlocks func(blocks []byte, low, high []int8, bias int32, test *weights, estimates []float32, passed []uint16)
	bitSums    func(plane []byte, codes []int8, rows, sums []int32)
	refine     func(rows, sums []int32, estimates []float32, all int32, weight, loss float32) (kept int)

	// scanTile is scanBlocks for TileProbes queries at once. It is nil where that would be no faster.
	scanTile func(blocks []byte, codes []int8, biases *[TileProbes]int32, tests *[TileProbes]weights, estimates []float32, passed []uint16)

	// scanTaxicab is scanBlocks for a Point. It has no Go twin, as that would be slower than the real score.
	scanTaxicab func(blocks []byte, pairs [][2]float32, start float32, test *weights, estimates []float32, passed []uint16)
}

var (
	// Available lists the kernels that this CPU runs, fastest first.
	Available = append(accelerated(), &Kernels{
		Name: "go",
		dot:  dotGo, squaredL2: squaredL2Go, l1: l1Go, cosine: cosineGo,
		subtract: subtractGo, quantize: quantizeGo, read: readGo, Prefetch: func([]byte) {},
		widen: widenGo, narrow: narrowGo, signs: signsGo, overlaps: overlapsGo, swap: swapGo,
		scanBlocks: scanBlocksGo, bitSums: bitSumsGo, refine: refineGo, scanTile: scanTileGo,
	})

	// Best is the fastest of them.
	Best = Available[0]
)

// Read returns the OR of the bits of all values. It does nothing but load them,
// so it measures how fast memory can be read.
func (k *Kernels) Read(values []float32) uint32 {
	n := len(values) &^ (lanes - 1)
	return k.read(values[:n]) | readGo(values[n:])
}

func readGo(values []float32) (seen uint32) {
	for _, v := range values {
		seen |= math.Float32bits(v)
	}
	return seen
}
