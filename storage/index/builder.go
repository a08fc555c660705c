package index

import (
	"sync"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A builder is full at about as much as can be sorted between two polls for cancellation.
const fullEntries, fullBytes = 1 << 16, 16 << 20

// Builder gathers entries, whose ids must ascend, to sort them all at once.
type Builder struct {
	sorter radix.Sorter
	ids    []int64
}

// Add adds an entry for each row of a batch, whose columns are the leading keys of an index.
func (b *Builder) Add(keys []catalog.IndexKey, batch types.Batch, id func(row int32) int64) {
	encoded := &b.sorter.Keys
	if len(b.ids) == 0 {
		encoded.Reset()
	}
	for _, row := range batch.Rows {
		for k, values := range batch.Columns {
			encoded.Bytes = AppendKey(encoded.Bytes, &keys[k], values, int(row))
		}
		encoded.End()
		b.ids = append(b.ids, id(row))
	}
}

// Expect makes room for n entries in all, like those that it has.
func (b *Builder) Expect(n int) {
	if encoded, had := &b.sorter.Keys, len(b.ids); had > 0 && min(n, fullEntries) > cap(b.ids) {
		more := min(n, fullEntries+types.BatchSize) - had
		encoded.Bytes = lists.Grow(encoded.Bytes, min(fullBytes, (len(encoded.Bytes)/had+2)*more))
		encoded.Ends, b.ids = lists.Grow(encoded.Ends, more), lists.Grow(b.ids, more)
	}
}

// Full reports whether it is time for AddTo.
func (b *Builder) Full() bool {
	return len(b.ids) >= fullEntries || len(b.ids) > 0 && len(b.sorter.Keys.Bytes) >= fullBytes
}

// run returns the entries in order, and empties the builder.
func (b *Builder) run() *Run { return b.fill(newRun(len(b.ids), b.sort()), 0) }

// AddTo is With for the run of the builder, and for runs that nobody else has yet. There will be about total
// entries. Short keys that keep ascending all go into one run, rather than be copied by merge after merge.
func (b *Builder) AddTo(rs Runs, total int) Runs {
	n, tailBytes := len(b.ids), b.sort()
	if n > 0 && tailBytes == 0 && len(rs) <= 1 {
		first := b.sorter.Entries[0].Row
		h, _ := split(b.sorter.Keys.Of(first), 0)
		if len(rs) == 0 && n < total && first == 0 && int(b.sorter.Entries[n-1].Row) == n-1 {
			rs = Runs{{entries: make([]entry, 0, total)}}
		}
		if len(rs) == 1 && rs[0].hasRoomFor(h, n) {
			r, at := rs[0], rs[0].Len()
			r.entries = r.entries[:at+n]
			return Runs{b.fill(r, at)}
		}
	}
	return rs.With(nil, 0, b.fill(newRun(n, tailBytes), 0))
}

// hasRoomFor reports whether n entries without tails, the least of which is given, can be appended in place.
func (r *Run) hasRoomFor(least head, n int) bool {
	return r.long == nil && r.Len()+n <= cap(r.entries) && (r.Len() == 0 || !least.less(r.entries[r.Len()-1].head))
}

// sort returns how many bytes of the keys are beyond their heads.
func (b *Builder) sort() (tailBytes int) {
	s := &b.sorter
	sortByKeys(s, len(b.ids))
	for row := range int32(len(b.ids)) {
		tailBytes += max(0, len(s.Keys.Of(row))-headBytes)
	}
	return tailBytes
}

func sortByKeys(s *radix.Sorter, keys int) {
	s.Spend = func(int) {}
	if s.Start(keys); keys > 1 {
		s.ByWordsAndKeys(0)
	}
}

// fill moves the sorted entries to a run, from at on.
func (b *Builder) fill(r *Run, at int) *Run {
	for i, e := range b.sorter.Entries {
		h, tail := split(b.sorter.Keys.Of(e.Row), 0)
		r.set(at+i, entry{h, b.ids[e.Row]}, tail)
	}
	b.ids = b.ids[:0]
	return r
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewRun returns what a Builder makes of one batch.
func NewRun(keys []catalog.IndexKey, batch types.Batch, id func(row int32) int64) *Run {
	b := builders.Get().(*Builder)
	b.Add(keys, batch, id)
	r := b.run()
	builders.Put(b)
	return r
}
