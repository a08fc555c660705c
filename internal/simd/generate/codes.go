package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefetchBytes is how far a sequential pass runs ahead of itself.
const prefetchBytes = 4096

// Offsets of a block's statistics after its codes, as in simd.Planes.
const (
	statShorts = iota * step
	statAlong
	statAcross
	statsSize
)

// Offsets of the fields of simd.Test.
const (
	testDot = iota * 4
	testLoss
	testAlong
	testAcross
	testNorm
	testGap
	testOrigin
	testConstant
)

// nibbles multiplies bytes that hold two 4-bit codes by two signed query bytes.
type nibbles struct {
	*isa
	lowMask reg.VecVirtual
	helper  reg.VecVirtual // AVX-512: the high mask; AVX2: 16-bit ones
}

// A nibbleSum is one register of 32-bit sums. With AVX-512 the high nibbles are
// multiplied where they stand, so their sums are kept apart, 16 times too large.
type nibbleSum struct{ low, high reg.VecVirtual }

func (s *isa) nibbles() nibbles {
	if s == avx512 {
		return nibbles{s, s.constant(0x0f0f0f0f), s.constant(0xf0f0f0f0)}
	}
	return nibbles{s, s.constant(0x0f0f0f0f), s.constant(0x00010001)}
}

func (n nibbles) start() nibbleSum {
	if n.isa == avx512 {
		return nibbleSum{n.zero(), n.zero()}
	}
	return nibbleSum{low: n.zero()}
}

func (n nibbles) add(sum nibbleSum, codes Mem, queryLow, queryHigh Op) {
	low, high := n.unpack(codes)
	n.multiply(sum, low, high, queryLow, queryHigh)
}

func (n nibbles) unpack(codes Mem) (low, high reg.VecVirtual) {
	low, high = n.vec(), n.vec()
	VMOVUPS(codes, high)
	VANDPS(n.lowMask, high, low)
	if n.isa == avx512 {
		VANDPS(n.helper, high, high)
	} else {
		VPSRLW(U8(4), high, high)
		VPAND(n.lowMask, high, high)
	}
	return low, high
}

func (n nibbles) multiply(sum nibbleSum, low, high reg.VecVirtual, queryLow, queryHigh Op) {
	if n.isa == avx512 {
		VPDPBUSD(queryLow, low, sum.low)
		VPDPBUSD(queryHigh, high, sum.high)
		return
	}
	// Four products of a nibble and a byte cannot saturate 16 bits.
	pairs, highPairs := n.vec(), n.vec()
	VPMADDUBSW(queryLow, low, pairs)
	VPMADDUBSW(queryHigh, high, highPairs)
	VPADDW(highPairs, pairs, pairs)
	VPMADDWD(n.helper, pairs, pairs)
	VPADDD(pairs, sum.low, sum.low)
}

// finish returns the doubled dot product, as a float.
func (n nibbles) finish(bias reg.VecVirtual, sums ...nibbleSum) reg.VecVirtual {
	for i, sum := range sums {
		if n.isa == avx512 {
			VPSRAD(U8(4), sum.high, sum.high)
			VPADDD(sum.high, sum.low, sum.low)
		}
		if i > 0 {
			VPADDD(sum.low, sums[0].low, sums[0].low)
		}
	}
	dot := sums[0].low
	VPSLLD(U8(5), dot, dot)
	VPADDD(bias, dot, dot)
	VCVTDQ2PS(dot, dot)
	return dot
}

func (s *isa) scanBlocks() {
	s.begin("scanBlocks", "func(blocks []byte, low, high []int8, bias int32, test *[8]float32, estimates []float32, passed []uint16)")
	at, estimates := Mem{Base: base("blocks")}, Mem{Base: base("estimates")}
	low, high, width, passed := base("low"), base("high"), length("low"), base("passed")
	test := Mem{Base: Load(Param("test"), GP64())}
	n, bias := s.nibbles(), s.broadcastParam("bias")

	loop("block", length("passed"), 1, func(block reg.GPVirtual) {
		// Two lines a turn, summed apart, hide the latency of the multiply-add.
		sums := make([][]nibbleSum, step/s.width)
		s.parts(func(part, _ int) { sums[part] = []nibbleSum{n.start(), n.start()} })
		loop("lines", width, 8, func(i reg.GPVirtual) {
			for line := range 2 {
				PREFETCHT0(at.Offset(line*step + prefetchBytes))
				queryLow := s.broadcast(element(low, i, 1).Offset(4 * line))
				queryHigh := s.broadcast(element(high, i, 1).Offset(4 * line))
				s.parts(func(part, offset int) {
					n.add(sums[part][line], at.Offset(line*step+offset), queryLow, queryHigh)
				})
			}
			ADDQ(U32(2*step), at.Base)
		})
		for offset := 0; offset < statsSize; offset += step {
			PREFETCHT0(at.Offset(offset + prefetchBytes))
		}
		s.parts(func(part, offset int) {
			dot := n.finish(bias, sums[part]...)
			s.storePassed(s.reach(dot, at.Offset(offset), test, estimates.Offset(offset)), element(passed, block, 2).Offset(part))
		})
		ADDQ(U32(statsSize), at.Base)
		ADDQ(U32(step), estimates.Base)
	})
	end()
}

// reach mirrors simd.Test.estimate, which it stores, and simd.passes, operation for operation.
func (s *isa) reach(dot reg.VecVirtual, stats, test, estimate Mem) reg.VecVirtual {
	total := s.broadcast(test.Offset(testConstant))
	add := func(weight int, value Op) {
		term := s.broadcast(test.Offset(weight))
		VMULPS(value, term, term)
		VADDPS(term, total, total)
	}
	add(testAlong, stats.Offset(statAlong))
	add(testAcross, stats.Offset(statAcross))

	norm, across, gap := s.vec(), s.vec(), s.broadcast(test.Offset(testOrigin))
	VMOVUPS(stats.Offset(statAlong), norm)
	VMOVUPS(stats.Offset(statAcross), across)
	VSUBPS(norm, gap, gap)
	VMULPS(across, across, across)
	for _, v := range []reg.VecVirtual{norm, gap} {
		VMULPS(v, v, v)
		VADDPS(across, v, v)
	}
	VSQRTPS(norm, norm)
	add(testNorm, norm)
	add(testGap, gap)

	factor, loss := s.vec(), s.vec()
	VMOVUPS(stats.Offset(statShorts), factor)
	VPSLLD(U8(16), factor, loss)
	VPSRLD(U8(16), factor, factor)
	VPSLLD(U8(16), factor, factor)
	VMULPS(factor, total, total)
	add(testDot, dot)
	VMOVUPS(total, estimate)
	add(testLoss, loss)
	return total
}

// notLessThan is the comparison that holds for NaN too.
const notLessThan = U8(0x15)

// storePassed stores a bit for each lane that is not below zero.
func (s *isa) storePassed(reach reg.VecVirtual, to Mem) {
	s.storeComparison(notLessThan, reach, s.zero(), to)
}

// storeComparison stores a bit for each lane in which the predicate holds between a and b.
func (s *isa) storeComparison(predicate U8, a, b reg.VecVirtual, to Mem) {
	if s == avx512 {
		mask := K()
		VCMPPS(predicate, b, a, mask)
		KMOVW(mask, to)
		return
	}
	holds, mask := s.vec(), GP32()
	VCMPPS(predicate, b, a, holds)
	VMOVMSKPS(holds, mask)
	MOVB(mask.As8(), to)
}
