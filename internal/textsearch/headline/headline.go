// Package headline picks the passages of a document that best show why it matches a query, and
// marks the query's words in them.
//
// Invariant: the choice of passages only marks words as shown. They are written in the document's order,
// each at most once.
package headline

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/textsearch/token"
)

// word is a token. One that several terms name is followed by an echo for each further term, which is
// never shown but counts towards a passage's length, as in PostgreSQL.
type word struct {
	language.Word
	hit, echo, shown bool
}

// length is 1 for a word that counts towards a passage's length, and otherwise 0.
func (w *word) length() int {
	if w.Kind == token.Blank || w.Kind == token.Tag || w.Kind.IsCompound() {
		return 0
	}
	return 1
}

type document struct {
	*Options
	matcher *textsearch.Matcher
	words   []word
	named   []int     // the hits and echoes among words
	places  [][]int32 // where each term of the query occurs
}

// Of returns the headline of a text. It fails if that is longer than limit.
func Of(text string, a *language.Analyzer, m *textsearch.Matcher, o *Options, limit int) (string, error) {
	d := &document{Options: o, matcher: m, places: make([][]int32, len(m.Terms))}
	if _, err := a.Scan(text, 0, d.add); err != nil {
		return "", err
	}
	switch {
	case o.maxFragments != 0:
		d.showFragments()
	case o.whole:
		d.show(d.passage(0, len(d.words)-1))
	default:
		d.showBestPassage()
	}
	return d.render(limit)
}

func (d *document) add(w language.Word) {
	first := len(d.words)
	for t, term := range d.matcher.Terms {
		if !term.Names(w.Lexeme) {
			continue
		}
		d.named = append(d.named, len(d.words))
		d.words = append(d.words, word{Word: w, hit: len(d.words) == first, echo: len(d.words) > first})
		if places := d.places[t]; len(places) == 0 || places[len(places)-1] < int32(w.Place) {
			d.places[t] = append(places, int32(w.Place))
		}
	}
	if len(d.words) == first {
		d.words = append(d.words, word{Word: w})
	}
}

// covers yields the first and last word of each shortest passage that matches the query.
func (d *document) covers() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		spans := d.matcher.Required(d.places)
		for from := int32(0); len(spans) > 0; from++ {
			var end int32
			for _, s := range spans {
				i, _ := slices.BinarySearch(s.Ends, from)
				if i == len(s.Ends) {
					return
				}
				end = max(end, s.Ends[i])
			}
			start := end
			for _, s := range spans {
				i, _ := slices.BinarySearch(s.Ends, end+s.Width+1)
				start = min(start, s.Ends[i-1]-s.Width)
			}
			from = max(from, start)
			if d.matchesBetween(from, end) && !yield(d.named[d.firstNamed(from)], d.named[d.firstNamed(end+1)-1]) {
				return
			}
		}
	}
}

func (d *document) firstNamed(place int32) int {
	i, _ := slices.BinarySearchFunc(d.named, int(place), func(w, place int) int { return cmp.Compare(d.words[w].Place, place) })
	return i
}

func (d *document) matchesBetween(first, last int32) bool {
	window := make([][]int32, len(d.places))
	for t, places := range d.places {
		low, _ := slices.BinarySearch(places, first)
		high, _ := slices.BinarySearch(places, last+1)
		window[t] = places[low:high]
	}
	return d.firstNamed(first) < d.firstNamed(last+1) && d.matcher.MatchesPlaces(window)
}

func (d *document) show(p passage) {
	for i := p.first; i <= p.last; i++ {
		d.words[i].shown = !d.words[i].echo
	}
}

func (d *document) render(limit int) (string, error) {
	var b strings.Builder
	var started, interrupted bool
	for _, w := range d.words {
		if !w.shown {
			interrupted = interrupted || started && !w.echo
			continue
		}
		if interrupted {
			b.WriteString(d.delimiter)
		}
		switch started, interrupted = true, false; {
		case w.Kind == token.Tag && !d.whole:
			b.WriteByte(' ')
		case w.Kind.IsCompound():
		case w.hit:
			b.WriteString(d.start + w.Text + d.stop)
		default:
			b.WriteString(w.Text)
		}
		if b.Len() > limit {
			return "", pgerr.New(pgerr.ProgramLimitExceeded, "headline is too long")
		}
	}
	return b.String(), nil
}
