package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// The driver of a bounded sort is a table beneath it whose first rows, in the sort's order, give all
// the first rows of the sort. It has the sort's leading keys; if not all, the rows that tie are needed too.

const (
	// maxTies is how many rows of a driver may be expected to tie.
	maxTies = 100
	// leastShare of a sample must pass a filter above an outer join, as it says nothing of padded rows.
	leastShare = 0.1
)

// leftSide returns the input of a join or filter whose rows come out in its own order, or nil.
func leftSide(n Node) *Node {
	switch n := n.(type) {
	case *Filter:
		if _, isScan := n.Input.(*Scan); !isScan {
			return &n.Input
		}
	case *Apply:
		return &n.Left
	case *Join:
		if _, keepsLeft := mirrored[n.Kind]; keepsLeft && n.Kind != expr.FullJoin {
			return &n.Left
		}
	}
	return nil
}

// leadingKeysOf returns those of the first keys that are columns of n.
func leadingKeysOf(n Node, keys []expr.SortKey) []expr.SortKey {
	columns := columnsOf(n)
	if i := slices.IndexFunc(keys, func(key expr.SortKey) bool { return !columns.has(key.Expr) }); i >= 0 {
		return keys[:i]
	}
	return keys
}

// groupedInput returns the input of a node that makes a row of each group, and those leading keys on
// that input which all the rows of a group share; or nil.
func groupedInput(n Node, keys []expr.SortKey) (input *Node, below []expr.SortKey) {
	grouping := substitution{}
	switch n := n.(type) {
	case *Distinct:
		input, grouping = &n.Input, substitute(n.Keys, n.Keys)
	case *Aggregate:
		for _, key := range slices.Concat(n.Keys, n.dependent) {
			if n.Sets == nil {
				input, grouping[key.Var.ID] = &n.Input, key.Expr
			}
		}
	}
	for _, key := range keys {
		if key.Expr = grouping[key.Expr.ID]; key.Expr == nil || key.Expr.Kind != expr.Var {
			break
		}
		below = append(below, key)
	}
	if below == nil {
		return nil, nil
	}
	return input, below
}

// driverOf returns where a sort's driver would hang, the sort's keys there, and whether rows are grouped between.
func driverOf(sort *Sort) (slot *Node, keys []expr.SortKey, grouped bool) {
	for slot, keys = &sort.Input, sort.Keys; ; {
		_, below := belowProjects(slot)
		if input, same := groupedInput(*below, keys); input != nil {
			slot, keys, grouped = input, same, true
		} else if left := leftSide(*below); left != nil && len(leadingKeysOf(*left, keys)) > 0 {
			slot, keys = left, leadingKeysOf(*left, keys)
		} else {
			return slot, keys, grouped
		}
	}
}

// expectFew makes the joins beneath a bounded sort count on few rows from a driver, where that pays.
func (p *planner) expectFew(sort *Sort) {
	if _, direct := pipelineAt(&sort.Input); sort.Limit != nil && !direct && len(Outer(sort)) == 0 && !p.hasVolatile(sort) {
		p.expect(firstRows{p.spanned(sort.Limit, sort.Offset), sort.Keys, sort}, &sort.Input)
	}
}

func (n *Sort) drive() *expr.Expr {
	n.Driver = new(*n.Limit)
	return n.Driver
}

func isApply(n Node) bool {
	_, ok := n.(*Apply)
	return ok
}

// firstRows is how many rows are wanted, by which keys.
type firstRows struct {
	rows float64
	keys []expr.SortKey
	sort *Sort // nil if ties are wanted too
}

// byLeading returns the same for some of the leading keys, unless too many rows would tie.
func (p *planner) byLeading(keys []expr.SortKey, want firstRows) (_ firstRows, ok bool) {
	if len(keys) == len(want.keys) {
		return firstRows{want.rows, keys, want.sort}, true
	}
	return firstRows{want.rows, keys, nil}, len(keys) > 0 && p.rowsPerValue(keys[0].Expr) <= maxTies
}

