package index

type span struct {
	run    *Run
	lo, hi int
}

// Spans is stretches of runs, from which a reader takes entries.
type Spans struct {
	spans     []span
	live      []int64 // ids that come from no run
	count     int
	clustered int
	last      *Run // from which an entry was last taken
	lastEntry int
	taken     int // how many of spans Take has emptied
}

// Reset empties s.
func (s *Spans) Reset() { *s = Spans{spans: s.spans[:0], live: s.live[:0]} }

// Len returns the number of entries left.
func (s *Spans) Len() int { return s.count }

// Stretches returns into how many pieces the entries fall.
func (s *Spans) Stretches() int { return len(s.spans) }

// Live returns how many of those come from AddLive.
func (s *Spans) Live() int { return len(s.live) }

// Clustered returns how many of the entries that have been added seem to be of neighbouring rows.
func (s *Spans) Clustered() int { return s.clustered }

// isClustered judges entries lo to hi-1 by three of them.
func (r *Run) isClustered(lo, hi int) bool {
	first, middle, last := r.ID(lo), r.ID((lo+hi)/2), r.ID(hi-1)
	return first < middle && middle < last && last-first < 2*int64(hi-lo)
}

// Add adds the entries between two bounds.
func (s *Spans) Add(runs Runs, from, to Bound) {
	var start, end position
	start.set(from)
	end.set(to)
	for _, r := range runs {
		lo, hi := r.seek(0, r.Len(), &start), r.Len()
		if end.precedes(r, hi-1) {
			hi = r.seekFrom(lo, 2, &end)
		}
		s.addBetweenGaps(r, lo, hi)
	}
}

// AddEach adds the entries that start with any of some keys, which ascend. Each is sought from the one before.
func (s *Spans) AddEach(runs Runs, keys [][]byte) {
	var start, end position
	for _, r := range runs {
		lo, hi := 0, 0 // neighbours that have been found
		for i := 0; i < len(keys) && hi < r.Len(); i++ {
			if start.set(Bound{Key: keys[i]}); !start.precedes(r, hi) {
				s.addBetweenGaps(r, lo, hi)
				lo = r.seek(hi, r.Len(), &start)
				hi = lo
			}
			end.set(Bound{Key: keys[i], After: true})
			hi = r.seekFrom(hi, 2, &end)
		}
		s.addBetweenGaps(r, lo, hi)
	}
}

func (s *Spans) addBetweenGaps(r *Run, lo, hi int) {
	for i := 0; r.gaps != nil && i < len(r.gaps.stretches) && lo < hi; i++ {
		gap := r.gaps.stretches[i]
		s.add(r, lo, min(hi, gap.lo))
		lo = max(lo, gap.hi)
	}
	s.add(r, lo, hi)
}

func (s *Spans) add(r *Run, lo, hi int) {
	if lo < hi {
		s.spans, s.count = append(s.spans, span{r, lo, hi}), s.count+hi-lo
		if r.isClustered(lo, hi) {
			s.clustered += hi - lo
		}
	}
}

// AddLive adds entries for rows that the reader is known to see.
func (s *Spans) AddLive(ids []int64) { s.live, s.count = append(s.live, ids...), s.count+len(ids) }

// Take removes any one entry, of which there must be one, and returns its id.
func (s *Spans) Take() int64 {
	if len(s.live) > 0 {
		id := s.live[0]
		s.live, s.count = s.live[1:], s.count-1
		return id
	}
	for s.spans[s.taken].lo == s.spans[s.taken].hi {
		s.taken++
	}
	first := &s.spans[s.taken]
	first.lo, s.count, s.last, s.lastEntry = first.lo+1, s.count-1, first.run, first.lo
	return s.last.ID(s.lastEntry)
}

// TakeEnd removes the least entry or, if backward, the greatest. No entry may have been added twice, or by AddLive.
func (s *Spans) TakeEnd(backward bool) (id int64) {
	var best *span
	var at int
	for i := range s.spans {
		sp := &s.spans[i]
		end := sp.lo
		if backward {
			end = sp.hi - 1
		}
		if sp.lo < sp.hi && (best == nil || sp.run.less(end, best.run, at) != backward) {
			best, at = sp, end
		}
	}
	if s.count, s.last, s.lastEntry = s.count-1, best.run, at; backward {
		best.hi--
	} else {
		best.lo++
	}
	return best.run.ID(at)
}

// Missed notes that the entry last taken is that of a dead row.
func (s *Spans) Missed() {
	s.last.misses.Add(1)
	s.last.lastMissed.Store(int64(s.lastEntry))
}
