package main

import (
	"math/bits"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s *isa) widenHalves() {
	s.begin("widen", "func(dst []float32, src []uint16)")
	dst, src := base("dst"), base("src")
	loop("line", length("src"), lanes, func(i reg.GPVirtual) {
		PREFETCHT0(element(src, i, 2).Offset(sumPrefetchBytes))
		s.parts(func(_, offset int) {
			v := s.vec()
			VCVTPH2PS(element(src, i, 2).Offset(offset/2), v)
			VMOVUPS(v, element(dst, i, 4).Offset(offset))
		})
	})
	end()
}

func (s *isa) narrowFloats() {
	const toNearestEven = U8(0)
	s.begin("narrow", "func(dst []uint16, src []float32)")
	dst, src := base("dst"), base("src")
	loop("line", length("src"), lanes, func(i reg.GPVirtual) {
		s.parts(func(_, offset int) {
			v := s.vec()
			VMOVUPS(element(src, i, 4).Offset(offset), v)
			VCVTPS2PH(toNearestEven, v, element(dst, i, 2).Offset(offset/2))
		})
	})
	end()
}

// overlap counts bits by looking up each nibble, as not every CPU with AVX-512 has VPOPCNT.
func (s *isa) overlap() {
	s.begin("overlap", "func(a, b string) (both, either int32)")
	a, b, n, whole := base("a"), base("b"), length("a"), GP64()
	counts, lowMask, zero, both, either := s.vec(), s.constant(0x0f0f0f0f), s.zero(), s.zero(), s.zero()
	VMOVUPS(nibbleCounts(), counts)
	count := func(combine func(...Op), x, y, total reg.VecVirtual) {
		low, high := s.vec(), s.vec()
		combine(x, y, low)
		VPSRLD(U8(4), low, high)
		for _, v := range []reg.VecVirtual{low, high} {
			VANDPS(lowMask, v, v)
			VPSHUFB(v, counts, v)
		}
		VPADDB(high, low, low)
		VPSADBW(zero, low, low)
		VPADDQ(low, total, total)
	}
	add := func(i reg.Register, load func(from Mem, offset int) reg.VecVirtual) {
		PREFETCHT0(element(a, i, 1).Offset(sumPrefetchBytes))
		s.parts(func(_, offset int) {
			x, y := load(element(a, i, 1).Offset(offset), offset), load(element(b, i, 1).Offset(offset), offset)
			count(VANDPS, x, y, both)
			count(VORPS, x, y, either)
		})
	}

	MOVQ(n, whole)
	ANDQ(I8(-step), whole)
	i := loop("line", whole, step, func(i reg.GPVirtual) {
		add(i, func(from Mem, _ int) reg.VecVirtual {
			v := s.vec()
			VMOVUPS(from, v)
			return v
		})
	})
	SUBQ(n, whole)
	JZ(LabelRef("fold"))
	masks := GP64()
	LEAQ(tailMasks(), masks)
	add(i, func(from Mem, offset int) reg.VecVirtual {
		return s.maskedLoad(from, element(masks, whole, 1).Offset(step+offset))
	})

	Label("fold")
	Comment("Both counts fit 32 bits, so one fold serves them.")
	VPSLLQ(U8(32), either, either)
	VPADDQ(either, both, both)
	pair := GP64()
	VMOVQ(s.fold(VPADDQ, 8, both), pair)
	Store(pair.As32(), ReturnIndex(0))
	SHRQ(U8(32), pair)
	Store(pair.As32(), ReturnIndex(1))
	end()
}

// maskedLoad reads the 32-bit lanes that are set in the mask, and zeroes the others.
func (s *isa) maskedLoad(from, mask Mem) reg.VecVirtual {
	v := s.vec()
	VMOVUPS(mask, v)
	if s == avx512 {
		selected := K()
		VPMOVD2M(v, selected)
		VMOVUPS_Z(from, selected, v)
	} else {
		VMASKMOVPS(from, v, v)
	}
	return v
}

// nibbleCounts is the number of bits in each nibble, repeated for every 16 bytes of a step.
var nibbleCounts = sync.OnceValue(func() Mem {
	table := GLOBL("nibbleCounts", RODATA|NOPTR)
	for offset := 0; offset < step; offset += 8 {
		var word U64
		for i := range 8 {
			word |= U64(bits.OnesCount(uint(offset+i)%16)) << (8 * i)
		}
		DATA(offset, word)
	}
	return table
})
