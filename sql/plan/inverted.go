package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/terms"
)

// TermSearch is the rows in which one key of an inverted index meets what Test makes of Operand.
type TermSearch struct {
	Key     int
	Test    terms.Test
	Operand *expr.Expr
	// implies is a condition that holds for those rows if what Test makes is exact.
	implies *expr.Expr
}

// termRanges returns a range for each condition that an inverted index serves.
func (p *estimator) termRanges(scan *Scan, conditions []*expr.Expr) (all []*IndexRange) {
	for _, index := range scan.indexes {
		if !index.IsInverted() || scan.Sample != nil {
			continue
		}
		m, whole := matcher{&p.inspector, setOf(scan.Columns), conditions}, IndexRange{Index: index.Index}
		if !m.implies(&whole, index.where) {
			continue
		}
		for _, c := range conditions {
			if search := m.termSearch(c, index.keys); search != nil {
				all = append(all, &IndexRange{Index: index.Index, Guard: whole.Guard, Terms: search, used: append([]*expr.Expr{c}, whole.used...)})
			}
		}
	}
	return all
}

func (m matcher) termSearch(c *expr.Expr, keys []key) *TermSearch {
	if c.Kind != expr.Call && c.Kind != expr.AnyOf || c.Func.OID != 0 || len(c.Args) != 2 {
		return nil
	}
	for side, indexed := range c.Args {
		test, operand := terms.TestFor(c.Func.Name, side), c.Args[1-side]
		if test == nil || c.Kind == expr.AnyOf && side == 1 {
			continue
		} else if c.Kind == expr.AnyOf {
			test = test.OfAny()
		}
		for i, k := range keys {
			if k.is(indexed) && terms.HasTerms(k.Type) && m.isFixed(operand) {
				return &TermSearch{i, test, operand, c}
			}
		}
	}
	return nil
}
