package simd

import "github.com/klauspost/cpuid/v2"

func accelerated() (sets []*Kernels) {
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512VNNI) {
		sets = append(sets, &Kernels{
			Name: "avx512",
			dot:  dotAVX512, squaredL2: squaredL2AVX512, l1: l1AVX512, cosine: cosineAVX512,
			subtract: subtractAVX512, quantize: quantizeAVX512, read: readAVX512, Prefetch: prefetch,
			widen: widenAVX512, narrow: narrowAVX512, signs: signsAVX512, overlaps: overlapsAVX512, swap: swapAVX512,
			scanBlocks: scanBlocksAVX512, bitSums: bitSumsAVX512, refine: refineAVX512, scanTile: scanTileAVX512, scanTaxicab: scanTaxicabAVX512,
		})
	}
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C) {
		sets = append(sets, &Kernels{
			Name: "avx2",
			dot:  dotAVX2, squaredL2: squaredL2AVX2, l1: l1AVX2, cosine: cosineAVX2,
			subtract: subtractAVX2, quantize: quantizeAVX2, read: readAVX2, Prefetch: prefetch,
			widen: widenAVX2, narrow: narrowAVX2, signs: signsAVX2, overlaps: overlapsAVX2, swap: swapAVX2,
			scanBlocks: scanBlocksAVX2, bitSums: bitSumsAVX2, refine: refineGo, scanTile: scanTileAVX2, scanTaxicab: scanTaxicabAVX2,
		})
	}
	return sets
}
