package search

// siftBits clears in wanted the rows of a segment of bit strings, all as long as the query, whose
// score is worse than the given one. Counting a word's rows in one call costs far less than
// considering each.
func (w *worker) siftBits(t *task, wanted []uint64, worst float64) {
	segment, score := &t.Segments[t.segment], t.Metric.ScoreBits
	sign := 1.0
	if t.Descending {
		sign = -1
	}
	for i := range wanted {
		if wanted[i] == 0 {
			continue
		}
		lo := (w.from + i) * wordRows
		counts := w.overlaps[:min(wordRows, len(segment.Ordinals)-lo)]
		rows, _ := segment.Bits(lo, lo+len(counts))
		w.kernels.Overlaps(counts, rows, t.Bits.Packed)
		var reaching uint64
		for row, count := range counts {
			if sign*score(count) <= sign*worst {
				reaching |= 1 << row
			}
		}
		wanted[i] &= reaching
	}
}

// scoreBits is score for a query of bits.
func (w *worker) scoreBits(t *task, segment *Segment, row int) (score float64, fits bool) {
	packed, length := segment.Bits(row, row+1)
	if length != t.Bits.Len {
		return 0, false
	}
	w.kernels.Overlaps(w.overlaps[:1], packed, t.Bits.Packed)
	return t.Metric.ScoreBits(w.overlaps[0]), true
}
