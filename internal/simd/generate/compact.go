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
			VCVTPS2PH(toNearestEven, s.load(element(src, i, 4).Offset(offset)), element(dst, i, 2).Offset(offset/2))
		})
	})
	end()
}

func (s *isa) signs() {
	const lessThan = U8(0x11)
	s.begin("signs", "func(packed []byte, values []float32)")
	packed, values, order, zero := Mem{Base: base("packed")}, base("values"), s.load(reversedEights()), s.zero()
	loop("line", length("values"), lanes, func(i reg.GPVirtual) {
		PREFETCHT0(element(values, i, 4).Offset(prefetchBytes))
		s.parts(func(part, offset int) {
			v := s.vec()
			VPERMPS(element(values, i, 4).Offset(offset), order, v)
			s.storeComparison(lessThan, zero, v, packed.Offset(part))
		})
		ADDQ(U8(lanes/8), packed.Base)
	})
	end()
}

// reversedEights is the permutation that reverses each eight lanes, as a mask has its first bit lowest.
var reversedEights = sync.OnceValue(func() Mem {
	table := GLOBL("reversedEights", RODATA|NOPTR)
	for lane := range lanes {
		DATA(4*lane, U32(lane^7))
	}
	return table
})

func (s *isa) overlaps() {
	s.begin("overlaps", "func(counts [][2]uint32, rows string, stride int, query string)")
	counts, row, stride, query := base("counts"), base("rows"), Load(Param("stride"), GP64()), base("query")
	count, n, whole, masks := s.bitCounter(), length("query"), GP64(), GP64()
	MOVQ(n, whole)
	ANDQ(I8(-step), whole)
	LEAQ(tailMasks(), masks)
	ADDQ(whole, masks)
	SUBQ(n, masks)

	loop("row", length("counts"), 1, func(r reg.GPVirtual) {
		both, either := s.zero(), s.zero()
		add := func(i reg.Register, load func(from Mem, offset int) reg.VecVirtual) {
			PREFETCHT0(element(row, i, 1).Offset(prefetchBytes))
			s.parts(func(_, offset int) {
				x, y := load(element(row, i, 1).Offset(offset), offset), load(element(query, i, 1).Offset(offset), offset)
				count(VANDPS, x, y, both)
				count(VORPS, x, y, either)
			})
		}
		i := loop("line", whole, step, func(i reg.GPVirtual) {
			add(i, func(from Mem, _ int) reg.VecVirtual { return s.load(from) })
		})
		CMPQ(i, n)
		JEQ(LabelRef("fold"))
		add(i, func(from Mem, offset int) reg.VecVirtual {
			return s.maskedLoad(from, Mem{Base: masks, Disp: step + offset})
		})

		Label("fold")
		Comment("Each count fits 32 bits, so one fold serves both.")
		VPSLLQ(U8(32), either, either)
		VPADDQ(either, both, both)
		VMOVQ(s.fold(VPADDQ, 8, both), element(counts, r, 8))
		ADDQ(stride, row)
	})
	end()
}

// bitCounter returns an emitter that adds the bits of x and y combined to the 64-bit lanes of total.
// It looks up each nibble, as not every CPU with AVX-512 has VPOPCNT.
func (s *isa) bitCounter() func(combine func(...Op), x, y, total reg.VecVirtual) {
	counts, lowMask, zero := s.load(nibbleCounts()), s.constant(0x0f0f0f0f), s.zero()
	return func(combine func(...Op), x, y, total reg.VecVirtual) {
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
}

// maskedLoad reads the 32-bit lanes that are set in the mask, and zeroes the others.
func (s *isa) maskedLoad(from, mask Mem) reg.VecVirtual {
	v := s.load(mask)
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
