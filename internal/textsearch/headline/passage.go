package headline

import (
	"cmp"
	"slices"
)

// passage is a range of a document's words, with its length and how many hits it holds.
type passage struct {
	*document
	first, last, length, hits int
}

func (d *document) passage(first, last int) passage {
	p := passage{document: d, first: first, last: first - 1}
	for p.last < last {
		p.extend()
	}
	return p
}

func (p *passage) count(i, sign int) {
	if p.length += sign * p.words[i].length(); p.words[i].hit {
		p.hits += sign
	}
}

func (p *passage) extend()     { p.last++; p.count(p.last, 1) }
func (p *passage) extendBack() { p.first--; p.count(p.first, 1) }
func (p *passage) dropLast()   { p.count(p.last, -1); p.last-- }
func (p *passage) dropFirst()  { p.count(p.first, -1); p.first++ }

// upTo returns the passage from first on that reaches either last or the given length.
func (d *document) upTo(first, last, length int) passage {
	p := d.passage(first, first-1)
	for p.last < last && p.length < length {
		p.extend()
	}
	return p
}

// isPoorEdge reports whether a passage had better not start or end at word i.
func (d *document) isPoorEdge(i int) bool {
	w := &d.words[i]
	return !w.hit && (w.length() == 0 || !w.Kind.IsIndexed() || w.Kind.IsNumber() || len(w.Text) <= d.shortWord)
}

func (d *document) opening() passage { return d.upTo(0, len(d.words)-1, d.minWords) }

// showBestPassage prefers a passage that holds a whole cover, then more hits, then a good ending.
func (d *document) showBestPassage() {
	best, bestScore := d.opening(), -1
	for first, last := range d.covers() {
		p := d.around(first, last)
		score := 2 * p.hits
		if p.last >= last {
			score += 2 * (len(d.words) + 1)
		}
		if !d.isPoorEdge(p.last) {
			score++
		}
		if score > bestScore {
			best, bestScore = p, score
		}
	}
	d.show(best)
}

// around fits a cover to the wanted length, growing it forwards before backwards.
func (d *document) around(first, last int) passage {
	p := d.upTo(first, last, d.maxWords)
	if p.length >= d.maxWords {
		// Of a cover that is cut short, PostgreSQL judges and discounts the first word beyond the cut.
		for i := min(p.last+1, last); p.length > d.minWords && d.isPoorEdge(i); i-- {
			p.count(i, -1)
			p.last = i - 1
		}
		return p
	}
	wantsMore := func(edge int) bool { return p.length < d.maxWords && (p.length < d.minWords || d.isPoorEdge(edge)) }
	for p.last+1 < len(d.words) && wantsMore(p.last) {
		p.extend()
	}
	for more := p.length < d.minWords; more && p.first > 0; more = wantsMore(p.first) {
		p.extendBack()
	}
	return p
}

// showFragments shows the pieces of covers with the most hits, and of those the shortest.
func (d *document) showFragments() {
	var pieces, shown []passage
	for first, last := range d.covers() {
		for first <= last {
			p := d.piece(first, last)
			pieces, first = append(pieces, p), p.last+1
		}
	}
	slices.SortStableFunc(pieces, func(a, b passage) int { return cmp.Or(b.hits-a.hits, a.length-b.length) })
	for _, p := range pieces {
		overlaps := func(other passage) bool { return p.first <= other.last && other.first <= p.last }
		if len(shown) < d.maxFragments && !slices.ContainsFunc(shown, overlaps) {
			p.pad()
			d.show(p)
			shown = append(shown, p)
		}
	}
	if len(shown) == 0 {
		d.show(d.opening())
	}
}

// piece returns the start of a range, from hit to hit, that is not too long.
func (d *document) piece(first, last int) passage {
	for first < last && !d.words[first].hit {
		first++
	}
	p := d.upTo(first, last, d.maxWords)
	if p.last++; p.last >= last { // the word beyond the cut is kept, uncounted, if it is a hit
		p.last = last
		return p
	}
	for ; p.last > first && !d.words[p.last].hit; p.last-- {
		p.length -= d.words[p.last].length()
	}
	return p
}

// pad adds context on both sides, short of what is shown already.
func (p *passage) pad() {
	if p.length >= p.maxWords {
		return
	}
	first, last := p.first, p.last
	for half := p.length + (p.maxWords-p.length)/2; p.first > 0 && p.length < half && !p.words[p.first-1].shown; {
		p.extendBack()
	}
	for p.first < first && p.isPoorEdge(p.first) {
		p.dropFirst()
	}
	for p.last+1 < len(p.words) && p.length < p.maxWords && !p.words[p.last+1].shown {
		p.extend()
	}
	for p.last > last && p.isPoorEdge(p.last) {
		p.dropLast()
	}
}
