package simd

import "github.com/klauspost/cpuid/v2"

func accelerated() []*Kernels {
	if !cpuid.CPU.Supports(cpuid.ASIMDDP) {
		return nil
	}
	return []*Kernels{{
		Name: "neon",
		dot:  dotNEON, squaredL2: squaredL2NEON, l1: l1NEON, cosine: cosineNEON,
		subtract: subtractNEON, quantize: quantizeNEON, read: readNEON, Prefetch: prefetchNEON,
		widen: widenNEON, narrow: narrowNEON, signs: signsNEON, overlaps: overlapsNEON, swap: swapGo,
		scanBlocks: scanBlocksNEON, bitSums: bitSumsNEON, refine: refineGo,
	}}
}

func prefetchEach(addresses []uintptr) { prefetchEachNEON(addresses) }
