package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The codes with coarse nibble n have their middle at n·cell + lowestMiddle.
const cell, lowestMiddle = 16, -120.5

// middles returns a function that turns the lowest nibble of each lane into the middle of its codes, in place.
func (s *isa) middles() func(v reg.VecVirtual) {
	if s == avx512 {
		table, middles := GLOBL("middles", RODATA|NOPTR), s.vec()
		for n := range 16 {
			DATA(4*n, U32(math.Float32bits(float32(n*cell)+lowestMiddle)))
		}
		VMOVUPS(table, middles)
		return func(v reg.VecVirtual) { VPERMPS(middles, v, v) }
	}
	nibble, cells, lowest := s.constant(15), s.constant(math.Float32bits(cell)), s.constant(math.Float32bits(lowestMiddle))
	return func(v reg.VecVirtual) {
		VPAND(nibble, v, v)
		VCVTDQ2PS(v, v)
		VFMADD213PS(lowest, cells, v)
	}
}

// scanTaxicab is scanBlocks with an L1 distance in place of the dot product. It restores each
// component of a row, in steps of its codes, from its nibble and its share of the axis.
func (s *isa) scanTaxicab() {
	s.begin("scanTaxicab", "func(blocks []byte, pairs [][2]float32, start float32, test *[8]float32, estimates []float32, passed []uint16)")
	block, estimates, passed := base("blocks"), Mem{Base: base("estimates")}, base("passed")
	pairs, codeBytes, test := base("pairs"), length("pairs"), Mem{Base: Load(Param("test"), GP64())}
	SHLQ(U8(3), codeBytes) // a line has eight nibbles of each row, and their pairs take a line too
	toMiddle, magnitude := s.middles(), s.constant(math.MaxInt32)

	loop("block", length("passed"), 1, func(b reg.GPVirtual) {
		stats := element(block, codeBytes, 1)
		s.parts(func(part, offset int) {
			factor, along := s.vec(), s.vec()
			VPSRLD(U8(16), s.load(stats.Offset(offset+statShorts)), factor)
			VPSLLD(U8(16), factor, factor)
			VMULPS(stats.Offset(offset+statAlong), factor, along)
			sums := []reg.VecVirtual{s.broadcastParam("start"), s.zero()}
			loop("line"+string(rune('0'+part)), codeBytes, step, func(j reg.GPVirtual) {
				if part == 0 {
					PREFETCHT0(element(block, j, 1).Offset(prefetchBytes))
				}
				codes := s.load(element(block, j, 1).Offset(offset))
				for nibble := range 8 {
					v, pair := s.vec(), element(pairs, j, 1).Offset(8*nibble)
					VPSRLD(U8(4*nibble), codes, v)
					toMiddle(v)
					VFMADD231PS(s.broadcast(pair.Offset(4)), along, v)
					VFNMADD231PS(s.broadcast(pair), factor, v)
					VANDPS(magnitude, v, v)
					VADDPS(v, sums[nibble%2], sums[nibble%2])
				}
			})
			VADDPS(sums[1], sums[0], sums[0])
			s.storePassed(s.reach(sums[0], stats.Offset(offset), test, estimates.Offset(offset)), element(passed, b, 2).Offset(part))
		})
		// A block starts with its statistics, so those of the next but one must be on their way.
		LEAQ(stats.Offset(statsSize), block)
		for offset := 0; offset < statsSize; offset += step {
			PREFETCHT0(element(block, codeBytes, 2).Offset(statsSize + offset))
			PREFETCHT0(Mem{Base: block}.Offset(offset - statsSize + prefetchBytes))
		}
		ADDQ(U32(step), estimates.Base)
	})
	end()
}
