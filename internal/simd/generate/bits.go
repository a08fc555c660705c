package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in package simd.
const (
	groupBytes = step / 8
	rowsAhead  = 64
)

// A bitPicker multiplies a line of codes by a group of bits. The group is repeated in a register, whose
// 64-bit lane b keeps bit b of each byte where it stands. So that lane's sums are 2^b times too large.
type bitPicker struct {
	*isa
	masks, shifts Mem
	ones          reg.VecVirtual // AVX2: 16-bit ones
}

func laneTable(name string, lane func(b int) uint64) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for b := range 8 {
		DATA(8*b, U64(lane(b)))
	}
	return table
}

func (s *isa) bitPicker() bitPicker {
	return bitPicker{
		isa:    s,
		masks:  laneTable("bitMasks"+s.name, func(b int) uint64 { return 0x0101010101010101 << b }),
		shifts: laneTable("bitShifts"+s.name, func(b int) uint64 { return 0x100000001 * uint64(b) }),
	}
}

func (p bitPicker) loadLine(from Mem) (vs []reg.VecVirtual) {
	p.parts(func(_, offset int) { vs = append(vs, p.load(from.Offset(offset))) })
	return vs
}

func (p bitPicker) add(sums []reg.VecVirtual, group Mem, masks, codes []reg.VecVirtual) {
	repeated, picked := p.vec(), p.vec()
	if p.isa == avx512 {
		VPANDQ_BCST(group, masks[0], picked)
		VPDPBUSD(codes[0], picked, sums[0])
		return
	}
	VPBROADCASTQ(group, repeated)
	for part, sum := range sums {
		VPAND(masks[part], repeated, picked)
		VPMADDUBSW(codes[part], picked, picked) // no code is −128, so two products cannot saturate
		VPMADDWD(p.ones, picked, picked)
		VPADDD(picked, sum, sum)
	}
}

func (p bitPicker) finish(sums []reg.VecVirtual) reg.Register {
	p.parts(func(part, offset int) { VPSRAVD(p.shifts.Offset(offset), sums[part], sums[part]) })
	return p.fold(VPADDD, 4, sums...)
}

// bitSums works on as many rows at once as fill eight registers, which hides the latency of the multiply-add.
func (s *isa) bitSums() {
	p, together := s.bitPicker(), 8*s.width/step
	s.begin("bitSums", "func(plane []byte, codes []int8, rows, sums []int32)")
	width, masks := length("codes"), p.loadLine(p.masks)
	SHRQ(U8(3), width)
	if s == avx2 {
		p.ones = s.constant(0x00010001)
	}
	starts := func(r reg.Register, offset int) (at []reg.GPVirtual) {
		plane, rows := base("plane"), base("rows")
		for i := range together {
			at = append(at, GP64())
			MOVLQSX(element(rows, r, 4).Offset(4*(offset+i)), at[i])
			IMULQ(width, at[i])
			ADDQ(plane, at[i])
		}
		return at
	}
	lead := GP64()
	MOVQ(U32(rowsAhead), lead)
	loop("lead", lead, together, func(r reg.GPVirtual) {
		for _, row := range starts(r, 0) {
			PREFETCHT0(Mem{Base: row})
			PREFETCHT0(element(row, width, 1).Offset(-1))
		}
	})
	ahead := AllocLocal(8 * together)
	loop("rows", length("sums"), together, func(r reg.GPVirtual) {
		for i, row := range starts(r, rowsAhead) {
			MOVQ(row, ahead.Offset(8*i))
			PREFETCHT0(element(row, width, 1).Offset(-1))
		}
		current, codes, sums := starts(r, 0), base("codes"), make([][]reg.VecVirtual, together)
		for i := range sums {
			sums[i] = s.zeros(step / s.width)
		}
		loop("group", width, groupBytes, func(j reg.GPVirtual) {
			// Fetching in step with the sums keeps memory busy; a burst would stall, and then leave it idle.
			TESTQ(U32(step-1), j)
			JNZ(LabelRef("fetched"))
			for i := range together {
				row := GP64()
				MOVQ(ahead.Offset(8*i), row)
				PREFETCHT0(element(row, j, 1))
			}
			Label("fetched")
			line := p.loadLine(element(codes, j, 8))
			for i, row := range current {
				p.add(sums[i], element(row, j, 1), masks, line)
			}
		})
		results := base("sums")
		for i := range sums {
			VMOVD(p.finish(sums[i]), element(results, r, 4).Offset(4*i))
		}
	})
	end()
}

// refine mirrors simd.refineGo. Only AVX-512 can move chosen lanes together.
func refine() {
	s := avx512
	s.begin("refine", "func(rows, sums []int32, estimates []float32, all int32, weight, loss float32) (kept int)")
	rows, sums, estimates, n := base("rows"), base("sums"), base("estimates"), length("rows")
	all, weight, loss, zero := s.broadcastParam("all"), s.broadcastParam("weight"), s.broadcastParam("loss"), s.zero()
	kept, left, bits, masks, passed := GP64(), GP64(), GP64(), GP64(), K()
	XORQ(kept, kept)
	LEAQ(tailMasks(), masks)
	loop("rows", n, lanes, func(i reg.GPVirtual) {
		estimate, reach := s.load(element(sums, i, 4)), s.vec()
		VPADDD(estimate, estimate, estimate)
		VPSUBD(all, estimate, estimate)
		VCVTDQ2PS(estimate, estimate)
		VMULPS(weight, estimate, estimate)
		VADDPS(element(estimates, i, 4), estimate, estimate)
		VADDPS(loss, estimate, reach)

		Comment("Lanes beyond the last row do not pass.")
		MOVQ(i, left)
		SUBQ(n, left)
		MOVQ(I32(-lanes), bits)
		CMPQ(left, bits)
		CMOVQLT(bits, left)
		VPMOVD2M(s.load(element(masks, left, 4).Offset(step)), passed)
		VCMPPS(notLessThan, zero, reach, passed, passed)

		row := s.load(element(rows, i, 4))
		VPCOMPRESSD_Z(row, passed, row)
		VPCOMPRESSD_Z(estimate, passed, estimate)
		VMOVUPS(row, element(rows, kept, 4))
		VMOVUPS(estimate, element(estimates, kept, 4))
		KMOVW(passed, bits.As32())
		POPCNTQ(bits, bits)
		ADDQ(bits, kept)
	})
	Store(kept, Return("kept"))
	end()
}
