package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// RowsPerSkip is the fewest rows that a value of an index's first key must have for seeking it to beat a scan.
const RowsPerSkip = 2000

// Skip stands for each of the few values that a column has.
type Skip struct {
	Position int // in the table
	Type     *types.Type
}

func (r *IndexRange) skips() bool { return len(r.Probes) > 0 && r.Probes[0].Each != nil }

// skippingRanges returns those that leave the first key open and restrict the next, by conditions that
// the direct ranges do not use. They are too costly for lookups, so outer variables do not count.
func (p *estimator) skippingRanges(scan *Scan, conditions []*expr.Expr, direct []*IndexRange) (all []*IndexRange) {
	if scan.Sample != nil || scan.Rows < RowsPerSkip || catalog.IsSystem(scan.Table.OID) {
		return nil
	}
	for _, index := range scan.indexes {
		first := index.keys[0]
		if len(index.keys) < 2 || !index.HasEntries() || index.where != nil || first.def.Expr != nil {
			continue
		}
		columns := setOf(scan.Columns)
		unused, _ := partition(conditions, func(c *expr.Expr) bool {
			return columns.covers(c) && !slices.ContainsFunc(direct, func(r *IndexRange) bool { return slices.Contains(r.used, c) })
		})
		r := &IndexRange{Index: index.Index, Probes: []Probe{{Each: &Skip{scan.Table.Position(first.def.Column), first.Type}}}}
		matcher{&p.inspector, columns, unused}.restrict(r, index.keys[1:])
		if len(r.used) > 0 && p.indexedEqual(first.Expr)*scan.Rows >= RowsPerSkip {
			all = append(all, r)
		}
	}
	return all
}
