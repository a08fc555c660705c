package operator

import (
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// membership answers IN (subquery) from a hash table of the subquery's rows.
type membership struct {
	env  *functions.Env
	root operator
	// Rows with a NULL equal nothing, but leave the answer unknown if their other fields match.
	complete, partial *keyset.Set
	present, absent   types.Selection
}

func (b builder) membership(root plan.Node) answer {
	return &membership{env: b.Env, root: b.build(root), complete: b.newSet(layoutOf(root)), partial: b.newSet(layoutOf(root))}
}

// hashingOnceMany returns a kernel that changes from each to the subplan's hashed form, if it has one.
func (b builder) hashingOnceMany(each functions.Kernel, sub *plan.Subplan) functions.Kernel {
	if sub.Hashed == nil {
		return each
	}
	hashed, execution, asked := b.scope.Compile(sub.Hashed, sub.Params), b.scope.Since(b.scope.Mark()), 0
	var batch types.Batch
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		if execution.Stale() {
			execution.Refresh()
			asked = 0
		}
		if asked += len(rows); asked <= sub.HashedFrom {
			return each(args, rows, out)
		}
		batch = types.Batch{Columns: args, Rows: rows}
		found, err := hashed.Eval(&batch)
		if err != nil {
			return err
		}
		for i := range rows.All() {
			out.Set(i, found, i)
		}
		return nil
	}
}

func (m *membership) compute() error {
	m.complete.Clear()
	m.partial.Clear()
	return drain(m.env, m.root, func(batch *types.Batch) error {
		present := batch.Rows.NotNull(batch.Columns, &m.present)
		if _, _, err := m.complete.Add(batch.Columns, present); err != nil {
			return err
		}
		m.absent = batch.Rows.Without(present, m.absent)
		_, _, err := m.partial.Add(batch.Columns, m.absent)
		return err
	})
}

func (m *membership) give(probes []*types.Column, rows types.Selection, out *types.Column) error {
	ids, err := m.complete.Find(probes, rows)
	if err != nil {
		return err
	}
	found := types.Values[bool](out)
	for i := range rows.All() {
		if found[i] = ids[i] != keyset.Absent; found[i] {
			continue
		}
		if mayMatch(m.partial, probes, i) || types.AnyNull(probes, i) && mayMatch(m.complete, probes, i) {
			out.SetNull(i)
		}
		if err := m.env.Interrupted(); err != nil {
			return err
		}
	}
	return nil
}

// mayMatch reports whether some tuple of set equals a row of probes wherever neither is NULL.
func mayMatch(set *keyset.Set, probes []*types.Column, row int) bool {
tuples:
	for id := range set.Len() {
		for k, c := range set.Keys {
			if !c.IsNull(id) && !probes[k].IsNull(row) && c.Compare(id, probes[k], row) != 0 {
				continue tuples
			}
		}
		return true
	}
	return false
}
