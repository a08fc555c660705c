package operator

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// index holds an input's rows and finds them by key. It is built when first needed, and kept until
// an outer variable that it depends on is bound anew.
type index struct {
	*table
	input   operator
	payload *eval.List
	keys    *eval.List
	watch   eval.Watch

	set *keyset.Set // nil without keys, when all rows have the id 0
	// The rows with key id are members[starts[id]:starts[id+1]], in the order of the input. Neither is
	// made if distinct, for then each row's position is the id of its key.
	starts, members []int32
	distinct        bool

	ids   []int32 // of each row, for building
	nulls types.Selection
}

func (b builder) newIndex(input plan.Node, payload, keys []*expr.Expr) *index {
	mark := b.scope.Mark()
	x := &index{
		table: b.newTable(payload), input: b.draining().build(input),
		payload: b.compileList(payload, input), keys: b.compileList(keys, input),
	}
	x.expect(input)
	x.watch = b.scope.Since(mark)
	if len(keys) > 0 {
		x.set = b.newSet(keys)
	}
	return x
}

func (x *index) build() error {
	if !x.watch.Stale() {
		return nil
	}
	x.clear()
	x.ids = x.ids[:0]
	count := 1
	if x.set != nil {
		x.set.Clear()
	}
	if err := drain(x.env, x.input, x.addBatch); err != nil {
		return err
	}
	if x.set != nil {
		count = x.set.Len()
	}
	if x.distinct = count == x.rows && slices.IsSorted(x.ids); !x.distinct {
		x.group(count)
	}
	x.watch.Refresh()
	return nil
}

func (x *index) addBatch(batch *types.Batch) error {
	const bytesPerRow = 12 // in ids, starts and members
	payload, err := x.payload.Eval(batch)
	if err != nil {
		return err
	}
	keys, err := x.keys.Eval(batch)
	if err != nil {
		return err
	}
	start := len(x.ids)
	x.ids = append(x.ids, make([]int32, len(batch.Rows))...)
	if x.set != nil {
		ids, _, err := x.set.Add(keys, batch.Rows)
		if err != nil {
			return err
		}
		for k, i := range batch.Rows {
			x.ids[start+k] = ids[i]
		}
	}
	return cmp.Or(x.add(payload, batch.Rows), x.reserve(bytesPerRow*len(batch.Rows)))
}

// group is a counting sort of the rows by the id of their key.
func (x *index) group(count int) {
	x.starts, x.members = zeroed(x.starts, count+2), resized(x.members, x.rows)
	for _, id := range x.ids {
		x.starts[id+2]++
	}
	for id := range count {
		x.starts[id+2] += x.starts[id+1]
	}
	for row, id := range x.ids {
		x.members[x.starts[id+1]] = int32(row)
		x.starts[id+1]++
	}
}

// find returns, by row, the id of each selected key, or keyset.Absent. A NULL matches nothing.
func (x *index) find(keys []*types.Column, rows types.Selection) []int32 {
	if x.set == nil {
		return zeros
	}
	ids := x.set.Find(keys, rows)
	for _, c := range keys {
		if nulls := c.Nulls(); len(nulls) > 0 {
			x.nulls = rows.Where(nulls, true, x.nulls)
			for _, i := range x.nulls {
				ids[i] = keyset.Absent
			}
		}
	}
	return ids
}

// matches returns the rows with the key that find gave as ids[i].
func (x *index) matches(ids []int32, i int32) types.Selection {
	switch id := ids[i]; {
	case id == keyset.Absent:
		return nil
	case x.distinct:
		return ids[i : i+1]
	default:
		return x.members[x.starts[id]:x.starts[id+1]]
	}
}
