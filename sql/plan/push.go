package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// push returns n restricted by conditions, each applied as early as it may be. None of them is
// volatile. The result has at least the columns of n.
func (p *planner) push(n Node, conditions []*expr.Expr) Node {
	if slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return isConst(c) && !isBool(c, true) }) {
		return p.sized(&Values{Header: Header{Columns: n.Info().Columns}})
	}
	switch n := n.(type) {
	case *Filter:
		volatile, movable := partition(p.factored(n.Condition), p.isVolatile)
		if len(volatile) > 0 {
			return p.filter(p.push(n.Input, movable), append(volatile, conditions...))
		}
		return p.push(n.Input, append(movable, conditions...))
	case *Join, *Apply:
		return p.pushJoin(n, conditions)
	case *Append, *SetOperation:
		var late []*expr.Expr
		if set, ok := n.(*SetOperation); ok && set.Kind == expr.Except { // it may remove the rows on which a condition fails
			conditions, late = partition(conditions, cannotFail)
		}
		for _, slot := range inputSlots(n) {
			columns := (*slot).Info().Columns
			*slot = p.exactly(rows{p.push(*slot, lists.Map(conditions, substitute(n.Info().Columns, columns).apply)), columns})
		}
		return p.filter(p.sized(n), late)
	case *Recursion:
		for _, slot := range inputSlots(n) {
			columns := (*slot).Info().Columns
			*slot = p.exactly(rows{p.push(*slot, nil), columns})
		}
		return p.filter(p.sized(n), conditions)
	}
	slots := inputSlots(n)
	if len(slots) == 0 {
		return p.filter(n, conditions)
	}
	own := ownColumns(n)
	early, late := p.passing(n, conditions)
	*slots[0] = p.push(*slots[0], early)
	return p.filter(p.rewired(n, own), late)
}

// passing returns the conditions that may be tested below a node with one input, in terms of that input,
// and the others.
func (p *estimator) passing(n Node, conditions []*expr.Expr) (early, late []*expr.Expr) {
	if len(conditions) == 0 {
		return nil, nil
	}
	through := p.passage(n)
	opaque := setOf(slices.DeleteFunc(slices.Clone(n.Info().Columns), func(v *expr.Expr) bool { return through[v.ID] != nil }))
	early, late = partition(conditions, func(c *expr.Expr) bool {
		return through != nil && !opaque.usedBy(c) && through.growth(c) <= maxGrowth && (!isBarrier(n) || p.leakproof(c, columnsOf(n)))
	})
	return lists.Map(early, through.apply), late
}

// passage returns the columns of a node with one input on which a condition may be tested below it,
// each as an expression on the input. It is nil if no condition may.
func (p *estimator) passage(n Node) substitution {
	switch n := n.(type) {
	case *Project:
		through := substitution{}
		for i, e := range n.Exprs {
			if !p.isVolatile(e) && !hasSubplan(e) {
				through[n.Columns[i].ID] = e
			}
		}
		return through
	case *Sort, *LockRows:
		return substitute(n.Info().Columns, n.Info().Columns)
	case *Expand:
		return substitute(n.Input.Info().Columns, n.Input.Info().Columns)
	case *Distinct:
		return substitute(n.Keys, n.Keys)
	case *Window:
		return substitute(n.Calls[0].PartitionBy, n.Calls[0].PartitionBy)
	case *Aggregate:
		shared := n.sharedKeys()
		if len(shared) == 0 {
			return nil
		}
		through := substitution{}
		for _, key := range shared {
			if !p.isVolatile(key.Expr) && !hasSubplan(key.Expr) {
				through[key.Var.ID] = key.Expr
			}
		}
		return through
	}
	return nil
}

// sharedKeys returns the columns that have one value in all the rows of any group.
func (n *Aggregate) sharedKeys() (shared []expr.Binding) {
	if n.Sets == nil {
		return slices.Concat(n.Keys, n.dependent)
	}
	for i, key := range n.Keys {
		if !slices.ContainsFunc(n.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			shared = append(shared, key)
		}
	}
	return shared
}

func (p *planner) pushJoin(n Node, conditions []*expr.Expr) Node {
	switch n := p.simplified(n, conditions).(type) {
	case *Join:
		if n.Kind != expr.FullJoin {
			return p.planJoins(n, conditions)
		}
		left, right := p.onMergedKeys(n, conditions)
		n.Left, n.Right = p.push(n.Left, left), p.push(n.Right, right)
		return p.filter(p.sized(n), conditions)
	case *Apply:
		return p.planJoins(n, conditions)
	default:
		return p.push(n, conditions)
	}
}

// onMergedKeys returns what conditions on a full join say of each side. They must compare nothing but the first of
// two equated keys that is not NULL, as a column of USING is; a row and its partners then pass or fail together.
func (p *planner) onMergedKeys(n *Join, conditions []*expr.Expr) (left, right []*expr.Expr) {
	equalities, _ := partition(n.Condition.Conjuncts(), isEquality)
	leftKeys, rightKeys, _ := p.joinKeys(&Join{Left: n.Left, Right: n.Right, Condition: expr.Conjoin(equalities...)})
	for _, c := range (matcher{inspector: &p.inspector, conditions: conditions}).withConsequences() {
		for i := range leftKeys {
			merges := func(e *expr.Expr) bool {
				return e.Kind == expr.Coalesce && len(e.Args) == 2 && slices.ContainsFunc(e.Args, leftKeys[i].Equal) && slices.ContainsFunc(e.Args, rightKeys[i].Equal)
			}
			with := func(key *expr.Expr) *expr.Expr {
				return c.Replace(func(e *expr.Expr) *expr.Expr {
					if merges(e) {
						return key
					}
					return nil
				})
			}
			if onlyCompares(c) && c.Contains(merges) && !columnsOf(n).usedBy(with(newVarFor(leftKeys[i]))) {
				left, right = append(left, with(leftKeys[i])), append(right, with(rightKeys[i]))
			}
		}
	}
	return left, right
}

