package search

import (
	"math"
	"slices"
)

// The cutoff of a search for many rows tightens slowly, and most of the rows that it scores are pushed out
// again. So it starts from a guess: a row of a sample that is very likely to come after the K-th.
const (
	sampleStride  = 32 // a sample is one word in this many
	fewestToGuess = 64
)

// sampleK returns how far down the sample the guess lies, or 0 if there is to be none. The sample holds a
// Poisson number of the result's rows; the margin is wide, as neighbours in a table tend to be alike.
func (s *search) sampleK() int {
	if !s.sketched || s.AsStored || s.K < fewestToGuess || s.K > s.stats.Visited/sampleStride {
		return 0
	}
	expected := float64(s.K) / sampleStride
	return int(expected + 3.5*math.Sqrt(expected) + 4)
}

// guess gives a first cutoff to the searches that gain by one.
func guess(searches []*search) {
	var samples, guessing []*search
	for _, s := range searches {
		if k := s.sampleK(); k > 0 {
			samples, guessing = append(samples, s.variant(k, s.After)), append(guessing, s)
		}
	}
	runStrides(samples, sampleStride)
	for i, s := range guessing {
		sample := samples[i]
		s.best.guess, s.err = sample.best.cutoff(), sample.err
		s.stats.Refined, s.stats.Scored = sample.stats.Refined, sample.stats.Scored
	}
}

// complete finds the rest of the rows of those searches whose guess left them too few.
func complete(searches []*search, results []Result) {
	var rests []*search
	var short []*Result
	for i, s := range searches {
		if r := &results[i]; r.Err == nil && len(r.Hits) < s.K && s.best.guess != noCutoff {
			after := s.After
			if len(r.Hits) > 0 {
				after = &r.Hits[len(r.Hits)-1]
			}
			rests, short = append(rests, s.variant(s.K-len(r.Hits), after)), append(short, r)
		}
	}
	runPass(rests)
	for i, r := range short {
		rest := rests[i].result()
		r.Hits, r.Err = slices.Concat(r.Hits, rest.Hits), rest.Err
		r.Stats.Add(rest.Stats)
	}
}

// variant returns a new search of the same rows, for the first k after a hit.
func (s *search) variant(k int, after *Hit) *search {
	q := *s.Query
	q.K, q.After = k, after
	return newSearch(s.ctx, &q)
}
