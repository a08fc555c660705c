package textsearch

import (
	"math"
	"slices"
)

// hit is an occurrence of a term. Its bits are place, weight, lexeme and term, so hits sort in that order.
type hit uint64

const hitTermBits, hitLexemeBits = 28, 20

func newHit(p Position, lexeme, term int) hit {
	return hit(((p.Place()<<2|int(p.Weight()))<<hitLexemeBits|lexeme)<<hitTermBits | term)
}

func (h hit) place() int32   { return int32(h >> (hitTermBits + hitLexemeBits + 2)) }
func (h hit) weight() Weight { return Weight(h >> (hitTermBits + hitLexemeBits) & 3) }
func (h hit) term() int      { return int(h & (1<<hitTermBits - 1)) }

// startsWord reports whether hits[i] is the first for its word, which several terms may name.
func startsWord(hits []hit, i int) bool {
	return i == 0 || i == len(hits) || hits[i]>>hitTermBits != hits[i-1]>>hitTermBits
}

// CoverDensity scores a document by its covers, the shortest passages that match the query. Each
// counts by the harmonic mean of its hits' weights, divided by one more than its other words.
func (m *Matcher) CoverDensity(v Vector, weights *Weights, how Normalization) float32 {
	if m.collectHits(v); len(m.hits) == 0 {
		return 0
	}
	var rank, closeness, previousMiddle, covers float64
	for from := 0; ; covers++ {
		cover, next := m.nextCover(from)
		if cover == nil {
			break
		}
		var words int32
		var inverses float64
		for i, h := range cover {
			if startsWord(cover, i) {
				words, inverses = words+1, inverses+1/float64(weights[h.weight()])
			}
		}
		first, last := cover[0].place(), cover[len(cover)-1].place()
		noise := last - first - (words - 1)
		if noise < 0 { // several lexemes share a place
			noise = (words - 1) / 2
		}
		rank += float64(words) / inverses / float64(1+noise)
		middle := float64(first+last) / 2
		if covers > 0 && middle > previousMiddle {
			closeness += 1 / (middle - previousMiddle)
		}
		from, previousMiddle = next, middle
	}
	if how&byLogLength != 0 {
		rank /= math.Log(float64(v.words() + 1))
	}
	if how&byCoverDistance != 0 && closeness > 0 {
		rank /= covers / closeness
	}
	return float32(normalized(rank, v, how))
}

func (m *Matcher) collectHits(v Vector) {
	if m.hits = m.hits[:0]; m.window == nil {
		m.all, m.window = make([][]int32, len(m.Terms)), make([][]int32, len(m.Terms))
	}
	for t, term := range m.Terms {
		for i, end := v.find(term); i < end; i++ {
			positions := v.positions(i)
			m.spend(1 + positions.Len())
			for j := range positions.Len() {
				if p := positions.At(j); term.accepts(p) {
					m.hits = append(m.hits, newHit(p, i, t))
				}
			}
		}
	}
	slices.Sort(m.hits)
}

// nextCover returns the first cover among the hits from a given one on, and where to look for the
// next. It takes words until the query holds, and then as few as it must going back from there.
func (m *Matcher) nextCover(from int) (cover []hit, next int) {
	end := from
	for t := range m.all {
		m.all[t] = m.all[t][:0]
	}
	for matched := false; !matched; {
		if end == len(m.hits) {
			return nil, 0
		}
		h := m.hits[end]
		if places := m.all[h.term()]; len(places) == 0 || places[len(places)-1] != h.place() {
			m.all[h.term()] = append(places, h.place())
		}
		end++
		matched = startsWord(m.hits, end) && m.MatchesPlaces(m.all)
	}
	clear(m.window)
	start := end
	for matched := false; !matched; {
		start--
		h := m.hits[start]
		if places, taken := m.all[h.term()], m.window[h.term()]; len(taken) == 0 || taken[0] != h.place() {
			m.window[h.term()] = places[len(places)-len(taken)-1:]
		}
		matched = startsWord(m.hits, start) && m.MatchesPlaces(m.window)
	}
	for next = start + 1; !startsWord(m.hits, next); {
		next++
	}
	return m.hits[start:end], next
}