// simplified returns a node for the rows of n that will meet conditions. If n is a join, it pads as few
// sides as it can, is no right join, and is lateral only if it must be.
func (p *planner) simplified(n Node, conditions []*expr.Expr) Node {
	switch n := n.(type) {
	case *Join:
		if n.Kind = reducedKind(n.Kind, conditions, columnsOf(n.Left), columnsOf(n.Right)); n.Kind == expr.RightJoin {
			n.Kind, n.Left, n.Right = expr.LeftJoin, n.Right, n.Left
		}
	case *Apply:
		if p.hasVolatile(n.Right) {
			break
		}
		if computesOnly(n.Right, n.Kind) {
			return p.rebased(n.Right, n.Left)
		}
		left := columnsOf(n.Left)
		if right, on := p.decorrelated(n.Right, left); !slices.ContainsFunc(Outer(right), left.has) {
			return p.simplified(p.sized(&Join{Kind: n.Kind, Left: n.Left, Right: right, Condition: expr.Conjoin(on...)}), conditions)
		}
	}
	return n
}

// reducedKind drops the padding of an outer join's side whose padded rows conditions would remove.
func reducedKind(kind expr.JoinKind, conditions []*expr.Expr, left, right varSet) expr.JoinKind {
	if kind > expr.FullJoin {
		return kind
	}
	survives := func(padded varSet) bool {
		return !slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return rejectsNulls(c, padded) })
	}
	keepsLeft := (kind == expr.LeftJoin || kind == expr.FullJoin) && survives(right)
	keepsRight := (kind == expr.RightJoin || kind == expr.FullJoin) && survives(left)
	switch {
	case keepsLeft && keepsRight:
		return expr.FullJoin
	case keepsLeft:
		return expr.LeftJoin
	case keepsRight:
		return expr.RightJoin
	}
	return expr.InnerJoin
}

// computesOnly reports whether the right side of a lateral join makes its rows of nothing but outer
// variables, so that it can work on a batch of left rows at a time. In a left join it must make one row.
func computesOnly(right Node, kind expr.JoinKind) bool {
	switch n := right.(type) {
	case *Project:
		return !n.barrier && computesOnly(n.Input, kind)
	case *Filter, *Expand:
		return kind == expr.InnerJoin && computesOnly(*inputSlots(n)[0], kind)
	}
	return isOneRow(right) && (kind == expr.InnerJoin || kind == expr.LeftJoin)
}

// rebased returns nodes for which computesOnly holds with left at their bottom, and its columns passed up.
func (p *planner) rebased(n, left Node) Node {
	if isOneRow(n) {
		return left
	}
	own, input := ownColumns(n), inputSlots(n)[0]
	*input = p.rebased(*input, left)
	if project, ok := n.(*Project); ok {
		carried := columnsOf(n).addFree(nil, left.Info().Columns...)
		project.Columns, project.Exprs = slices.Concat(carried, project.Columns), slices.Concat(carried, project.Exprs)
	}
	return p.rewired(n, own)
}

// decorrelated returns a copy of n without the conditions on outer that can be tested after it
// instead, and those conditions.
func (p *planner) decorrelated(n Node, outer varSet) (Node, []*expr.Expr) {
	switch n := n.(type) {
	case *Filter:
		input, lifted := p.decorrelated(n.Input, outer)
		correlated, local := partition(p.factored(n.Condition), outer.usedBy)
		return p.filter(input, local), append(lifted, correlated...)
	case *Project:
		// Computing more than columns for the rows that a lifted condition guards could fail.
		if n.barrier || slices.ContainsFunc(n.Exprs, func(e *expr.Expr) bool { return !isPlain(e) }) {
			return n, nil
		}
		input, lifted := p.decorrelated(n.Input, outer)
		hidden := columnsOf(n).addFree(nil, input.Info().Columns...)
		header := Header{Columns: slices.Concat(n.Columns, hidden)}
		return p.sized(&Project{Header: header, Input: input, Exprs: slices.Concat(n.Exprs, hidden)}), lifted
	case *Join:
		if n.Kind != expr.InnerJoin && n.Kind != expr.LeftJoin {
			return n, nil
		}
		join := *n
		var lifted []*expr.Expr
		if join.Left, lifted = p.decorrelated(n.Left, outer); n.Kind == expr.InnerJoin {
			right, fromRight := p.decorrelated(n.Right, outer)
			correlated, local := partition(n.Condition.Conjuncts(), outer.usedBy)
			join.Right, join.Condition, lifted = right, expr.Conjoin(local...), slices.Concat(lifted, fromRight, correlated)
		}
		return p.sized(&join), lifted
	case *Apply:
		apply := *n
		var lifted []*expr.Expr
		apply.Left, lifted = p.decorrelated(n.Left, outer)
		return p.sized(&apply), lifted
	}
	return n, nil
}
