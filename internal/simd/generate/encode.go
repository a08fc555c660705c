package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in package simd.
const (
	fractionBits = 5
	finePlanes   = 4
)

func (s *isa) subtract() {
	s.begin("subtract", "func(dst, a, b []float32, factor float32) float32")
	dst, a, b := base("dst"), base("a"), base("b")
	factor, largest := s.broadcastParam("factor"), s.zeros(step/s.width)
	loop("line", length("dst"), lanes, func(i reg.GPVirtual) {
		s.parts(func(part, offset int) {
			v, scaled := s.vec(), s.vec()
			VMULPS(element(b, i, 4).Offset(offset), factor, scaled)
			VMOVUPS(element(a, i, 4).Offset(offset), v)
			VSUBPS(scaled, v, v)
			VMOVUPS(v, element(dst, i, 4).Offset(offset))
			clearSign(v)
			VMAXPS(v, largest[part], largest[part])
		})
	})
	storeFloat(VMOVSS, s.fold(VMAXPS, 4, largest...), 0)
	end()
}

// quantize finds the distance to the middle of each cell from that in the cell twice as wide, whose two
// halves mirror each other.
func (s *isa) quantize() {
	s.begin("quantize", "func(codes []int8, values []float32, factor float32) (squares [5]int32)")
	codes, values, factor := base("codes"), base("values"), s.broadcastParam("factor")
	inCell, totals := s.constant(1<<(fractionBits+finePlanes)-1), s.zeros(1+finePlanes)
	var middles []reg.VecVirtual
	for known := range totals {
		middles = append(middles, s.constant(1<<(fractionBits+finePlanes-1-known)))
	}
	loop("line", length("values"), lanes, func(i reg.GPVirtual) {
		s.parts(func(_, offset int) {
			fixed, gap, square := s.vec(), s.vec(), s.vec()
			VMULPS(element(values, i, 4).Offset(offset), factor, fixed)
			VCVTPS2DQ(fixed, fixed)
			VPADDD(middles[finePlanes], fixed, fixed)
			VANDPS(inCell, fixed, gap)
			for known, total := range totals {
				VPSUBD(middles[known], gap, gap)
				VPABSD(gap, gap)
				VPMADDWD(gap, gap, square)
				VPADDD(square, total, total)
			}
			VPSRAD(U8(fractionBits), fixed, fixed)
			s.storeBytes(fixed, element(codes, i, 1).Offset(offset/4))
		})
	})
	for known, total := range totals {
		result := GP32()
		VMOVD(s.fold(VPADDD, 4, total), result)
		Store(result, ReturnIndex(0).Index(known))
	}
	end()
}

// storeBytes narrows 32-bit lanes to bytes.
func (s *isa) storeBytes(v reg.VecVirtual, to Mem) {
	if s == avx512 {
		VPMOVDB(v, to)
		return
	}
	packed := XMM()
	VEXTRACTI128(U8(1), v, packed)
	VPACKSSDW(packed, v.AsX(), packed)
	VPACKSSWB(packed, packed, packed)
	VMOVQ(packed, to)
}
