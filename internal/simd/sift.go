package simd

import (
	"math/bits"
	"unsafe"

	"github.com/pgflat/pgflat/internal/branchless"
)

const (
	// WordRows is the number of rows that one word of a bitmap describes.
	WordRows = 64

	// MaxWords is the longest bitmap that Sift takes. Each fine plane waits for memory once in a run,
	// and in runs this long that hardly counts.
	MaxWords = 256

	// TileProbes is the most probes that Sift takes: their sums fill half of the registers.
	TileProbes = 8

	// fewestInTile is the number of probes that take as long one by one as a whole tile does.
	fewestInTile = 4

	// bitSums takes rows in eights, and fetches ahead of itself: it reads this many numbers past its last row.
	rowsAtOnce = 8
	rowsAhead  = 64

	blocksPerWord = WordRows / blockRows
	runBlocks     = MaxWords * blocksPerWord
	runRows       = MaxWords * WordRows
)

// A Probe is a query and the test that rows must pass: by their coarse codes, and again after each fine plane.
type Probe struct {
	Query  Query
	Point  *Point // if set, it replaces the query, and the fine planes are not read
	Test   Test
	Wanted []uint64 // the rows to consider
}

// A Sifter tests runs of rows against probes. Several probes are multiplied with the coarse plane
// as one tile of a matrix product, which loads and unpacks each line of codes once for all of them.
type Sifter struct {
	// Each probe has its share of these two. A scan sets an estimate for every row; from then on the
	// estimates lie side by side as the rows that are left do.
	passed    [TileProbes * MaxWords]uint64
	estimates [TileProbes * runRows]float32

	rows   [runRows + rowsAhead]int32
	sums   [runRows]int32
	codes  []int8 // for each word of a row and each probe, the low and then the high codes
	biases [TileProbes]int32
	tests  [TileProbes]weights
}

// Sift takes probes whose bitmaps are equally long and start at row first, a multiple of WordRows.
// For each in turn it calls found with the rows that pass its test, counted from first and valid
// until it sifts on, and how many passed it by their coarse codes.
func (s *Sifter) Sift(k *Kernels, p *Planes, first int, probes []*Probe, found func(probe int, rows []int32, refined int)) {
	blocks := p.Coarse[first/blockRows*p.blockBytes():]
	count := min(len(probes[0].Wanted)*blocksPerWord, len(blocks)/p.blockBytes())
	tiled := len(probes) >= fewestInTile && k.scanTile != nil
	if tiled {
		s.pack(probes, p.width)
		k.scanTile(blocks, s.codes, &s.biases, &s.tests, s.estimates[:], masks(s.passed[:])[:count])
	}
	for i, probe := range probes {
		share := 0
		if tiled {
			share = i
		}
		words, estimates := s.passed[share*MaxWords:][:len(probe.Wanted)], (*[runRows]float32)(s.estimates[share*runRows:])
		passed := masks(words)
		if point := probe.Point; point != nil {
			k.scanTaxicab(blocks, point.pairs[:2*p.width], point.start, probe.Test.weights(), estimates[:], passed[:count])
		} else if !tiled {
			low, high := probe.Query.halves(p.width)
			k.scanBlocks(blocks, low, high, coarseBias*probe.Query.sum, probe.Test.weights(), estimates[:], passed[:count])
		}
		clear(passed[count:])
		for j, wanted := range probe.Wanted {
			words[j] &= wanted
		}
		rows := s.rowsOf(words, estimates)
		if probe.Point != nil {
			found(i, rows, 0)
			continue
		}
		refined := len(rows)
		for plane := 0; plane < FinePlanes && len(rows) > 0; plane++ {
			sums := s.bitSums(k, p.fine(plane, first), probe.Query.codes, len(rows))
			weight, loss := probe.Test.Dot*float32(int(1)<<(FinePlanes-1-plane)), probe.Test.Loss*p.FineLosses[plane]
			rows = rows[:k.refine(rows, sums, estimates[:], probe.Query.sum, weight, loss)]
		}
		found(i, rows, refined)
	}
}

// bitSums multiplies codes with the first n of s.rows in a fine plane.
func (s *Sifter) bitSums(k *Kernels, plane []byte, codes []int8, n int) []int32 {
	last, whole := s.rows[n-1], roundUp(n, rowsAtOnce)
	for i := n; i < whole+rowsAhead; i++ {
		s.rows[i] = last
	}
	k.bitSums(plane[:(int(last)+1)*len(codes)/8], codes, s.rows[:], s.sums[:whole])
	return s.sums[:n]
}

// refineGo brings one more bit of each code into the estimates, moves the rows that still pass to the front,
// and counts them. A bit moves the middle of what a code may be by half of its value: up if it is set, and
// otherwise down. The assembly works on whole registers, so the arrays need room for that.
func refineGo(rows, sums []int32, estimates []float32, all int32, weight, loss float32) (kept int) {
	sums, estimates = sums[:len(rows)], estimates[:len(rows)]
	for i, row := range rows {
		estimate := estimates[i] + float32(weight*float32(2*sums[i]-all))
		rows[kept], estimates[kept] = row, estimate
		kept += branchless.OneIf(passes(estimate, loss))
	}
	return kept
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
		s.biases[i], s.tests[i] = coarseBias*probe.Query.sum, *probe.Test.weights()
		low, high := probe.Query.halves(width)
		for j := 0; j < width; j += wordBytes {
			pair := s.codes[2*(j*TileProbes+i*wordBytes):]
			*(*word)(pair), *(*word)(pair[wordBytes:]) = word(low[j:]), word(high[j:])
		}
	}
}

// rowsOf lists the rows of a bitmap, and moves their estimates together.
func (s *Sifter) rowsOf(words []uint64, estimates *[runRows]float32) []int32 {
	n := uint(0)
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			row := uint(i*WordRows + bits.TrailingZeros64(word))
			s.rows[n%runRows], estimates[n%runRows] = int32(row), estimates[row%runRows]
			n++
		}
	}
	return s.rows[:n]
}

// scanTileGo is scanBlocksGo for each probe. passed is the first probe's share; the others follow
// in its array.
func scanTileGo(blocks []byte, codes []int8, biases *[TileProbes]int32, tests *[TileProbes]weights, estimates []float32, passed []uint16) {
	var low, high []int8
	for i := range TileProbes {
		low, high = low[:0], high[:0]
		for at := 2 * i * wordBytes; at < len(codes); at += 2 * TileProbes * wordBytes {
			low, high = append(low, codes[at:][:wordBytes]...), append(high, codes[at+wordBytes:][:wordBytes]...)
		}
		scanBlocksGo(blocks, low, high, biases[i], &tests[i], estimates[i*runRows:], passed[i*runBlocks:i*runBlocks+len(passed)])
	}
}
