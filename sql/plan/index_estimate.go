package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// boundedFraction is the guess for a range with two ends, which are mostly close together.
const boundedFraction = 0.005

// leadingKey is the first key of a B-tree index of all the rows of a table.
type leadingKey struct {
	key
	index     *catalog.Index
	tableRows float64
}

// noteIndexes records what the indexes of a new scan can tell of its columns.
func (p *planner) noteIndexes(scan *Scan, rows float64) {
	p.samples.note(scan, rows)
	for _, column := range scan.Columns {
		p.distinct[column.ID] = distinctValues{tableRows: rows}
	}
	for _, index := range scan.Table.Indexes {
		if !index.HasEntries() || index.Where != nil {
			continue
		}
		first := p.indexKeys(scan, index)[0]
		if rows >= probeCost { // in a smaller table, no choice matters
			p.leadingKeys = append(p.leadingKeys, leadingKey{first, index, rows})
		}
		if first.Kind == expr.Var && index.Unique && len(index.Keys) == 1 {
			p.distinct[first.ID] = distinctValues{rows, true}
		}
	}
}

func (p *planner) leadingKey(e *expr.Expr) *leadingKey {
	if i := slices.IndexFunc(p.leadingKeys, func(k leadingKey) bool { return k.is(e) }); i >= 0 {
		return &p.leadingKeys[i]
	}
	return nil
}

// indexedEqual returns the fraction of rows that share a value of e, if an index tells; or 0.
func (p *planner) indexedEqual(e *expr.Expr) float64 {
	k := p.leadingKey(e)
	if k == nil {
		return 0
	}
	rows, err := p.RowsPerValue(k.index)
	if err != nil {
		p.fail(err)
	}
	return rows / k.tableRows
}

// comparison is a condition that compares a leading key with a value from elsewhere.
type comparison struct {
	key      *leadingKey
	value    *expr.Expr
	outcomes expr.Comparison
}

func (p *planner) indexedComparison(c *expr.Expr, columns varSet) (found comparison) {
	if c.Kind != expr.Call || c.Func.Comparison == 0 {
		return found
	}
	for _, operand := range c.Args {
		if k := p.leadingKey(operand); k != nil {
			if value, outcomes := (matcher{planner: p, columns: columns}).compares(c, k.key); value != nil {
				return comparison{k, value, outcomes}
			}
		}
	}
	return found
}

// counted returns the fraction of rows that meet a comparison with a constant, or else -1.
func (p *planner) counted(c comparison) float64 {
	if c.key == nil || !isConst(c.value) || c.outcomes == expr.Equal && c.key.index.Unique {
		return -1
	}
	value, err := p.Evaluate(narrowed(c.value, c.key.Type.Underlying()))
	var rows int
	if err == nil {
		rows, err = p.RowsComparing(c.key.index, value, c.outcomes)
	}
	if err != nil {
		p.fail(err)
	}
	return min(1, float64(rows+1)/c.key.tableRows)
}

// jointSelectivity is the selectivity of an AND, in which the two ends of a range are not independent.
func (p *planner) jointSelectivity(conditions []*expr.Expr, columns varSet) float64 {
	fraction := 1.0
	open := map[*leadingKey]comparison{}
	for _, c := range conditions {
		end := p.indexedComparison(c, columns)
		side := end.outcomes &^ expr.Equal
		other, paired := open[end.key]
		switch {
		case side != expr.Less && side != expr.Greater || paired && other.outcomes&side != 0:
			fraction *= p.selectivity(c, columns)
		case !paired:
			open[end.key], fraction = end, fraction*p.selectivity(c, columns)
		default:
			if first, second := p.counted(other), p.counted(end); first > 0 && second > 0 {
				fraction *= max(first+second-1, 1/end.key.tableRows) / first
			} else {
				fraction *= boundedFraction / otherFraction
			}
		}
	}
	return fraction
}
