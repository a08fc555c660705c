package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in simd.Sifter.
const (
	tileProbes = 8
	runBlocks  = 1024
	pairBytes  = 8 // the low and high codes of one probe for one line
	testSize   = testConstant + 4
)

// scanTile emits scanBlocks for a tile of probes: each line is unpacked once and multiplied by all.
func (s *isa) scanTile() {
	s.begin("scanTile", "func(blocks []byte, codes []int8, biases *[8]int32, tests *[8][8]float32, estimates []float32, passed []uint16)")
	block, estimates, passed := base("blocks"), Mem{Base: base("estimates")}, base("passed")
	codes, codeBytes := base("codes"), length("codes")
	biases, tests := Mem{Base: Load(Param("biases"), GP64())}, Mem{Base: Load(Param("tests"), GP64())}
	n := s.nibbles()

	loop("block", length("passed"), 1, func(b reg.GPVirtual) {
		// A line takes as many bytes as the tile's codes for it, so one index serves both.
		stats := element(block, codeBytes, 1)
		s.parts(func(part, offset int) {
			var sums [tileProbes]nibbleSum
			for i := range sums {
				sums[i] = n.start()
			}
			loop("line"+string(rune('0'+part)), codeBytes, step, func(j reg.GPVirtual) {
				if part == 0 {
					PREFETCHT0(element(block, j, 1).Offset(prefetchBytes))
				}
				low, high := n.unpack(element(block, j, 1).Offset(offset))
				for i, sum := range sums {
					pair := element(codes, j, 1).Offset(i * pairBytes)
					n.multiply(sum, low, high, s.broadcast(pair), s.broadcast(pair.Offset(pairBytes/2)))
				}
			})
			for i, sum := range sums {
				dot := n.finish(s.broadcast(biases.Offset(4*i)), sum)
				reach := s.reach(dot, stats.Offset(offset), tests.Offset(i*testSize), estimates.Offset(i*runBlocks*step+offset))
				s.storePassed(reach, element(passed, b, 2).Offset(2*i*runBlocks+part))
			}
		})
		for offset := 0; offset < statsSize; offset += step {
			PREFETCHT0(stats.Offset(offset + prefetchBytes))
		}
		LEAQ(stats.Offset(statsSize), block)
		ADDQ(U32(step), estimates.Base)
	})
	end()
}
