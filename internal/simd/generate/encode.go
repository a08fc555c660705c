package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fractionBits mirrors the constant of package simd.
const fractionBits = 5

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

func (s *isa) quantize() {
	s.begin("quantize", "func(codes []int8, values []float32, factor float32) (coarse, fine int32)")
	codes, values, factor := base("codes"), base("values"), s.broadcastParam("factor")
	half := s.constant(1 << (fractionBits - 1))
	losses := []func(reg.VecVirtual) reg.VecVirtual{s.loss(fractionBits + 4), s.loss(fractionBits)}
	totals := s.zeros(len(losses))
	loop("line", length("values"), lanes, func(i reg.GPVirtual) {
		s.parts(func(_, offset int) {
			fixed := s.vec()
			VMULPS(element(values, i, 4).Offset(offset), factor, fixed)
			VCVTPS2DQ(fixed, fixed)
			VPADDD(half, fixed, fixed)
			for t, loss := range losses {
				VPADDD(loss(fixed), totals[t], totals[t])
			}
			VPSRAD(U8(fractionBits), fixed, fixed)
			s.storeBytes(fixed, element(codes, i, 1).Offset(offset/4))
		})
	})
	for t, total := range totals {
		result := GP32()
		VMOVD(s.fold(VPADDD, 4, total), result)
		Store(result, ReturnIndex(t))
	}
	end()
}

// loss returns an emitter of the squared distance from each value to the middle
// of the cell that is left when its low bits are dropped.
func (s *isa) loss(bits int) func(reg.VecVirtual) reg.VecVirtual {
	mask, middle := s.constant(1<<bits-1), s.constant(1<<(bits-1))
	return func(fixed reg.VecVirtual) reg.VecVirtual {
		v := s.vec()
		VANDPS(mask, fixed, v)
		VPSUBD(middle, v, v)
		VPMULLD(v, v, v)
		return v
	}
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
