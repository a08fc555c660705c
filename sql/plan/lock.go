package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
)

// LockRows locks the table rows behind each row of Input, as it is asked for. It leaves out a row
// whose locks were skipped or whose table rows are gone; if one was updated, it computes Input
// again from the newest version.
type LockRows struct {
	Header
	Input Node
	Marks []RowMark
	// Bounded is set if Input yields only as many rows as a Limit above needs.
	Bounded bool
}

// RowMark is a scan whose rows are to be locked, and the columns of it that identify them.
type RowMark struct {
	expr.RowLock
	Scan           *Scan
	RowID, Ordinal *expr.Expr
}

func (n *LockRows) identities() (vars []*expr.Expr) {
	for _, mark := range n.Marks {
		vars = append(vars, mark.RowID, mark.Ordinal)
	}
	return vars
}

// mark makes a lowered source yield the identities of its tables' rows, and adds those to p.marks.
func (p *lowering) mark(n Node, lock expr.RowLock) {
	if project, ok := n.(*Project); ok && project.onLock != nil {
		project.onLock()
		project.onLock = nil
	}
	first, own, inputs := len(p.marks), ownColumns(n), Inputs(n)
	switch n := n.(type) {
	case *Scan:
		p.marks = append(p.marks, RowMark{lock, n, n.expose(storage.RowIDColumn, "row id"), n.expose(storage.OrdinalColumn, "insertion order")})
		return
	case *Apply:
		if n.Kind == expr.SemiJoin || n.Kind == expr.AntiJoin { // a subquery of WHERE
			inputs = inputs[:1]
		}
	case *Limit:
		p.mark(n.Input, lock)
		n.Input = p.lockRows(n.Input, first)
		return
	case *Append, *SetOperation, *Distinct, *Aggregate, *Window: // within a view, which the binder has not seen into
		p.fail(pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", lock.Strength, combiningClause(n)))
		return
	case *Recursion:
		return
	}
	for _, input := range inputs {
		p.mark(input, lock)
	}
	if project, ok := n.(*Project); ok {
		added := (&LockRows{Marks: p.marks[first:]}).identities()
		project.Columns, project.Exprs = slices.Concat(project.Columns, added), slices.Concat(project.Exprs, added)
	}
	p.rewired(n, own)
}

func combiningClause(n Node) string {
	switch n := n.(type) {
	case *Distinct:
		if _, isUnion := n.Input.(*Append); !isUnion {
			return "DISTINCT clause"
		}
	case *Aggregate:
		if len(n.Keys) == 0 {
			return "aggregate functions"
		}
		return "GROUP BY clause"
	case *Window:
		return "window functions"
	}
	return "UNION/INTERSECT/EXCEPT"
}

// lockRows returns n beneath the node that locks p.marks from first on, which it takes off the list.
func (p *lowering) lockRows(n Node, first int) Node {
	if len(p.marks) == first {
		return n
	}
	locks := &LockRows{Input: n, Marks: slices.Clone(p.marks[first:])}
	for _, mark := range locks.Marks {
		p.plan.Locking = max(p.plan.Locking, mark.Strength)
	}
	p.marks = p.marks[:first]
	return p.sized(locks)
}

// nested is query for one within another. Which rows come of locking under a limit depends on other
// transactions, so they are computed once, however often the statement reads them.
func (p *lowering) nested(q *expr.Query) rows {
	query := p.query(q)
	if q.Limit == nil || !q.LocksRows() {
		return query
	}
	root := p.optimize(query)
	outputs := lists.Map(query.outputs, newVarFor)
	shared := &Shared{Name: "locked", Root: root, Outer: Outer(root)}
	return rows{p.sized(&SharedScan{Header: Header{Columns: outputs}, Shared: shared}), outputs}
}

// belowLocks returns the slot beneath the LockRows in a slot, and that node; or the slot and nil.
func belowLocks(slot *Node) (*Node, *LockRows) {
	if locks, ok := (*slot).(*LockRows); ok {
		_, below := belowProjects(&locks.Input)
		return below, locks
	}
	return slot, nil
}

// boundLocks reports whether the input of locks may be bounded by a limit above, and if so notes that
// it is. It must come out the same when it is read again for more rows.
func (p *planner) boundLocks(locks *LockRows, limit *Limit) bool {
	locks.Bounded = limit.Ties == nil && !p.hasVolatile(locks.Input)
	return locks.Bounded
}

// checkPadding fails if an outer join that conditions have not reduced pads a marked scan.
func (p *planner) checkPadding(locks *LockRows) {
	check := func(kind expr.JoinKind, left, right Node) {
		for _, mark := range locks.Marks {
			if (kind == expr.LeftJoin || kind == expr.FullJoin) && columnsOf(right).has(mark.RowID) ||
				(kind == expr.RightJoin || kind == expr.FullJoin) && columnsOf(left).has(mark.RowID) {
				p.fail(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", mark.Strength))
			}
		}
	}
	walk(locks.Input, func(n Node) {
		switch n := n.(type) {
		case *Join:
			check(n.Kind, n.Left, n.Right)
		case *Apply:
			check(n.Kind, n.Left, n.Right)
		}
	})
}
