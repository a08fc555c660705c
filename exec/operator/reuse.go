package operator

import (
	"slices"
	"weak"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
)

// Spare lets the executions of one plan in one session share their operators, as making those is
// half the cost of a statement that works by key. To them a new execution is like a new value of an
// outer variable. The pointers are weak, so an idle statement keeps no rows or buffers alive.
type Spare struct {
	kept []weak.Pointer[Execution] // more than one if the plan has run within itself
}

const mostSpares = 16

// openTable is a table that the operators read, which a restart brings up to date in place.
type openTable struct {
	oid  types.OID
	rows *storage.Table
}

func (x *Execution) openTable(oid types.OID) *storage.Table {
	x.tables = append(x.tables, openTable{oid, x.Snapshot.Table(oid)})
	return x.tables[len(x.tables)-1].rows
}

// restarts reports whether the operator of a node takes nothing from the Runtime when it is made,
// except through openTable and the scope.
func (b builder) restarts(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Stream:
		return b.given != nil
	case *plan.Scan:
		return node.Sample == nil
	case *plan.Values, *plan.Filter, *plan.Project, *plan.Apply, *plan.Aggregate, *plan.Sort, *plan.Limit, *plan.LockRows, *plan.Write,
		*plan.Search, *plan.Expand, *plan.Join, *plan.Distinct, *plan.Append, *plan.SetOperation, *plan.Window, *plan.SharedScan, *plan.Recursion, *plan.WorkingScan:
		return true
	}
	return false
}

// take returns an earlier execution, ready to be opened for rt, or nil if none can be used again.
func (s *Spare) take(p *plan.Plan, rt *Runtime) *Execution {
	if s == nil {
		return nil
	}
	var x *Execution
	for i := 0; i < len(s.kept) && (x == nil || !x.idle); i++ {
		x = s.kept[i].Value()
	}
	if x == nil || !x.idle || x.Env != rt.Env || x.Stepwise != rt.Stepwise || x.fetched != (rt.FirstFetch > 0) || rt.Analyze || x.scope.Outdated() {
		return nil
	}
	x.Runtime, x.root, x.idle, x.written = rt, x.tree, false, 0
	x.scope.Restart(rt.Params)
	for _, table := range x.tables {
		rt.Snapshot.Show(table.oid, table.rows)
	}
	return x
}

// offer keeps a new execution, if its operators could serve another.
func (s *Spare) offer(x *Execution) {
	if s != nil && !x.once && !x.Analyze {
		s.kept = slices.DeleteFunc(s.kept, func(p weak.Pointer[Execution]) bool { other := p.Value(); return other == nil || other.root == nil })
		s.kept = append(s.kept[:min(len(s.kept), mostSpares-1)], weak.Make(x))
	}
}
