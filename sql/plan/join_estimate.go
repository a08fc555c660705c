package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// pairing is a condition of a join, and what is known of how many pairs of rows meet it.
type pairing struct {
	condition *expr.Expr
	hashable  bool
	share     float64 // of the pairs, unless it is hashable
	// The rest is for an equality.
	values     float64 // that its operands take, or 0
	tables     [2]*Scan
	smallerHas float64 // how many rows the smaller of those has
}

func (p *estimator) pairingOf(c *expr.Expr) pairing {
	known, ok := p.pairings[c]
	if ok {
		return known
	}
	if known = (pairing{condition: c, hashable: isHashable(c)}); !known.hashable {
		known.share = p.selectivity(c, setOf(varSet{}.addFree(nil, c)))
	} else if isEquality(c) {
		a, b := p.scanned.of(p.origin(c.Args[0])), p.scanned.of(p.origin(c.Args[1]))
		known.tables, known.smallerHas = [2]*Scan{a.scan, b.scan}, min(a.tableRows, b.tableRows)
		for i, side := range []*scannedColumn{a, b} {
			if side.unique || !a.unique && !b.unique {
				known.values = max(known.values, p.valuesOf(c.Args[i]))
			}
		}
	}
	p.pairings[c] = known
	return known
}

func (c pairing) hasTablesOf(other pairing) bool {
	return c.tables == other.tables || c.tables == [2]*Scan{other.tables[1], other.tables[0]}
}

// matches estimates the pairs of rows that meet the conditions. The equalities between two tables are
// taken to follow a foreign key into the smaller, unless their columns are known to have fewer values, or more.
func matches(left, right float64, conditions []pairing) float64 {
	pairs, measured, guessed := left*right, 1.0, 1.0
	for i, c := range conditions {
		isCounted := func(earlier pairing) bool { return earlier.values > 0 && c.hasTablesOf(earlier) }
		switch {
		case !c.hashable:
			pairs *= c.share
		case c.values == 0:
			guessed = max(guessed, c.smallerHas, min(left, right))
		case !slices.ContainsFunc(conditions[:i], isCounted):
			combinations, most := 1.0, c.smallerHas
			for _, other := range conditions[i:] {
				if isCounted(other) {
					combinations, most = combinations*other.values, max(most, other.values)
				}
			}
			measured *= min(combinations, most)
		}
	}
	return pairs / max(measured, guessed)
}

func joinRows(kind expr.JoinKind, left, right, matches float64) float64 {
	switch kind {
	case expr.LeftJoin:
		return max(left, matches)
	case expr.RightJoin:
		return max(right, matches)
	case expr.FullJoin:
		return max(left, right, matches)
	case expr.SemiJoin: // as if the matches fell on rows at random
		return left * (1 - math.Exp(-matches/left))
	case expr.AntiJoin:
		return left / 2
	default:
		return matches
	}
}

func (p *estimator) joinSize(n *Join) float64 {
	left, right := n.Left.Info().Rows, n.Right.Info().Rows
	return joinRows(n.Kind, left, right, matches(left, right, lists.Map(n.Condition.Conjuncts(), p.pairingOf)))
}
