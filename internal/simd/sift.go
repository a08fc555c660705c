package simd

import (
	"math/bits"
	"unsafe"
)

const (
	// WordRows is the number of rows that one word of a bitmap describes.
	WordRows = 64

	// MaxWords is the longest bitmap that Sift takes. Runs this long leave enough rows
	// for the fine plane to fetch them ahead of their use.
	MaxWords = 64

	// TileProbes is the most probes that Sift takes: their sums fill half of the registers.
	TileProbes = 8

	// fewestInTile is the number of probes that take as long one by one as a whole tile does.
	fewestInTile = 4

	blocksPerWord = WordRows / blockRows
	runBlocks     = MaxWords * blocksPerWord
	runRows       = MaxWords * WordRows
)

// A Probe is a query and the tests that rows must pass: Coarse by their coarse codes and then Fine by
// their whole codes.
type Probe struct {
	Query        Query
	Coarse, Fine Test
	Wanted       []uint64 // the rows to consider
}

// A Sifter tests runs of rows against probes. Several probes are multiplied with the coarse plane
// as one tile of a matrix product, which loads and unpacks each line of codes once for all of them.
type Sifter struct {
	// Each probe has its share of these two.
	passed [TileProbes * MaxWords]uint64
	dots   [TileProbes * runRows]int32

	rows   [runRows]int32
	codes  []int8 // for each word of a row and each probe, the low and then the high codes
	biases [TileProbes]int32
	tests  [TileProbes]weights
}

// Sift takes probes whose bitmaps are equally long and start at row first, a multiple of WordRows.
// For each in turn it calls found with the rows that pass both tests, counted from first and valid
// until it sifts on, and how many passed the coarse one.
func (s *Sifter) Sift(k *Kernels, p *Planes, first int, probes []*Probe, found func(probe int, rows []int32, refined int)) {
	blocks := p.Coarse[first/blockRows*p.blockBytes():]
	count := min(len(probes[0].Wanted)*blocksPerWord, len(blocks)/p.blockBytes())
	tiled := len(probes) >= fewestInTile && k.scanTile != nil
	if tiled {
		s.pack(probes, p.width)
		k.scanTile(blocks, s.codes, &s.biases, &s.tests, s.dots[:], masks(s.passed[:])[:count])
	}
	for i, probe := range probes {
		share := 0
		if tiled {
			share = i
		}
		words, dots := s.passed[share*MaxWords:][:len(probe.Wanted)], s.dots[share*runRows:][:count*blockRows]
		low, high, passed := probe.Query.low[:p.width], probe.Query.high[:p.width], masks(words)
		if !tiled {
			k.scanBlocks(blocks, low, high, coarseBias*probe.Query.sum, probe.Coarse.weights(), dots, passed[:count])
		}
		clear(passed[count:])
		for j, wanted := range probe.Wanted {
			words[j] &= wanted
		}
		rows := s.rowsOf(words)
		refined := len(rows)
		if refined > 0 {
			fine := p.Fine[first*p.width:][:int(rows[refined-1]+1)*p.width+line]
			k.rowDots(fine, low, high, fineBias*probe.Query.sum, rows, dots)
			k.retest(blocks, p.width, probe.Fine.weights(), dots, passed[:count])
			rows = s.rowsOf(words)
		}
		found(i, rows, refined)
	}
}

// masks returns a bitmap by blocks. Every supported CPU is little-endian.
func masks(words []uint64) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*blocksPerWord)
}

// pack lays probes out for scanTile. What is left in the places of absent ones does no harm.
func (s *Sifter) pack(probes []*Probe, width int) {
	type word = [wordBytes]int8
	if len(s.codes) != 2*width*TileProbes {
		s.codes = make([]int8, 2*width*TileProbes)
	}
	for i, probe := range probes {
		s.biases[i], s.tests[i] = coarseBias*probe.Query.sum, *probe.Coarse.weights()
		for j := 0; j < width; j += wordBytes {
			pair := s.codes[2*(j*TileProbes+i*wordBytes):]
			*(*word)(pair), *(*word)(pair[wordBytes:]) = word(probe.Query.low[j:]), word(probe.Query.high[j:])
		}
	}
}

func (s *Sifter) rowsOf(words []uint64) []int32 {
	rows := s.rows[:0]
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(i*WordRows+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// scanTileGo is scanBlocksGo for each probe. passed is the first probe's share; the others follow
// in its array.
func scanTileGo(blocks []byte, codes []int8, biases *[TileProbes]int32, tests *[TileProbes]weights, dots []int32, passed []uint16) {
	var low, high []int8
	for i := range TileProbes {
		low, high = low[:0], high[:0]
		for at := 2 * i * wordBytes; at < len(codes); at += 2 * TileProbes * wordBytes {
			low, high = append(low, codes[at:][:wordBytes]...), append(high, codes[at+wordBytes:][:wordBytes]...)
		}
		scanBlocksGo(blocks, low, high, biases[i], &tests[i], dots[i*runRows:][:len(passed)*blockRows], passed[i*runBlocks:i*runBlocks+len(passed)])
	}
}
