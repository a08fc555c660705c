package index

import "slices"

// Runs is the entries of an index, oldest first. Its methods never write to it.
type Runs []*Run

// Len returns the number of entries.
func (rs Runs) Len() (total int) {
	for _, r := range rs {
		total += r.Len()
	}
	return total
}

// Garbage selects the entries that a merge may drop. It is nil if there are none.
type Garbage func(r *Run, i int) bool

// With returns rs followed by newer runs.
func (rs Runs) With(garbage Garbage, newer ...*Run) Runs {
	next := append(make(Runs, 0, len(rs)+1), rs...)
	for _, r := range newer {
		next = next.carry(r, garbage, func(older, newer int) bool { return older <= 2*newer })
	}
	return next
}

// Compacted returns the entries as one run, or none.
func (rs Runs) Compacted(garbage Garbage) Runs {
	return slices.Clone(rs).carry(&Run{}, garbage, func(int, int) bool { return true })
}

// carry appends r to rs, in place, after merging it with as many runs as merges accepts.
func (rs Runs) carry(r *Run, garbage Garbage, merges func(older, newer int) bool) Runs {
	before := len(rs)
	for len(rs) > 0 && merges(rs[len(rs)-1].Len(), r.Len()) {
		if older := rs[len(rs)-1]; r.Len() == 0 {
			r = older
		} else {
			r = merged(older, r)
		}
		rs[len(rs)-1], rs = nil, rs[:len(rs)-1]
	}
	if garbage != nil && len(rs) < before {
		r = r.without(garbage)
	}
	if r.Len() == 0 {
		return rs
	}
	return append(rs, r)
}

// Shifted returns the runs with shift added to each id.
func (rs Runs) Shifted(shift int64) Runs {
	next := make(Runs, len(rs))
	for i, r := range rs {
		next[i] = &Run{entries: r.entries, tails: r.tails, ends: r.ends, shift: r.shift + shift}
	}
	return next
}

// Misses returns how often readers have stepped over the entries of dead rows.
func (rs Runs) Misses() (total int) {
	for _, r := range rs {
		total += int(r.misses.Load())
	}
	return total
}
