package operator

import (
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// bucketBytes is what buckets take for each entry, beside its key.
const bucketBytes = 12

// buckets numbers entries as they come, and finds those of a key.
type buckets struct {
	set *keyset.Set // nil without keys, when all entries have the id 0
	// The entries with key id are members[starts[id]:starts[id+1]], ascending. Neither is made if
	// distinct, for then each entry's number is the id of its key.
	starts, members []int32
	distinct        bool

	entries int
	ids     []int32 // of each entry, for building; empty while distinct
	nulls   types.Selection
}

func (b *buckets) empty() {
	if b.entries, b.ids, b.distinct = 0, b.ids[:0], true; b.set != nil {
		b.set.Clear()
	}
}

// enter adds an entry for each selected key.
func (b *buckets) enter(keys []*types.Column, rows types.Selection) (err error) {
	ids, start := zeros, b.entries
	if b.set != nil {
		if ids, _, err = b.set.Add(keys, rows); err != nil {
			return err
		}
	}
	b.entries += len(rows)
	for k := 0; k < len(rows) && b.distinct; k++ {
		b.distinct = int(ids[rows[k]]) == start+k
	}
	if b.distinct {
		return nil
	}
	listed := len(b.ids)
	b.ids = lists.Resize(b.ids, b.entries)
	for entry := listed; entry < start; entry++ {
		b.ids[entry] = int32(entry)
	}
	for k, i := range rows {
		b.ids[start+k] = ids[i]
	}
	return nil
}

// seal follows the last entry.
func (b *buckets) seal() {
	if b.distinct = b.distinct && b.keyCount() == b.entries; !b.distinct {
		b.group()
	}
}

func (b *buckets) keyCount() int {
	if b.set == nil {
		return 1
	}
	return b.set.Len()
}

// group is a counting sort of the entries by the id of their key.
func (b *buckets) group() {
	count := b.keyCount()
	b.starts, b.members = zeroed(b.starts, count+2), resized(b.members, len(b.ids))
	for _, id := range b.ids {
		b.starts[id+2]++
	}
	for id := range count {
		b.starts[id+2] += b.starts[id+1]
	}
	for entry, id := range b.ids {
		b.members[b.starts[id+1]] = int32(entry)
		b.starts[id+1]++
	}
}

// find returns, by row, the id of each selected key, or keyset.Absent. A NULL matches nothing.
func (b *buckets) find(keys []*types.Column, rows types.Selection) ([]int32, error) {
	if b.set == nil {
		return zeros, nil
	}
	ids, err := b.set.Find(keys, rows)
	for _, c := range keys {
		if nulls := c.Nulls(); len(nulls) > 0 {
			b.nulls = rows.Where(nulls, true, b.nulls)
			for _, i := range b.nulls {
				ids[i] = keyset.Absent
			}
		}
	}
	if err == nil && !b.distinct {
		simd.PrefetchItemsAt(b.starts, ids, rows)
	}
	return ids, err
}

// matches returns the entries with the key that find gave as ids[i].
func (b *buckets) matches(ids []int32, i int32) types.Selection {
	switch id := ids[i]; {
	case id == keyset.Absent:
		return nil
	case b.distinct:
		return ids[i : i+1]
	default:
		return b.members[b.starts[id]:b.starts[id+1]]
	}
}
