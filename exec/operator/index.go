package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// index holds an input's rows and finds them by key. It is built when first needed, and kept until
// an outer variable that it depends on is bound anew.
type index struct {
	*table
	buckets // with an entry for each row
	input   operator
	payload *eval.List
	keys    *eval.List
	watch   eval.Watch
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
		x.set.Expected = x.expected
	}
	return x
}

func (x *index) build() error {
	if !x.watch.Stale() {
		return nil
	}
	x.clear()
	x.empty()
	if err := drain(x.env, x.input, x.addBatch); err != nil {
		return err
	}
	x.seal()
	x.watch.Refresh()
	return nil
}

func (x *index) addBatch(batch *types.Batch) error {
	payload, err := x.payload.Eval(batch)
	if err != nil {
		return err
	}
	keys, err := x.keys.Eval(batch)
	if err != nil {
		return err
	}
	return cmp.Or(x.enter(keys, batch.Rows), x.add(payload, batch.Rows), x.reserve(bucketBytes*len(batch.Rows)))
}
