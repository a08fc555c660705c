package plan

import (
	"reflect"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// Inputs returns the nodes that n reads directly. A CTE is not among them.
func Inputs(n Node) []Node {
	var inputs []Node
	for _, slot := range inputSlots(n) {
		inputs = append(inputs, *slot)
	}
	return inputs
}

// inputSlots is short enough to be inlined, so that its result mostly stays on the caller's stack.
func inputSlots(n Node) []*Node { return appendInputSlots(make([]*Node, 0, 2), n) }

func appendInputSlots(slots []*Node, n Node) []*Node {
	switch n := n.(type) {
	case *Filter:
		return append(slots, &n.Input)
	case *Project:
		return append(slots, &n.Input)
	case *Expand:
		return append(slots, &n.Input)
	case *Lookup:
		return append(slots, &n.Input)
	case *Aggregate:
		return append(slots, &n.Input)
	case *Window:
		return append(slots, &n.Input)
	case *Sort:
		return append(slots, &n.Input)
	case *Distinct:
		return append(slots, &n.Input)
	case *Limit:
		return append(slots, &n.Input)
	case *LockRows:
		return append(slots, &n.Input)
	case *Write:
		return append(slots, &n.Input)
	case *Join:
		return append(slots, &n.Left, &n.Right)
	case *Apply:
		return append(slots, &n.Left, &n.Right)
	case *SetOperation:
		return append(slots, &n.Left, &n.Right)
	case *Recursion:
		return append(slots, &n.Initial, &n.Step)
	case *Append:
		for i := range n.Inputs {
			slots = append(slots, &n.Inputs[i])
		}
	}
	return slots
}

// Expressions returns what n itself evaluates or depends on. Some entries may be nil.
func Expressions(n Node) []*expr.Expr {
	switch n := n.(type) {
	case *Scan:
		if n.Sample != nil {
			return []*expr.Expr{n.Sample.Percent, n.Sample.Seed}
		}
		return n.Access.exprs()
	case *Search:
		return n.expressions()
	case *Values:
		return slices.Concat(n.Tuples...)
	case *Filter:
		return []*expr.Expr{n.Condition}
	case *Project:
		return n.Exprs
	case *Expand:
		return lists.Map(n.Calls, func(call expr.FunctionRows) *expr.Expr { return call.Expr })
	case *Join:
		return slices.Concat(n.LeftKeys, n.RightKeys, []*expr.Expr{n.Condition})
	case *Lookup:
		return slices.Concat(n.Keys, n.Probes)
	case *Aggregate:
		all := lists.Map(n.Keys, func(key expr.Binding) *expr.Expr { return key.Expr })
		for _, call := range n.Aggregates {
			all = append(append(append(all, call.Args...), sortExprs(call.OrderBy)...), call.Filter)
		}
		return all
	case *Window:
		var all []*expr.Expr
		for _, call := range n.Calls {
			all = append(all, slices.Concat(call.Args, call.PartitionBy, sortExprs(call.OrderBy))...)
			all = append(all, call.Filter, call.Frame.Start.Offset, call.Frame.End.Offset)
		}
		return all
	case *Sort:
		needed := n.Needed()
		return append(sortExprs(n.Keys), needed.Limit, needed.Offset, n.Provided)
	case *Distinct:
		return n.Keys
	case *Limit:
		return append([]*expr.Expr{n.Limit, n.Offset}, n.Ties...)
	case *Write:
		return slices.Concat([]*expr.Expr{n.RowID, n.Ordinal}, n.Old, n.Values, n.Choice.exprs())
	case *LockRows:
		return n.identities()
	case *SharedScan:
		return n.Shared.Outer
	case *WorkingScan:
		return []*expr.Expr{n.Working.Round}
	}
	return nil
}

func walk(n Node, visit func(Node)) {
	visit(n)
	for _, slot := range inputSlots(n) {
		walk(*slot, visit)
	}
}

// copied returns a tree with the same variables as n, which can be rewritten without changing n.
func copied(n Node) Node {
	clone := reflect.New(reflect.TypeOf(n).Elem())
	clone.Elem().Set(reflect.ValueOf(n).Elem())
	switch n = clone.Interface().(Node); n := n.(type) {
	case *Append:
		n.Inputs = slices.Clone(n.Inputs)
	case *Aggregate:
		n.Aggregates = slices.Clone(n.Aggregates)
	case *Window:
		n.Calls = slices.Clone(n.Calls)
	}
	for _, slot := range inputSlots(n) {
		*slot = copied(*slot)
	}
	return n
}

// Outer returns the variables that the tree below n uses and does not define.
func Outer(n Node) []*expr.Expr {
	// Before pruning, nodes define far more variables than they use, so the set is of those in use.
	var used []*expr.Expr
	undefined := varSet{}
	walk(n, func(n Node) {
		project, _ := n.(*Project)
		for i, e := range Expressions(n) {
			if project == nil || e != project.Columns[i] {
				used = undefined.addFree(used, e)
			}
		}
	})
	walk(n, func(n Node) {
		undefined.remove(n.Info().Columns...)
		switch n := n.(type) {
		case *Recursion:
			undefined.remove(n.Working.Round)
		case *Search:
			undefined.remove(n.Scan.Columns...)
			undefined.remove(lists.Map(n.Radii, func(r Radius) *expr.Expr { return r.Score })...)
		}
	})
	return slices.DeleteFunc(used, func(v *expr.Expr) bool { return !undefined.has(v) })
}

// isVolatile reports whether evaluating e twice could differ from evaluating it once.
func (p *inspector) isVolatile(e *expr.Expr) bool {
	p.poll()
	return e.Contains(func(e *expr.Expr) bool {
		if e.Kind == expr.Subplan {
			sub := p.plan.Subplans[e.Index]
			return len(sub.Params) > 0 && (p.hasVolatile(sub.Root) || p.isVolatile(sub.Test))
		}
		return e.Func != nil && e.Func.Volatility == expr.Volatile
	})
}

func (p *inspector) hasVolatile(n Node) (found bool) {
	walk(n, func(n Node) {
		_, locks := n.(*LockRows)
		found = found || locks || slices.ContainsFunc(Expressions(n), p.isVolatile)
	})
	return found
}

func hasSubplan(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Subplan })
}

func sortExprs(keys []expr.SortKey) []*expr.Expr {
	return lists.Map(keys, func(key expr.SortKey) *expr.Expr { return key.Expr })
}

// partition splits items by keep, preserving their order.
func partition[T any](items []T, keep func(T) bool) (kept, others []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		} else {
			others = append(others, item)
		}
	}
	return kept, others
}
