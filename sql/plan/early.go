package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// A LIMIT without an order, or an EXISTS, reads only a share of the rows of the joins beneath it. A few
// lookups may then cost less than a hash table. For all the rows they cost far more, so the share must not rest
// on a guess at how many rows a condition drops.

// expectFirst notes that only so many rows of n are read. A node that runs again and again is left
// out, as one hash table serves all its runs.
func (p *planner) expectFirst(n Node, rows float64) {
	if all := n.Info().Rows; rows < all && len(Outer(n)) == 0 {
		p.expectShare(n, rows/all)
	}
}

// firstRowOf returns n with a limit of one row.
func (p *planner) firstRowOf(n Node) Node {
	return p.sized(&Limit{Input: n, Limit: expr.NewConst(types.Int8.Column(1))})
}

// hasOneGroup reports whether conditions on a table fix all the keys of n.
func (p *planner) hasOneGroup(n *Distinct) bool {
	line, ok := pipelineAt(&n.Input)
	if !ok || p.hasVolatile(n) {
		return false
	}
	m := matcher{&p.inspector, columnsOf(line.scan), line.conditions()}
	return !slices.ContainsFunc(n.Keys, func(key *expr.Expr) bool { return !m.fixes(line.resolve(key)) })
}

// spanned estimates how many rows a limit and an offset read.
func (p *planner) spanned(limit, offset *expr.Expr) float64 {
	rows := p.limited(math.Inf(1), limit)
	if offset != nil {
		rows += p.limited(math.Inf(1), offset)
	}
	return rows
}

// expectShare notes the share of its rows that is read of n, and of the inputs that it streams. A
// share of 0 takes the note back.
func (p *planner) expectShare(n Node, share float64) {
	p.shares[n] = share
	switch n := n.(type) {
	case *Project, *Append:
		for _, input := range Inputs(n) {
			p.expectShare(input, share)
		}
	case *Apply:
		if n.Kind == expr.LeftJoin {
			p.expectShare(n.Left, share)
		}
	}
}

// rowsRead estimates how many of the rows of n are asked for.
func (p *planner) rowsRead(n Node) float64 {
	if share := p.shares[n]; share > 0 {
		return max(1, share*n.Info().Rows)
	}
	return n.Info().Rows
}

// earlyLookups is bestLookups for a join of which a share is read, and so that share of one side. If it
// finds none, it passes the share on to the side that will probe the hash table.
func (p *planner) earlyLookups(n *Join) (way *Apply, cost float64) {
	share := p.shares[n]
	if share == 0 || p.driven[n] || n.Kind == expr.AntiJoin || p.hasVolatile(n) {
		return nil, 0
	}
	_, _, others := p.joinKeys(n)
	ways := slices.DeleteFunc(p.waysToLookUp(n), func(way *Apply) bool {
		return way.Kind != n.Kind || n.Kind != expr.LeftJoin && (len(others) > 0 || !p.isMeasured(way.Right))
	})
	for i, way := range ways {
		p.expectShare(way.Left, share)
		if way, cost = p.bestLookups(n, ways[i:i+1]); way != nil {
			return way, cost
		}
		p.expectShare(ways[i].Left, 0)
	}
	for _, way := range ways {
		if way.Left.Info().Rows > way.Right.Info().Rows {
			p.expectShare(way.Left, share)
		}
	}
	return nil, 0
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
