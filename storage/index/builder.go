package index

import (
	"sync"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/radix"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A builder is full at about as much as can be sorted between two polls for cancellation.
const fullEntries, fullBytes = 1 << 18, 16 << 20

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

// Full reports whether it is time for Run.
func (b *Builder) Full() bool {
	return len(b.ids) >= fullEntries || len(b.ids) > 0 && len(b.sorter.Keys.Bytes) >= fullBytes
}

// Run returns the entries in order, and empties the builder.
func (b *Builder) Run() *Run {
	s, tailBytes := &b.sorter, 0
	s.Spend = func(int) {}
	if s.Start(len(b.ids)); len(b.ids) > 1 {
		s.ByWordsAndKeys(0)
	}
	for row := range int32(len(b.ids)) {
		tailBytes += max(0, len(s.Keys.Of(row))-headBytes)
	}
	r := newRun(len(b.ids), tailBytes)
	for i, e := range s.Entries {
		h, tail := split(s.Keys.Of(e.Row), 0)
		r.set(i, entry{h, b.ids[e.Row]}, tail)
	}
	b.ids = b.ids[:0]
	return r
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewRun returns what a Builder makes of one batch.
func NewRun(keys []catalog.IndexKey, batch types.Batch, id func(row int32) int64) *Run {
	b := builders.Get().(*Builder)
	b.Add(keys, batch, id)
	r := b.Run()
	builders.Put(b)
	return r
}
