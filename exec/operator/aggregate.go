package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// aggregate feeds each input batch to every grouping set, then yields the groups of each in turn,
// in order of first appearance.
type aggregate struct {
	env    *functions.Env
	node   *plan.Aggregate
	input  operator
	keys   *eval.List
	inputs []*aggregateInput // by call
	sets   []*groupingSet

	extended types.Batch // an input batch followed by its keys
	consumed bool
	set      int // the next group to yield, and its set
	group    int
	out      types.Batch
}

// groupingSet is the groups of one set of keys.
type groupingSet struct {
	keys         []int
	keyColumns   []*types.Column
	groups       *keyset.Set // nil without keys, when there is one group, even of no rows
	accumulators []*accumulator
}

func (b builder) aggregate(node *plan.Aggregate) operator {
	node = b.hoisted(node)
	a := &aggregate{env: b.Env, node: node, input: b.draining().build(node.Input)}
	a.out.Columns = newColumns(node.Columns)
	// The direct arguments of an ordered-set aggregate use the variables of keys.
	layout := slices.Clip(layoutOf(node.Input))
	var keys []*expr.Expr
	var all []int
	for i, key := range node.Keys {
		layout, keys, all = append(layout, key.Var), append(keys, key.Expr), append(all, i)
	}
	a.keys = b.compileList(keys, node.Input)
	sets := node.Sets
	if sets == nil {
		sets = [][]int{all}
	}
	for _, set := range sets {
		a.sets = append(a.sets, b.groupingSet(set, keys))
	}
	for _, call := range node.Aggregates {
		var exprs []*expr.Expr
		for _, set := range a.sets {
			var acc *accumulator
			acc, exprs = b.accumulator(call, node.Input)
			set.accumulators = append(set.accumulators, acc)
		}
		a.inputs = append(a.inputs, b.aggregateInput(call.Func, len(call.Args), exprs, call.Filter, layout))
	}
	return a
}

func (b builder) groupingSet(set []int, keys []*expr.Expr) *groupingSet {
	s := &groupingSet{keys: set, keyColumns: make([]*types.Column, len(set))}
	var own []*expr.Expr
	for _, i := range set {
		own = append(own, keys[i])
	}
	if len(own) > 0 {
		s.groups = b.newSet(own)
	}
	return s
}

func (s *groupingSet) size() int {
	if s.groups == nil {
		return 1
	}
	return s.groups.Len()
}

func (a *aggregate) Open() error {
	a.consumed, a.set, a.group = false, 0, 0
	for _, set := range a.sets {
		if set.groups != nil {
			set.groups.Clear()
		}
		for _, acc := range set.accumulators {
			if err := acc.restart(set.size()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregate) Next() (*types.Batch, error) {
	if !a.consumed {
		if err := a.consume(); err != nil {
			return nil, err
		}
		a.consumed = true
	}
	for ; a.set < len(a.sets); a.set, a.group = a.set+1, 0 {
		set := a.sets[a.set]
		if lo, hi := a.group, min(a.group+types.BatchSize, set.size()); lo < hi {
			a.group, a.out.Rows = hi, types.FirstRows(hi-lo)
			return &a.out, a.yield(set, lo, hi)
		}
	}
	return nil, nil
}

func (a *aggregate) consume() error {
	if err := drain(a.env, a.input, a.add); err != nil {
		return err
	}
	for _, set := range a.sets {
		for _, acc := range set.accumulators {
			if err := acc.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregate) add(batch *types.Batch) error {
	keys, err := a.keys.Eval(batch)
	if err != nil {
		return err
	}
	a.extended = types.Batch{Columns: append(append(a.extended.Columns[:0], batch.Columns...), keys...), Rows: batch.Rows}
	for _, input := range a.inputs {
		if err := input.evaluate(&a.extended); err != nil {
			return err
		}
	}
	for _, set := range a.sets {
		groups := zeros
		if set.groups != nil {
			for k, i := range set.keys {
				set.keyColumns[k] = keys[i]
			}
			if groups, _, err = set.groups.Add(set.keyColumns, batch.Rows); err != nil {
				return err
			}
		}
		for i, acc := range set.accumulators {
			if err := acc.add(a.inputs[i].batch, groups, set.size()); err != nil {
				return err
			}
		}
	}
	return nil
}

// yield fills the output with groups lo to hi-1 of a set.
func (a *aggregate) yield(set *groupingSet, lo, hi int) error {
	resetColumns(a.out.Columns)
	keys, rest := a.out.Columns[:len(a.node.Keys)], a.out.Columns[len(a.node.Keys):]
	for i, c := range keys {
		if k := slices.Index(set.keys, i); k >= 0 {
			c.AppendRange(set.groups.Keys[k], lo, hi)
		} else {
			appendNulls(c, hi-lo)
		}
	}
	for i, mask := range a.node.Masks {
		var ungrouped int32
		for _, key := range mask.Keys {
			if ungrouped <<= 1; !slices.Contains(set.keys, key) {
				ungrouped |= 1
			}
		}
		rest[i].Fill(hi-lo, types.Int4.Column(ungrouped), 0)
	}
	for i, c := range rest[len(a.node.Masks):] {
		for group := lo; group < hi; group++ {
			if err := set.accumulators[i].state.Result(group, c); err != nil {
				return err
			}
		}
	}
	return nil
}
