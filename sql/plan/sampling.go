package plan

import (
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// minSampledRows is the size of table from which a poor order of joins costs more than sampling does.
const minSampledRows = 4096

// samples stands in for statistics. It looks at a few rows of the tables, and only for a query that
// joins a large one.
type samples struct {
	scans, largest int
	passing        map[*expr.Expr]types.Selection // by condition; nil if it cannot be tested
}

// canSample reports whether a scan has rows to sample.
func canSample(scan *Scan, rows float64) bool { return rows > 0 && !catalog.IsSystem(scan.Table.OID) }

func (s *samples) note(scan *Scan, rows float64) {
	if canSample(scan, rows) {
		s.scans, s.largest = s.scans+1, max(s.largest, int(rows))
	}
}

func (s *samples) inUse() bool { return s.scans > 1 && s.largest >= minSampledRows }

// sampleOf returns the column of a table that e is, with at least one value; or nil.
func (p *estimator) sampleOf(e *expr.Expr) *scannedColumn {
	c := p.scanned.of(e)
	if e.Kind != expr.Var || !p.samples.inUse() || c.position < 0 || !canSample(c.scan, c.tableRows) {
		return nil
	}
	if c.sample == nil {
		c.sample = p.Sample(c.scan.Table.OID, int(c.position))
	}
	if c.sample.Len() == 0 {
		return nil
	}
	return c
}

// sampledValues estimates how many values e takes, if it is a column; or returns 0.
func (p *estimator) sampledValues(e *expr.Expr) float64 {
	c := p.sampleOf(uncast(e))
	if c == nil {
		return 0
	}
	if c.sampledValues == 0 {
		counts, key, once := map[string]int{}, []byte(nil), 0.0
		for row := range c.sample.Len() {
			key = c.sample.AppendKey(key[:0], row)
			counts[string(key)]++
		}
		for _, count := range counts {
			if count == 1 {
				once++
			}
		}
		// The estimator of Haas and Stokes: the more values are seen only once, the more have been missed.
		n := float64(c.sample.Len())
		c.sampledValues = n * float64(len(counts)) / (n - once + once*n/c.tableRows)
	}
	return c.sampledValues
}

// isCheapTest reports whether a node only compares, matches or converts.
func isCheapTest(e *expr.Expr) bool {
	switch f := e.Func; {
	case e.Kind == expr.Subplan || e.Kind == expr.Let || e.Kind == expr.MapArray:
		return false
	case f == nil:
		return true
	default:
		return f.OID == 0 && f.Volatility != expr.Volatile && (f.Symbol != "" && f.Result.Is(types.Bool) || looksInside(e) || builtin.Of(f).CastContext != 0)
	}
}

// sampledRows returns the rows of a scan's sample that meet a condition, or nil if it cannot tell.
func (p *estimator) sampledRows(c *expr.Expr, scan *Scan) types.Selection {
	rows, known := p.samples.passing[c]
	if known || !p.samples.inUse() {
		return rows
	}
	layout := varSet{}.addFree(nil, c)
	isCostly := func(e *expr.Expr) bool { return !isCheapTest(e) && (!(varSet{}).covers(e) || !isRepeatable(e)) }
	if test := p.withValues(c); test != nil && len(layout) > 0 && columnsOf(scan).covers(c) && !c.Contains(isCostly) &&
		!slices.ContainsFunc(layout, func(v *expr.Expr) bool { return p.sampleOf(v) == nil }) {
		var batch types.Batch
		for _, v := range layout {
			values := p.sampleOf(v).sample
			batch = types.Batch{Columns: append(batch.Columns, values), Rows: types.FirstRows(values.Len())}
		}
		if passed, err := p.Select(test, layout, &batch); err == nil { // the statement may never test a row that fails
			rows = append(types.Selection{}, passed...)
		}
	}
	if p.samples.passing == nil {
		p.samples.passing = map[*expr.Expr]types.Selection{}
	}
	p.samples.passing[c] = rows
	return rows
}

// scanSelectivity is the selectivity of conditions on the rows of a scan.
func (p *estimator) scanSelectivity(conditions []*expr.Expr, scan *Scan) float64 {
	columns := columnsOf(scan)
	if !p.samples.inUse() {
		return p.jointSelectivity(conditions, columns)
	}
	sampled, others := partition(conditions, func(c *expr.Expr) bool {
		return p.indexedComparison(c, columns).key == nil && p.sampledRows(c, scan) != nil
	})
	if len(sampled) == 0 {
		return p.jointSelectivity(conditions, columns)
	}
	passing := slices.Clone(p.sampledRows(sampled[0], scan))
	for _, c := range sampled[1:] {
		passing = slices.DeleteFunc(passing, func(row int32) bool {
			_, passes := slices.BinarySearch(p.sampledRows(c, scan), row)
			return !passes
		})
	}
	size := float64(p.sampleOf(varSet{}.addFree(nil, sampled[0])[0]).sample.Len())
	fraction := float64(len(passing)) / size
	if len(passing) == 0 {
		fraction = min(0.5/size, p.jointSelectivity(sampled, columns))
	}
	return fraction * p.jointSelectivity(others, columns)
}
