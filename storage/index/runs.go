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

// Dead reports whether a merge may drop the entry of a row. It is nil if there is no such row.
type Dead func(id int64) bool

// With returns rs followed by newer runs, with shift added to their ids. Finding a row misses the cache,
// so its merges look only for those that seem to have been updated.
func (rs Runs) With(dead Dead, shift int64, newer ...*Run) Runs {
	next := append(make(Runs, 0, len(rs)+1), rs...)
	for _, r := range newer {
		if r.Len() == 0 {
			continue
		}
		first, length := len(next), r.Len()
		for first > 0 && next[first-1].Len() <= 2*length {
			first, length = first-1, length+next[first-1].Len()
		}
		if shift != 0 {
			r = r.version(r.shift+shift, nil, 0)
		}
		if next = append(next, r); length > r.Len() {
			if next[first] = merged(next[first:]); dead != nil {
				next[first] = next[first].without(dead, false)
			}
			next = slices.Delete(next, first+1, len(next))
		}
	}
	return next
}

// Compacted returns the entries of live rows as one run, or none.
func (rs Runs) Compacted(dead Dead) Runs {
	if dead == nil && len(rs) <= 1 {
		return rs
	}
	r := merged(rs)
	if dead != nil {
		r = r.without(dead, true)
	}
	return Runs{}.With(nil, 0, r)
}

// Misses adds up those of the runs.
func (rs Runs) Misses() (total int) {
	for _, r := range rs {
		total += r.Misses()
	}
	return total
}
