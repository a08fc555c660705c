package index

import (
	"math"
	"slices"
)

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

// With returns rs followed by newer runs, with shift added to their ids.
func (rs Runs) With(dead Dead, shift int64, newer ...*Run) Runs {
	return rs.WithBelow(math.MaxInt, dead, shift, newer...)
}

// WithBelow is With that merges no run of a limit's length or more into the new ones.
func (rs Runs) WithBelow(limit int, dead Dead, shift int64, newer ...*Run) Runs {
	next := append(make(Runs, 0, len(rs)+1), rs...)
	for _, r := range newer {
		if r.Len() == 0 {
			continue
		}
		if shift != 0 {
			r = r.version(r.shift+shift, nil, 0)
		}
		next = append(next, r)
		if first := next.carry(limit); first < len(next)-1 {
			next = slices.Replace(next, first, len(next), next[first:].Merged(dead)...)
		}
	}
	return next
}

// carry returns the first of the runs that should be merged with the last, or else the last.
func (rs Runs) carry(limit int) int {
	first, length := len(rs)-1, rs[len(rs)-1].Len()
	for first > 0 && rs[first-1].Len() <= 2*length && rs[first-1].Len() < limit {
		first, length = first-1, length+rs[first-1].Len()
	}
	return first
}

// Unmerged returns the first of the runs that only a limit has kept apart from the next, or their number.
func (rs Runs) Unmerged() int {
	first := len(rs)
	for end := len(rs); end > 1; end-- {
		if carried := rs[:end].carry(math.MaxInt); carried < end-1 {
			first = min(first, carried)
		}
	}
	return first
}

// Merged returns the entries as one run. Finding a row misses the cache, so it looks only for those that seem
// to have been updated.
func (rs Runs) Merged(dead Dead) Runs {
	r := merged(rs)
	if dead != nil {
		r = r.without(dead, false)
	}
	return Runs{r}
}

// StartsWith reports whether the first runs are versions of some others.
func (rs Runs) StartsWith(first Runs) bool {
	return len(rs) >= len(first) && slices.EqualFunc(rs[:len(first)], first, (*Run).shares)
}

// Since returns copies of the entries from an id on, which some older runs all lie below.
func (rs Runs) Since(older Runs, id int64) (newer Runs) {
	for _, r := range rs {
		if !slices.ContainsFunc(older, r.shares) {
			newer = append(newer, Runs{r}.Compacted(func(other int64) bool { return other < id })...)
		}
	}
	return newer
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
