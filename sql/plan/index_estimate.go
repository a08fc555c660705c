package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// boundedFraction is the guess for a range with two ends, which are mostly close together.
const boundedFraction = 0.005

// minCountedRows is the size of table below which no choice matters.
const minCountedRows = 100

// leadingKey is the first key of a B-tree index of all the rows of a table.
type leadingKey struct {
	key
	index     *catalog.Index
	tableRows float64
	share     float64 // of the rows that have one value, once it has been asked for
}

func (k *leadingKey) isUnique() bool { return k.index.Unique && len(k.index.Keys) == 1 }

// noteScan records what samples and indexes can tell of the columns of a new scan.
func (p *estimator) noteScan(scan *Scan, rows float64) {
	p.samples.note(scan, rows)
	p.scanned.add(scan, 0, rows)
	for _, index := range scan.indexes {
		if !index.HasEntries() || index.Where != nil {
			continue
		}
		first := &leadingKey{key: index.keys[0], index: index.Index, tableRows: rows}
		if rows >= minCountedRows {
			p.leadingKeys = append(p.leadingKeys, first)
		}
		if first.Kind == expr.Var && first.isUnique() {
			p.scanned.of(first.Expr).unique = true
		}
	}
}

func (p *estimator) leadingKey(e *expr.Expr) *leadingKey {
	if i := slices.IndexFunc(p.leadingKeys, func(k *leadingKey) bool { return k.is(e) }); i >= 0 {
		return p.leadingKeys[i]
	}
	return nil
}

// indexedEqual returns the fraction of rows that share a value of e, if an index tells; or 0.
func (p *estimator) indexedEqual(e *expr.Expr) float64 {
	k := p.leadingKey(e)
	if k == nil {
		return 0
	}
	if k.share == 0 {
		rows, err := p.RowsPerValue(k.index)
		if err != nil {
			p.fail(err)
		}
		k.share = rows / k.tableRows
	}
	return k.share
}

// comparison is a condition that compares a leading key with a value from elsewhere.
type comparison struct {
	key      *leadingKey
	value    *expr.Expr
	outcomes expr.Comparison
	list     bool // value is an array, of whose elements the key is to equal one
}

func (p *estimator) indexedComparison(c *expr.Expr, columns varSet) (found comparison) {
	m := matcher{inspector: &p.inspector, columns: columns}
	if c.Kind == expr.AnyOf && c.Func.Comparison == expr.Equal && m.isFixed(c.Args[1]) {
		return comparison{p.leadingKey(c.Args[0]), c.Args[1], expr.Equal, true}
	}
	if c.Kind != expr.Call || c.Func.Comparison == 0 {
		return found
	}
	for _, operand := range c.Args {
		if k := p.leadingKey(unwidened(operand)); k != nil {
			if value, outcomes := m.compares(c, k.key); value != nil {
				return comparison{k, value, outcomes, false}
			}
		}
	}
	return found
}

// counted returns the fraction of rows that meet a comparison with a known value, or else -1.
func (p *estimator) counted(c comparison) float64 {
	const mostTried = 8
	if c.key == nil || (c.list || c.value.Contains(varies)) && !p.samples.inUse() {
		return -1
	}
	if c.outcomes == expr.Equal && c.key.isUnique() {
		if c.list {
			return min(1, p.setSize(c.value)/c.key.tableRows)
		}
		return 1 / c.key.tableRows
	}
	narrow := narrowed
	if c.list {
		narrow = narrowedElements
	}
	values := p.peek(narrow(c.value, c.key.Type.Underlying()))
	if values == nil || values.IsNull(0) {
		return -1
	}
	if c.list {
		values = types.Values[types.Array](values)[0].Elements()
	}
	rows, tried := 1.0, min(values.Len(), mostTried)
	for i := range tried {
		at := i * values.Len() / tried
		rows += p.countEntries(c.key, values.Clone(at, at+1), c.outcomes) * float64(values.Len()) / float64(tried)
	}
	return min(1, rows/c.key.tableRows)
}

func (p *estimator) countEntries(k *leadingKey, value *types.Column, outcomes expr.Comparison) float64 {
	if value.IsNull(0) {
		return 0
	}
	rows, err := p.RowsComparing(k.index, value, outcomes)
	if err != nil {
		p.fail(err)
	}
	return float64(rows)
}

// jointSelectivity is the selectivity of an AND, in which the two ends of a range are not independent.
func (p *estimator) jointSelectivity(conditions []*expr.Expr, columns varSet) float64 {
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
