package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// Guesses where there is nothing to count.
const (
	equalFraction  = 0.05
	otherFraction  = 1.0 / 3
	groupFraction  = 0.1
	setRows        = 100 // of a set-returning function
	storedElements = 10  // of an array in a column
	workingRows    = 10
	streamRows     = 1000
	mostRows       = 1e18
)

// sized completes the header of n from its inputs.
func (p *estimator) sized(n Node) Node {
	p.poll()
	h := n.Info()
	switch n := n.(type) {
	case *Filter, *Lookup, *Sort, *Distinct, *Limit, *LockRows:
		h.Columns = (*inputSlots(n)[0]).Info().Columns
	case *Join:
		h.Columns = joinColumns(n.Kind, n.Left, n.Right)
	case *Apply:
		h.Columns = joinColumns(n.Kind, n.Left, n.Right)
	case *Window:
		h.Columns = slices.Concat(n.Input.Info().Columns, lists.Map(n.Calls, func(c *expr.WindowCall) *expr.Expr { return c.Var }))
	case *Aggregate:
		h.Columns = slices.Concat(
			lists.Map(n.Keys, func(key expr.Binding) *expr.Expr { return key.Var }),
			lists.Map(n.Masks, func(mask expr.GroupingMask) *expr.Expr { return mask.Var }),
			lists.Map(n.Aggregates, func(call *expr.AggregateCall) *expr.Expr { return call.Var }))
	}
	p.noteOrigins(n)
	h.Rows, h.cost = max(1, min(p.estimate(n), mostRows)), 0
	return n
}

// noteOrigins records which columns of n take their values from others.
func (p *estimator) noteOrigins(n Node) {
	var sources []*expr.Expr
	switch n := n.(type) {
	case *Aggregate:
		sources = lists.Map(n.Keys, func(key expr.Binding) *expr.Expr { return key.Expr })
	case *Append:
		sources = n.Inputs[0].Info().Columns
	case *SharedScan:
		sources = n.Shared.Root.Info().Columns
	}
	for i, source := range sources {
		p.origins[n.Info().Columns[i].ID] = p.origin(source)
	}
}

// origin returns the expression, mostly a table's column, whose values e has.
func (p *estimator) origin(e *expr.Expr) *expr.Expr {
	if e = uncast(e); e.Kind == expr.Var && p.origins[e.ID] != nil {
		return p.origins[e.ID]
	}
	return e
}

// valuesOf estimates how many values e takes in its table, or returns 0.
func (p *estimator) valuesOf(e *expr.Expr) float64 {
	e = p.origin(e)
	if known := p.scanned.of(e); known.unique || known.values > 0 {
		return cmp.Or(known.values, known.tableRows)
	}
	if p.samples.inUse() && p.leadingKey(e) != nil {
		return 1 / p.indexedEqual(e)
	}
	return p.sampledValues(e)
}

// groups estimates the combinations of values that keys have among some rows.
func (p *estimator) groups(rows float64, keys []*expr.Expr) float64 {
	combinations := 1.0
	for _, key := range keys {
		if combinations *= p.valuesOf(key); combinations == 0 {
			return rows * groupFraction
		} else if combinations >= rows {
			break
		}
	}
	return combinations * (1 - math.Exp(-rows/combinations))
}

// ownColumns returns the columns that an Expand or Write adds to those of its input.
func ownColumns(n Node) []*expr.Expr {
	switch n.(type) {
	case *Expand, *Write:
		return n.Info().Columns[len((*inputSlots(n)[0]).Info().Columns):]
	}
	return nil
}

// rewired is sized for a node whose input has been replaced, given its ownColumns from before.
func (p *estimator) rewired(n Node, own []*expr.Expr) Node {
	switch n.(type) {
	case *Expand, *Write:
		n.Info().Columns = slices.Concat((*inputSlots(n)[0]).Info().Columns, own)
	}
	return p.sized(n)
}

func joinColumns(kind expr.JoinKind, left, right Node) []*expr.Expr {
	switch kind {
	case expr.SemiJoin, expr.AntiJoin:
		return left.Info().Columns
	case expr.RightSemiJoin, expr.RightAntiJoin:
		return right.Info().Columns
	default:
		return slices.Concat(left.Info().Columns, right.Info().Columns)
	}
}

