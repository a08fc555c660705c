package index

import (
	"bytes"
	"slices"
)

// merged returns the entries of runs as one, which may be written to. It fills that from the back: each
// older run is merged with what is there, which it cannot overtake.
func merged(runs Runs) *Run {
	start, startByte := 0, 0
	for _, r := range runs {
		start, startByte = start+r.Len(), startByte+r.tailBytes()
	}
	next := newRun(start, startByte)
	for _, older := range slices.Backward(runs) {
		if start, startByte = start-older.Len(), startByte-older.tailBytes(); next.long != nil {
			next.long.ends[start] = startByte
		}
		next.mergeIn(start, older)
	}
	return next
}

// mergeIn sets the entries from at on to those of older and those that r has after the room for them.
// It copies in one piece what lies outside their overlap.
func (r *Run) mergeIn(at int, older *Run) {
	i, own := older.Len(), at+older.Len()
	if own < r.Len() {
		i = older.seek(0, older.Len(), &position{r.entries[own].head, r.tail(own), true})
	}
	at = r.copyIn(at, older, 0, i)
	if r.long == nil {
		at, i = r.interleaveHeads(at, older, i, own)
	} else {
		at, i = r.interleave(at, older, i, own)
	}
	r.copyIn(at, older, i, older.Len())
}

// copyIn sets the entries from at on to entries lo to hi-1 of src, and returns the place after them.
func (r *Run) copyIn(at int, src *Run, lo, hi int) int {
	entries := r.entries[at : at+hi-lo]
	copy(entries, src.entries[lo:])
	for i := 0; i < len(entries) && src.shift != 0; i++ {
		entries[i].id += src.shift
	}
	switch to, from := r.long, src.long; {
	case from != nil && to != nil:
		moved := to.ends[at] - from.ends[lo]
		copy(to.bytes[to.ends[at]:], from.bytes[from.ends[lo]:from.ends[hi]])
		for i := range entries {
			to.ends[at+i+1] = from.ends[lo+i+1] + moved
		}
	case to != nil:
		for i := range entries {
			to.ends[at+i+1] = to.ends[at]
		}
	}
	return at + len(entries)
}

// interleave merges older from entry i on, and r from entry j on, into the entries from at on, until one
// of them ends. It returns how far it has got there and in older.
func (r *Run) interleave(at int, older *Run, i, j int) (int, int) {
	for runs := [2]*Run{older, r}; i < older.Len() && j < r.Len(); at++ {
		side := r.entries[j].below(older.entries[i].head) & 1
		if r.entries[j].head == older.entries[i].head && bytes.Compare(r.tail(j), older.tail(i)) < 0 {
			side = 1
		}
		from, k := runs[side], [2]int{i, j}[side]
		r.set(at, entry{from.entries[k].head, from.ID(k)}, from.tail(k))
		i, j = i+1-side, j+side
	}
	return at, i
}

// interleaveHeads is interleave for runs without tails, at twice the speed.
func (r *Run) interleaveHeads(at int, older *Run, i, j int) (int, int) {
	a, b, shifts := older.entries, r.entries, [2]int64{older.shift, 0}
	for ; i < len(a) && j < len(b); at++ {
		side := b[j].below(a[i].head) & 1
		e := [2]*entry{&a[i], &b[j]}[side]
		b[at], i, j = entry{e.head, e.id + shifts[side]}, i+1-side, j+side
	}
	return at, i
}

// without removes the entries of dead rows from what merged has returned: all, or only those that the
// next has the key of.
func (r *Run) without(dead Dead, all bool) *Run {
	at, from := 0, 0
	for i := 0; i < r.Len(); i++ {
		for !all && i+1 < r.Len() && r.entries[i].head != r.entries[i+1].head {
			i++
		}
		if (all || r.Repeats(i+1)) && dead(r.ID(i)) {
			at, from = r.copyIn(at, r, from, i), i+1
		}
	}
	if from > 0 {
		r.entries = r.entries[:r.copyIn(at, r, from, r.Len())]
	}
	if r.Len() < cap(r.entries)/2 {
		return merged(Runs{r})
	}
	return r
}
