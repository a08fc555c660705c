package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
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

// spanned estimates how many rows a limit reads.
func spanned(n *Limit) float64 {
	rows := limited(math.Inf(1), n.Limit)
	if n.Offset != nil {
		rows += limited(math.Inf(1), n.Offset)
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

// byEarlyLookups returns a join of which a share is read as lookups for that share of one side, or nil.
// It then passes the share on to the side that will probe the hash table.
func (p *planner) byEarlyLookups(n *Join) Node {
	share := p.shares[n]
	if share == 0 || n.Kind == expr.FullJoin || n.Kind == expr.AntiJoin || p.hasVolatile(n) {
		return nil
	}
	sides := [][2]Node{{n.Left, n.Right}}
	if n.Kind == expr.InnerJoin {
		sides = append(sides, [2]Node{n.Right, n.Left})
	}
	if _, _, others := p.joinKeys(n); n.Kind != expr.LeftJoin {
		sides = slices.DeleteFunc(sides, func(side [2]Node) bool { return len(others) > 0 || !p.isSampled(side[1]) })
	}
	for _, side := range sides {
		p.expectShare(side[0], share)
		if apply := p.byKeyLookups(n.Kind, side[0], side[1], n.Condition.Conjuncts()); apply != nil {
			return apply
		}
		p.expectShare(side[0], 0)
	}
	for _, side := range sides {
		if side[0].Info().Rows > side[1].Info().Rows {
			p.expectShare(side[0], share)
		}
	}
	return nil
}