// expect notes that only the first rows of a slot are wanted, and reports whether indexes can find those.
func (p *planner) expect(want firstRows, slot *Node) (found bool) {
	if want, found = p.byLeading(leadingKeysOf(*slot, want.keys), want); !found {
		return false
	}
	_, below := belowProjects(slot)
	switch n := (*below).(type) {
	case *Distinct, *Aggregate:
		input, keys := groupedInput(n, want.keys)
		grouped, ok := p.byLeading(keys, want)
		grouped.sort = nil
		found = ok && p.expect(grouped, input)
	case *Append:
		found = p.expectOfParts(want, slot)
	case *Apply:
		found = n.Kind == expr.LeftJoin && p.expect(want, &n.Left)
	case *Join:
		if found = n.Kind != expr.FullJoin && p.expectThrough(want, n, &n.Left, n.Right); !found && n.Kind == expr.InnerJoin {
			if found = p.expectThrough(want, n, &n.Right, n.Left); found {
				n.Left, n.Right = n.Right, n.Left
			}
		}
	case *Filter:
		if filteredScan(n) != nil {
			found = p.hasOrder(*slot, want.keys)
		} else if share := p.sampledShare(n.Condition); share >= leastShare {
			want.rows /= share
			found = p.expect(want, &n.Input)
		}
	default:
		found = p.hasOrder(*slot, want.keys)
	}
	if found {
		p.shares[*slot] = min(1, want.rows/(*slot).Info().Rows)
	}
	return found
}

// expectOfParts makes a UNION ALL beneath joins the driver, by a sort of its own.
func (p *planner) expectOfParts(want firstRows, slot *Node) bool {
	all, ok := (*slot).(*Append)
	lacksOrder := func(input Node) bool {
		return !p.hasOrder(input, withExprs(want.keys, lists.Map(sortExprs(want.keys), substitute(all.Columns, input.Info().Columns).apply)))
	}
	if !ok || want.sort == nil || slot == &want.sort.Input || slices.ContainsFunc(all.Inputs, lacksOrder) {
		return false
	}
	*slot = p.sized(&Sort{Input: all, Keys: want.keys, Limit: want.sort.drive(), Offset: want.sort.Offset})
	return true
}

// expectThrough is expect for one side of a join. It must be no mere guess how many rows it takes to get
// one through, as all of them would cost far more than a hash join.
func (p *planner) expectThrough(want firstRows, join *Join, side *Node, other Node) bool {
	all, rows := (*side).Info().Rows, want.rows
	switch {
	case !columnsOf(*side).has(want.keys[0].Expr):
		return false
	case join.Kind == expr.LeftJoin:
	case !p.isMeasured(other):
		return false
	case join.Kind == expr.AntiJoin:
		rows /= p.unmatchedShare(join)
	default:
		rows *= max(1, all/join.Rows)
	}
	unindexed := p.cost(other) + max(other.Info().Rows*buildCost, p.matchingCostOf(join, rows, other.Info().Rows))
	cost := rows*FetchCost + min(unindexed, p.lookupCost(other, join.Condition.Conjuncts()).of(rows))
	if want.rows = rows; rows >= all || cost > p.cost(join) || !p.expect(want, side) {
		return false
	}
	p.driven[join] = true
	return true
}

// isMeasured reports whether n is tables and their joins, of whose filters indexes or samples tell how many rows pass.
func (p *planner) isMeasured(n Node) bool {
	if line, ok := pipelineAt(&n); ok {
		columns := columnsOf(line.scan)
		return !slices.ContainsFunc(line.conditions(), func(c *expr.Expr) bool {
			return p.counted(p.indexedComparison(c, columns)) < 0 && p.sampledRows(c, line.scan) == nil
		})
	}
	_, below := belowProjects(&n)
	join, ok := (*below).(*Join)
	if !ok || join.Kind == expr.AntiJoin {
		return false
	}
	_, _, others := p.joinKeys(join)
	return p.isMeasured(join.Left) && (join.Kind == expr.LeftJoin || len(others) == 0 && p.isMeasured(join.Right))
}
