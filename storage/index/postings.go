package index

import (
	"bytes"
	"slices"
	"sort"

	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/terms"
	"github.com/pgflat/pgflat/internal/types"
)

// Postings is an inverted index of some rows of a segment. It never changes.
type Postings struct {
	keyed RowSet // the rows that have a value, with terms or not
	// The distinct terms are in order. The i-th is terms[ends[i]:ends[i+1]], and rows[starts[i]:starts[i+1]] have it.
	terms        []byte
	ends, starts []int
	rows         []uint16
}

// Len returns how many pairs of a term and a row there are.
func (ps *Postings) Len() int { return len(ps.rows) }

func (ps *Postings) term(i int) []byte { return ps.terms[ps.ends[i]:ps.ends[i+1]] }

// Mark adds the rows that meet a need to a set.
func (ps *Postings) Mark(need *terms.Need, set *RowSet) {
	switch need.Kind {
	case terms.Starting:
		count := len(ps.ends) - 1
		i := sort.Search(count, func(i int) bool { return bytes.Compare(ps.term(i), need.Start) >= 0 })
		for ; i < count && bytes.HasPrefix(ps.term(i), need.Start); i++ {
			for _, row := range ps.rows[ps.starts[i]:ps.starts[i+1]] {
				set.Add(int(row))
			}
		}
	case terms.Any:
		for i := range need.Parts {
			ps.Mark(&need.Parts[i], set)
		}
	case terms.All:
		ps.markNarrowed(need.Parts, true, set)
	case terms.None:
		ps.markNarrowed(need.Parts, false, set)
	}
}

// markNarrowed adds the rows that meet each of needs or, unless meeting is set, fail each.
func (ps *Postings) markNarrowed(needs []terms.Need, meeting bool, set *RowSet) {
	left := ps.keyed
	for i := range needs {
		var met RowSet
		if ps.Mark(&needs[i], &met); meeting {
			left.Keep(&met)
		} else {
			left.Remove(&met)
		}
	}
	set.AddAll(&left)
}

// Inverter gathers the terms of rows, to sort them all at once.
type Inverter struct {
	sorter radix.Sorter
	rows   []uint16 // of each term
	keyed  RowSet
}

// Reset empties v.
func (v *Inverter) Reset() {
	v.sorter.Keys.Reset()
	v.rows, v.keyed = v.rows[:0], RowSet{}
}

// Add gives a row of the segment the terms of values[i], which is not NULL.
func (v *Inverter) Add(row int, values *types.Column, i int) {
	v.keyed.Add(row)
	for terms.Append(&v.sorter.Keys, values, i); len(v.rows) < len(v.sorter.Keys.Ends)-1; {
		v.rows = append(v.rows, uint16(row))
	}
}

// AddAll adds the postings of other rows.
func (v *Inverter) AddAll(ps *Postings) {
	v.keyed.AddAll(&ps.keyed)
	for i, keys := 0, &v.sorter.Keys; i < len(ps.ends)-1; i++ {
		for _, row := range ps.rows[ps.starts[i]:ps.starts[i+1]] {
			keys.Bytes, v.rows = append(keys.Bytes, ps.term(i)...), append(v.rows, row)
			keys.End()
		}
	}
}

// Len returns about that of the Postings.
func (v *Inverter) Len() int { return len(v.rows) }

// Postings returns those of the rows that have been added.
func (v *Inverter) Postings() *Postings {
	s := &v.sorter
	sortByKeys(s, len(v.rows))
	ps := &Postings{keyed: v.keyed, rows: make([]uint16, len(v.rows))}
	var last []byte
	for i, e := range s.Entries {
		if term := s.Keys.Of(e.Row); i == 0 || !bytes.Equal(term, last) {
			ps.ends, ps.starts = append(ps.ends, len(ps.terms)), append(ps.starts, i)
			ps.terms, last = append(ps.terms, term...), term
		}
		ps.rows[i] = v.rows[e.Row]
	}
	ps.terms = slices.Clone(ps.terms)
	ps.ends, ps.starts = slices.Concat(ps.ends, []int{len(ps.terms)}), slices.Concat(ps.starts, []int{len(ps.rows)})
	return ps
}
