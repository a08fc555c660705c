package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/storage/catalog"
)

// minFedRows is the size of table from which a scan may take longer than weighing a feed.
const minFedRows = 2048

// Feed stands for the keys in the hash table of a join, which drops the left rows that have none of
// them. A scan within its Left may thus look those keys up instead. Whether that pays is settled when it runs.
type Feed struct {
	// Keys are outer variables of the ranges that are fed, and take the values of each key in turn.
	Keys []*expr.Expr
}

// FedRange is a range that holds all the wanted rows for one key of a feed.
type FedRange struct {
	*IndexRange
	Feed *Feed
	// Share is the part of the table that can be fetched in the time that all of it takes to get to the join.
	Share float64
}

func (p *planner) mayFeed(n *Join) bool { return len(Outer(n)) == 0 && !p.hasVolatile(n) }

// feed offers the keys of a hash join to the scans that probe it.
func (p *planner) feed(n *Join) {
	keepsAll := n.Kind == expr.LeftJoin || n.Kind == expr.FullJoin || n.Kind == expr.AntiJoin
	if keepsAll || len(n.LeftKeys) == 0 || p.samples.largest < minFedRows || !p.mayFeed(n) {
		return
	}
	n.Feed = &Feed{Keys: lists.Map(n.RightKeys, newVarFor)}
	equalities := make([]*expr.Expr, len(n.LeftKeys))
	for i, key := range n.LeftKeys {
		equalities[i] = equality(key, n.Feed.Keys[i])
	}
	if !p.offer(n.Feed, n.Left, equalities, nil, scanCost+probeCost) {
		n.Feed = nil
	}
}

// offer takes the equalities of a feed down to the scans that have their columns, and reports whether
// any has an index for them. A row of n is to meet conditions, and costs so much on its way up.
func (p *planner) offer(f *Feed, n Node, equalities, conditions []*expr.Expr, cost float64) (taken bool) {
	columns := columnsOf(n)
	columns.add(f.Keys...)
	if equalities, _ = partition(equalities, columns.covers); len(equalities) == 0 {
		return false
	}
	switch n := n.(type) {
	case *Scan:
		return p.offerToScan(f, n, equalities, conditions, cost)
	case *Search: // of the join that narrows it
		return p.offerToScan(f, n.Scan, equalities, n.Filter.Conjuncts(), cost)
	case *Filter:
		own := n.Condition.Conjuncts()
		return p.offer(f, n.Input, equalities, own, cost+p.testCost(own))
	case *Append:
		for _, input := range n.Inputs {
			taken = p.offer(f, input, lists.Map(equalities, substitute(n.Columns, input.Info().Columns).apply), nil, cost) || taken
		}
	case *Join:
		if n.Kind != expr.RightJoin && n.Kind != expr.FullJoin {
			taken = p.offer(f, n.Left, equalities, nil, cost)
		}
		if n.Kind != expr.LeftJoin && n.Kind != expr.FullJoin {
			taken = p.offer(f, n.Right, equalities, nil, cost+buildCost) || taken
		}
	case *Apply:
		return p.offer(f, n.Left, equalities, nil, cost+seekCost)
	case *Project, *Aggregate, *Distinct, *Window, *Sort:
		if sort, ok := n.(*Sort); !ok || sort.Needed().Limit == nil && !sort.searched {
			passing, _ := p.passing(n, equalities)
			return p.offer(f, Inputs(n)[0], passing, nil, cost+rowCost(n))
		}
	}
	return taken
}

func (p *planner) offerToScan(f *Feed, scan *Scan, equalities, conditions []*expr.Expr, cost float64) bool {
	if scan.Rows < minFedRows || scan.byKey() || catalog.IsSystem(scan.Table.OID) {
		return false
	}
	// Of the conditions on one key an index serves the first, and no subquery is to run for each key.
	all := slices.DeleteFunc(slices.Concat(equalities, conditions), hasSubplan)
	ranges, _ := partition(slices.Concat(p.tidRanges(scan, all), p.ranges(scan, all)), func(r *IndexRange) bool {
		return slices.ContainsFunc(r.used, func(c *expr.Expr) bool { return slices.Contains(equalities, c) })
	})
	if len(ranges) == 0 {
		return false
	}
	if scan.Access == nil {
		scan.Access = &Access{}
	}
	best := slices.MaxFunc(ranges, func(a, b *IndexRange) int { return len(a.used) - len(b.used) })
	scan.Access.Fed = append(scan.Access.Fed, FedRange{best, f, cost / (cost + FetchCost)})
	return true
}
