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
	equalFraction = 0.05
	otherFraction = 1.0 / 3
	groupFraction = 0.1
	setRows       = 100 // of a set-returning function
	workingRows   = 10
	streamRows    = 1000
	mostRows      = 1e18
)

// distinctValues is what is known of how many values a table's column has.
type distinctValues struct {
	tableRows float64
	unique    bool
}

// sized completes the header of n from its inputs.
func (p *planner) sized(n Node) Node {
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
	h.Rows = max(1, min(p.estimate(n), mostRows))
	return n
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
func (p *planner) rewired(n Node, own []*expr.Expr) Node {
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

func (p *planner) estimate(n Node) float64 {
	var input float64
	for _, slot := range inputSlots(n) {
		input += (*slot).Info().Rows
	}
	switch n := n.(type) {
	case *Scan:
		return p.scanRows(n)
	case *Search:
		return limited(n.Scan.Rows*p.jointSelectivity(slices.Concat(n.Filter.Conjuncts(), n.Late.Conjuncts()), columnsOf(n.Scan)), n.Limit)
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
			return input * p.scanSelectivity(n.Condition, scan)
		}
		return input * p.selectivity(n.Condition, columnsOf(n.Input))
	case *Lookup:
		return input * equalFraction
	case *Expand:
		return input * setSize(n.Calls[0].Expr)
	case *Join:
		return joinRows(n.Kind, n.Left.Info().Rows, n.Right.Info().Rows, p.matches(n.Left, n.Right, n.Condition.Conjuncts()))
	case *Apply:
		return joinRows(n.Kind, n.Left.Info().Rows, 0, n.Left.Info().Rows*n.Right.Info().Rows)
	case *Aggregate:
		if len(n.Keys) == 0 {
			return 1
		}
		return input * groupFraction
	case *Distinct:
		return input * groupFraction
	case *Limit:
		return limited(input, n.Limit)
	}
	return input
}

// byKey reports whether the scan looks its rows up in a unique index.
func (n *Scan) byKey() bool { return n.Access != nil && n.Access.Unique }

func (p *planner) scanRows(n *Scan) float64 {
	if n.byKey() {
		return n.Access.Choices[0][0].size()
	}
	return float64(p.Rows(n.Table.OID))
}

func limited(rows float64, limit *expr.Expr) float64 {
	if count, known := constantCount(limit); known {
		return min(rows, float64(count))
	}
	if limit != nil {
		return min(rows, setRows)
	}
	return rows
}

// setSize estimates the rows of a set-returning call or the elements of an array.
func setSize(e *expr.Expr) float64 {
	switch {
	case isConst(e) && !isNull(e) && e.Type.Elem != nil:
		return float64(types.Values[types.Array](e.Value)[0].Elements.Len())
	case e.Kind == expr.ArrayOf:
		return float64(len(e.Args))
	case expr.ReturnsSet(e) && len(e.Args) == 2 && isInt4Constant(e.Args[0]) && isInt4Constant(e.Args[1]):
		return float64(types.Values[int32](e.Args[1].Value)[0]) - float64(types.Values[int32](e.Args[0].Value)[0]) + 1
	}
	return setRows
}

func isInt4Constant(e *expr.Expr) bool { return isConst(e) && !isNull(e) && e.Type.Is(types.Int4) }

func joinRows(kind expr.JoinKind, left, right, matches float64) float64 {
	switch kind {
	case expr.LeftJoin:
		return max(left, matches)
	case expr.RightJoin:
		return max(right, matches)
	case expr.FullJoin:
		return max(left, right, matches)
	case expr.SemiJoin:
		return min(left, matches)
	case expr.AntiJoin:
		return left / 2
	default:
		return matches
	}
}

// matches estimates the pairs of rows that meet the conditions. The equalities are taken to follow
// a foreign key: into a unique column if there is one, or else into the smaller table,
// unless samples show that the columns have fewer values than that.
func (p *planner) matches(left, right Node, conditions []*expr.Expr) float64 {
	leftRows, rightRows := left.Info().Rows, right.Info().Rows
	pairs, values, combinations := leftRows*rightRows, 1.0, 1.0
	for _, c := range conditions {
		if !isEquality(c) {
			pairs *= otherFraction
			continue
		}
		a, b := p.distinct[uncast(c.Args[0]).ID], p.distinct[uncast(c.Args[1]).ID]
		switch {
		case a.unique && b.unique:
			values = max(values, a.tableRows, b.tableRows)
		case a.unique:
			values = max(values, a.tableRows)
		case b.unique:
			values = max(values, b.tableRows)
		default:
			values = max(values, min(a.tableRows, b.tableRows), min(leftRows, rightRows))
			if x, y := p.sampledValues(c.Args[0]), p.sampledValues(c.Args[1]); x > 0 && y > 0 {
				combinations *= max(x, y)
				continue
			}
		}
		combinations = math.Inf(1)
	}
	return pairs / min(values, combinations)
}

// selectivity estimates the fraction of rows, with the given columns, that meet a condition.
func (p *planner) selectivity(c *expr.Expr, columns varSet) float64 {
	equal := func(operand *expr.Expr) float64 {
		known := p.distinct[uncast(operand).ID]
		if !columns.usedBy(operand) {
			return equalFraction
		}
		if known.unique {
			return 1 / max(1, known.tableRows)
		}
		if fraction := p.indexedEqual(operand); fraction > 0 {
			return fraction
		}
		return 1 / cmp.Or(p.sampledValues(operand), 1/equalFraction)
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
		return min(equal(c.Args[0])*setSize(c.Args[1]), otherFraction)
	}
	return otherFraction
}
