package index

import (
	"bytes"
	"math"
	"math/bits"
)

// Bound is a position among keys: before all that start with Key or, if After, past them.
type Bound struct {
	Key   []byte
	After bool
}

func (b Bound) before(other Bound) bool {
	switch n := min(len(b.Key), len(other.Key)); {
	case !bytes.Equal(b.Key[:n], other.Key[:n]):
		return bytes.Compare(b.Key, other.Key) < 0
	case n < len(other.Key):
		return !b.After
	case n < len(b.Key):
		return other.After
	}
	return !b.After && other.After
}

// Interval is the keys between two bounds.
type Interval struct{ From, To Bound }

// Starting returns the keys that start with prefix.
func Starting(prefix []byte) Interval { return Interval{Bound{prefix, false}, Bound{prefix, true}} }

// Narrow leaves out the keys before a bound or, if that is an end, those after it.
func (in *Interval) Narrow(b Bound, isEnd bool) {
	if isEnd && b.before(in.To) {
		in.To = b
	} else if !isEnd && in.From.before(b) {
		in.From = b
	}
}

// position is a Bound in the form of an entry.
type position struct {
	head
	tail  []byte
	after bool
}

// set works in place, as copying a position that has just been written stalls the CPU.
func (p *position) set(b Bound) {
	var pad byte
	if p.after = b.After; b.After {
		pad = 0xff
	}
	p.head, p.tail = split(b.Key, pad)
}

// precedes reports whether p lies before an entry.
func (p *position) precedes(r *Run, i int) bool {
	if h := r.entries[i].head; h != p.head {
		return p.less(h)
	}
	tail := r.tail(i)
	order := bytes.Compare(p.tail, tail[:min(len(tail), len(p.tail))])
	return order < 0 || order == 0 && !p.after
}

// seek returns the first of entries lo to hi-1 that p precedes, or hi.
func (r *Run) seek(lo, hi int, p *position) int {
	switch {
	case lo == hi || p.precedes(r, lo):
		return lo
	case !p.precedes(r, hi-1):
		return hi
	}
	lo, hi = r.interpolate(lo, hi-1, p.head)
	return r.bisect(lo+1, hi, p)
}

// interpolate returns two entries close around a head, if the keys between entries lo and hi are spread about
// evenly, as serial numbers are. Otherwise it returns lo and hi, having wasted about one cache miss.
func (r *Run) interpolate(lo, hi int, h head) (below, above int) {
	const minEntries, farthest = 1 << 10, 64
	if hi-lo < minEntries || r.entries[lo].head == r.entries[hi].head {
		return lo, hi
	}
	density, at := float64(hi-lo)/r.entries[hi].minus(r.entries[lo].head), lo
	for near := 4; near <= farthest; near *= 4 {
		step := h.minus(r.entries[at].head) * density
		if near > 4 && math.Abs(step) > float64((hi-lo)/near/2) { // so it will not get there
			break
		}
		at = max(lo+near, min(at+int(step), hi-near))
		if r.entries[at-near].less(h) && h.less(r.entries[at+near].head) {
			return at - near, at + near
		}
	}
	return lo, hi
}

// minus returns about the difference of two heads.
func (h head) minus(other head) float64 {
	if h.less(other) {
		return -other.minus(h)
	}
	low, borrow := bits.Sub64(h.low, other.low, 0)
	high, _ := bits.Sub64(h.high, other.high, borrow)
	return float64(high)*(1<<64) + float64(low)
}

// bisect is seek without the look at both ends. While the range is long, it probes several heads at
// once and does not branch on them, so that their cache misses overlap.
func (r *Run) bisect(lo, hi int, p *position) int {
	const ways = 8
	for hi-lo >= ways {
		step, passed := (hi-lo)/ways, 0
		for k := 1; k < ways; k++ {
			passed += r.entries[lo+k*step].below(p.head)
		}
		if lo += passed * step; passed == ways-1 {
			continue
		}
		if r.entries[lo+step].head == p.head { // which leaves the order to the tails
			break
		}
		hi = lo + step
	}
	for lo < hi {
		if middle := int(uint(lo+hi) / 2); p.precedes(r, middle) {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}

// seekFrom is seek for a position that is likely to lie about step entries after lo.
func (r *Run) seekFrom(lo, step int, p *position) int {
	for ; lo < r.Len(); step *= 2 {
		hi := min(lo+step, r.Len())
		if p.precedes(r, hi-1) {
			return r.bisect(lo, hi-1, p)
		}
		lo = hi
	}
	return lo
}

// before returns the position before the entries that have the key of entry i.
func (r *Run) before(i int) *position { return &position{head: r.entries[i].head, tail: r.tail(i)} }

// seekAll sets places[k] to the first entry from lo on whose key is not below that of entry from+k of
// wanted. The searches keep in step, so that their cache misses overlap.
func (r *Run) seekAll(lo int, wanted *Run, from int, places []int) {
	last := len(places) - 1
	hi := r.seek(lo, r.Len(), wanted.before(from+last))
	if places[last] = hi; last == 0 {
		return
	}
	lo, places = r.seek(lo, hi, wanted.before(from)), places[:last]
	for k := range places {
		places[k] = lo
	}
	heads := wanted.entries[from:][:last]
	for n := hi - lo; n > 0; n /= 2 {
		half := n - n/2
		for k, at := range places {
			places[k] = at + half&-r.entries[at+half-1].below(heads[k].head)
		}
	}
	for k := 0; k < last && r.long != nil; k++ {
		lo = r.seekFrom(max(lo, places[k]), 1, wanted.before(from+k))
		places[k] = lo
	}
}

// Matches calls visit(i, id) for each entry i of r, unless skip selects it, and each row that has
// the same key among runs.
func (r *Run) Matches(runs Runs, skip func(i int) bool, visit func(i int, id int64)) {
	var buffer [32]int
	for _, other := range runs {
		for from, lo := 0, 0; from < r.Len() && lo < other.Len(); from += len(buffer) {
			places := buffer[:min(len(buffer), r.Len()-from)]
			other.seekAll(lo, r, from, places)
			for k, j := range places {
				for i := from + k; j < other.Len() && r.equal(i, other, j) && !skip(i); j++ {
					visit(i, other.ID(j))
				}
			}
			lo = places[len(places)-1]
		}
	}
}
