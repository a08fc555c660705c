package index

import (
	"slices"

	"github.com/pgflat/pgflat/internal/raw"
)

// Memory is the arrays of a run as bytes, for a file to hold. Ends and Tails are empty if no key is
// longer than its head.
type Memory struct{ Entries, Ends, Tails []byte }

// Memory returns that of r, and what is to be added to each id in it.
func (r *Run) Memory() (m Memory, shift int64) {
	if m.Entries = raw.Bytes(r.entries); r.long != nil {
		m.Ends, m.Tails = raw.Bytes(r.long.ends[:r.Len()+1]), r.long.bytes[:r.long.ends[r.Len()]]
	}
	return m, r.shift
}

// Borrow is the inverse of Memory. The run is valid for as long as m is, and so are its versions with gaps.
func Borrow(m Memory, shift int64) *Run {
	r := &Run{entries: raw.Numbers[entry](m.Entries), shift: shift, borrowed: true}
	if len(m.Ends) > 0 {
		r.long = &tails{m.Tails, raw.Numbers[int](m.Ends)}
	}
	return r
}

// Borrowed returns how many of the runs come from Borrow. They are the first, as merges take the last.
func (rs Runs) Borrowed() (n int) {
	for n < len(rs) && rs[n].borrowed {
		n++
	}
	return n
}

// Owned returns the runs with a copy on the heap in place of each that is borrowed.
func (rs Runs) Owned() Runs {
	owned := slices.Clone(rs)
	for i, r := range rs[:rs.Borrowed()] {
		owned[i] = &Run{entries: slices.Clone(r.entries), shift: r.shift}
		if r.long != nil {
			owned[i].long = &tails{slices.Clone(r.long.bytes), slices.Clone(r.long.ends)}
		}
	}
	return owned
}

// Replaced returns the runs with a borrowed copy in place of old, or nil unless old is the first that is
// not borrowed.
func (rs Runs) Replaced(old, borrowed *Run) Runs {
	at := rs.Borrowed()
	if at == len(rs) || !rs[at].shares(old) {
		return nil
	}
	next := slices.Clone(rs)
	next[at] = borrowed.version(borrowed.shift, rs[at].gaps, rs[at].misses.Load())
	return next
}

// LeastID returns the first row that has an entry.
func (r *Run) LeastID() int64 {
	least := r.ID(0)
	for i := range r.entries {
		least = min(least, r.ID(i))
	}
	return least
}

// Arrays returns the memory of ps, for a file to hold.
func (ps *Postings) Arrays() [][]byte {
	return [][]byte{raw.Bytes(ps.keyed[:]), ps.terms, raw.Bytes(ps.ends), raw.Bytes(ps.starts), raw.Bytes(ps.rows)}
}

// PostingsOf is the inverse of Arrays. It copies them.
func PostingsOf(arrays [][]byte) *Postings {
	return &Postings{
		keyed: RowSet(raw.Numbers[uint64](arrays[0])), terms: slices.Clone(arrays[1]),
		ends: slices.Clone(raw.Numbers[int](arrays[2])), starts: slices.Clone(raw.Numbers[int](arrays[3])),
		rows: slices.Clone(raw.Numbers[uint16](arrays[4])),
	}
}