func (p *estimator) estimate(n Node) float64 {
	var input float64
	for _, slot := range inputSlots(n) {
		input += (*slot).Info().Rows
	}
	switch n := n.(type) {
	case *Scan:
		return p.scanRows(n)
	case *Search:
		return p.limited(n.Scan.Rows*p.jointSelectivity(slices.Concat(n.Filter.Conjuncts(), n.Late.Conjuncts()), columnsOf(n.Scan)), n.Limit)
	case *Values:
		return float64(len(n.Tuples))
	case *Stream:
		return streamRows
	case *SharedScan:
		return n.Shared.Root.Info().Rows
	case *WorkingScan:
		return workingRows
	case *Recursion:
		return input * workingRows
	case *Filter:
		if scan, ok := n.Input.(*Scan); ok && scan.byKey() {
			return input
		} else if ok {
			p.assumeOfScan(n.Condition.Conjuncts(), scan)
			return input * p.scanSelectivity(n.Condition.Conjuncts(), scan)
		}
		return input * p.selectivity(n.Condition, columnsOf(n.Input))
	case *Lookup:
		return input * equalFraction
	case *Expand:
		return input * p.setSize(n.Calls[0].Expr)
	case *Join:
		return p.joinSize(n)
	case *Apply:
		return joinRows(n.Kind, n.Left.Info().Rows, 0, n.Left.Info().Rows*n.Right.Info().Rows)
	case *Aggregate:
		return p.groups(input, n.Columns[:len(n.Keys)])
	case *Distinct:
		return p.groups(input, n.Keys)
	case *Limit:
		return p.limited(input, n.Limit)
	}
	return input
}

// byKey reports whether the scan looks its rows up in a unique index.
func (n *Scan) byKey() bool { return n.Access != nil && n.Access.Unique }

func (p *estimator) scanRows(n *Scan) float64 {
	if n.byKey() {
		return p.seeks(n.Access.Choices[0][0])
	}
	return float64(p.Rows(n.Table.OID))
}

func (p *estimator) limited(rows float64, limit *expr.Expr) float64 {
	if limit == nil || isNull(limit) {
		return rows
	}
	return min(rows, p.assume(assumption{subject: limit, estimate: func(p *estimator) float64 {
		switch count := p.peek(limit); {
		case count == nil:
			return setRows
		case count.IsNull(0):
			return mostRows
		default:
			return float64(max(0, types.Values[int64](count)[0]))
		}
	}}))
}

// setSize estimates the rows of a set-returning call or the elements of an array.
func (p *estimator) setSize(e *expr.Expr) float64 {
	switch {
	case e.Kind == expr.ArrayOf:
		return float64(len(e.Args))
	case e.Kind == expr.MapArray, expr.ReturnsSet(e) && len(e.Args) == 1 && e.Args[0].Type.Elem != nil:
		return p.setSize(e.Args[0])
	case expr.ReturnsSet(e) && len(e.Args) == 2 && isInt4Constant(e.Args[0]) && isInt4Constant(e.Args[1]):
		return float64(types.Values[int32](e.Args[1].Value)[0]) - float64(types.Values[int32](e.Args[0].Value)[0]) + 1
	case e.Kind == expr.Subplan && p.plan.Subplans[e.Index].Kind == expr.ArraySub:
		return p.plan.Subplans[e.Index].Root.Info().Rows
	case e.Type.Elem == nil:
		return setRows
	case !(varSet{}).covers(e):
		return storedElements
	}
	return p.assume(assumption{subject: e, estimate: func(p *estimator) float64 {
		if array := p.peek(e); array != nil && !array.IsNull(0) {
			return float64(types.Values[types.Array](array)[0].Len())
		}
		return setRows
	}})
}

func isInt4Constant(e *expr.Expr) bool { return isConst(e) && !isNull(e) && e.Type.Is(types.Int4) }

// selectivity estimates the fraction of rows, with the given columns, that meet a condition.
func (p *estimator) selectivity(c *expr.Expr, columns varSet) float64 {
	equal := func(operand *expr.Expr) float64 {
		if !columns.usedBy(operand) {
			return equalFraction
		}
		if values := p.valuesOf(operand); values > 0 {
			return 1 / values
		}
		return cmp.Or(p.indexedEqual(operand), equalFraction)
	}
	if fraction := p.counted(p.indexedComparison(c, columns)); fraction >= 0 {
		return fraction
	}
	fraction := 1.0
	switch {
	case c.Kind == expr.And:
		return p.jointSelectivity(c.Args, columns)
	case c.Kind == expr.Or:
		for _, arg := range c.Args {
			fraction *= 1 - p.selectivity(arg, columns)
		}
		return 1 - fraction
	case c.Kind == expr.Not:
		return 1 - p.selectivity(c.Args[0], columns)
	case isEquality(c):
		return min(equal(c.Args[0]), equal(c.Args[1]))
	case c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal:
		return min(equal(c.Args[0])*p.setSize(c.Args[1]), otherFraction)
	}
	return otherFraction
}
