package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Access lists ways in which a Scan can leave out rows that what lies above it would drop. The scan
// counts the entries of each and takes the best, or none, so no choice rests on a guess.
type Access struct {
	// Each of Choices is some ranges that together hold every wanted row.
	Choices [][]*IndexRange
	// Unique is set if there is one choice, in which each value of the probes finds at most one row.
	Unique bool
	// Tight is set if the rows of any choice are expected to pass the scan's Filter.
	Tight bool
	// Share is a part of the table that is surely worth fetching, as the Filter is costly.
	Share float64
	Top   *Top
	Fed   []FedRange
}

// IndexRange is a part of an index. Its expressions are the same for every row.
type IndexRange struct {
	Index *catalog.Index
	// Guard, if set, must be true for a partial index to hold the wanted rows.
	Guard *expr.Expr
	// Probes give the leading keys. The fields after it all restrict the keys that follow.
	Probes  []Probe
	Edges   []Edge
	Starts  []*expr.Expr // texts with which the next key starts
	NotNull bool         // the next key is not NULL, as those imply too
	// Terms replaces the probes and what follows them in an inverted index.
	Terms *TermSearch

	used  []*expr.Expr // the conditions that it comes from
	loose bool         // few of its rows may meet them
}

// Probe is the value of a key, NULL if Value is nil. With Any, Value is an array of such values.
type Probe struct {
	Value *expr.Expr
	Any   bool
	Each  *Skip // replaces Value in the first probe
}

// Edge is a place in an index before which no wanted row lies or, if it IsEnd, after which none does.
type Edge struct {
	Values []*expr.Expr
	IsEnd  bool
	Strict bool // rows that have the Values lie outside
}

func (e Edge) equal(other Edge) bool {
	return e.IsEnd == other.IsEnd && e.Strict == other.Strict && slices.EqualFunc(e.Values, other.Values, (*expr.Expr).Equal)
}

// Top says that only some rows are wanted: the first Limit + Offset that pass Filter, in a walk of Range.
type Top struct {
	Range         *IndexRange
	Backward      bool
	Filter        *expr.Expr // on the columns of Scan, which is of the same table
	Scan          *Scan
	Limit, Offset *expr.Expr
	// The rows that equal the last in Ties are wanted too, so that the same of them come first as
	// without an index. Only with NeedsTies would the answer be wrong without them.
	Ties      []*expr.Expr
	NeedsTies bool
	// InScanOrder is set if the walk meets such rows in the order of a scan anyway.
	InScanOrder bool
	// Share is the part of the table that is worth walking before a scan has to test all of it.
	Share float64
	// Costly is set if what lies above the scan looks up or sorts each of its rows, so that a long walk still pays.
	Costly bool
	// Drives is set if Limit is the Driver of a sort, and no other node yields rows by it.
	Drives bool
	// Skips is set if the first rows may be left out, as long as the Limit above is told how many of its Offset those are.
	Skips bool
	// And, if set, wants more rows of the same scan, which may then yield one twice.
	And *Top
}

// Ranges returns every range that the scan may read, but for those that are fed.
func (a *Access) Ranges() []*IndexRange {
	var walked []*IndexRange
	for top := a.Top; top != nil; top = top.And {
		walked = append(walked, top.Range)
	}
	return append(walked, slices.Concat(a.Choices...)...)
}

// Exprs returns the values that delimit r.
func (r *IndexRange) Exprs() []*expr.Expr {
	all := lists.Map(r.Probes, func(p Probe) *expr.Expr { return p.Value })
	for _, edge := range r.Edges {
		all = append(all, edge.Values...)
	}
	if r.Terms != nil {
		all = append(all, r.Terms.Operand)
	}
	all = append(all, r.Starts...)
	return slices.DeleteFunc(append(all, r.Guard), func(e *expr.Expr) bool { return e == nil })
}

func (a *Access) exprs() []*expr.Expr {
	if a == nil {
		return nil
	}
	return slices.Concat(lists.Map(a.Ranges(), (*IndexRange).Exprs)...)
}

func (r *IndexRange) isUnique() bool {
	return r.Index.Unique && len(r.Probes) == len(r.Index.Keys) && r.Guard == nil &&
		!slices.ContainsFunc(r.Probes, func(p Probe) bool { return p.Value == nil })
}

// HasList reports whether a probe has several values.
func (r *IndexRange) HasList() bool {
	return slices.ContainsFunc(r.Probes, func(probe Probe) bool { return probe.Any })
}

// seeks estimates how many sets of values the probes of r have.
func (p *estimator) seeks(r *IndexRange) float64 {
	size := 1.0
	for _, probe := range r.Probes {
		if probe.Any {
			size *= p.setSize(probe.Value)
		}
	}
	return size
}

// ranges returns, for each B-tree index that holds all the rows that meet conditions, the part of it
// in which they lie.
func (p *estimator) ranges(scan *Scan, conditions []*expr.Expr) (all []*IndexRange) {
	if scan.Sample != nil || len(scan.indexes) == 0 {
		return nil
	}
	m := matcher{&p.inspector, setOf(scan.Columns), conditions}
	for _, index := range scan.indexes {
		if r := (&IndexRange{Index: index.Index}); index.HasEntries() && m.implies(r, index.where) {
			m.restrict(r, index.keys)
			all = append(all, r)
		}
	}
	return all
}

// scanIndex is an index in terms of a scan.
type scanIndex struct {
	*catalog.Index
	keys  []key
	where *expr.Expr
}

// lowerIndexes returns the indexes of a new scan.
func (p *lowering) lowerIndexes(scan *Scan) []scanIndex {
	if len(scan.Table.Indexes) > 0 {
		p.alias(scan.Table.Vars(), scan.Columns)
	}
	return lists.Map(scan.Table.Indexes, func(index *catalog.Index) scanIndex {
		keys := make([]key, len(index.Keys))
		for i, e := range p.lowerAll(scan.Table.KeyExprs(index)) {
			keys[i] = key{e, &index.Keys[i]}
		}
		return scanIndex{index, keys, p.lower(index.Where)}
	})
}

func (n *Scan) index(index *catalog.Index) scanIndex {
	return n.indexes[slices.Index(n.Table.Indexes, index)]
}

// narrowRanges is ranges without those that are all of a table, and with those of other kinds of index.
func (p *estimator) narrowRanges(scan *Scan, conditions []*expr.Expr) []*IndexRange {
	narrow := slices.DeleteFunc(p.ranges(scan, conditions), func(r *IndexRange) bool { return len(r.used) == 0 })
	return slices.Concat(narrow, p.skippingRanges(scan, conditions, narrow), p.tidRanges(scan, conditions), p.termRanges(scan, conditions))
}

// access returns the ways in which indexes can find the rows that meet conditions, or nil.
func (p *estimator) access(scan *Scan, conditions []*expr.Expr) *Access {
	ranges := p.narrowRanges(scan, conditions)
	if unique, _ := partition(ranges, (*IndexRange).isUnique); len(unique) > 0 {
		best := slices.MinFunc(unique, func(a, b *IndexRange) int { return int(p.seeks(a) - p.seeks(b)) })
		if !best.HasList() || len(ranges) == 1 {
			return &Access{Choices: [][]*IndexRange{{best}}, Unique: true}
		}
	}
	slices.SortStableFunc(ranges, func(a, b *IndexRange) int { return len(b.Probes) - len(a.Probes) }) // the likeliest first
	a := &Access{Tight: len(ranges) > 0, Share: p.worthFetching(conditions)}
	for _, r := range ranges {
		a.Choices = append(a.Choices, []*IndexRange{r})
		a.Tight = a.Tight && !r.loose && !slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return !slices.Contains(r.used, c) })
	}
	for _, c := range conditions {
		if union := p.union(scan, c); union != nil {
			a.Choices, a.Tight = append(a.Choices, union), false
		}
	}
	if len(a.Choices) == 0 {
		return nil
	}
	return a
}

// union returns a range for each arm of an OR, or nil. Arms that are the same for every row, as in
// $1 IS NULL OR a = $1, become a guard.
func (p *estimator) union(scan *Scan, c *expr.Expr) (union []*IndexRange) {
	m := matcher{inspector: &p.inspector, columns: columnsOf(scan)}
	fixed, arms := partition(m.armsOf(c), m.isFixed)
	for _, arm := range arms {
		ranges := p.narrowRanges(scan, arm.Conjuncts())
		if len(ranges) == 0 {
			return nil
		}
		best := slices.MaxFunc(ranges, func(a, b *IndexRange) int { return len(a.used) - len(b.used) })
		best.Guard = expr.Conjoin(append(best.Guard.Conjuncts(), lists.Map(fixed, isNotTrue)...)...)
		if best.Terms != nil && best.Terms.implies == arm && c.Kind == expr.Or {
			best.Terms.implies = c
		}
		union = append(union, best)
	}
	return union
}

func isNotTrue(c *expr.Expr) *expr.Expr { return expr.NewNot(expr.NewIsTrue(c)) }

// armsOf returns conditions of which one holds wherever c does, if c is an OR or a = coalesce(value, a).
func (m matcher) armsOf(c *expr.Expr) []*expr.Expr {
	if c = m.spelledOut(c); c.Kind == expr.Or {
		return c.Args
	}
	for side := 0; isEquality(c) && side < 2; side++ {
		if other := c.Args[1-side]; other.Kind == expr.Coalesce && m.isFixed(other.Args[0]) && !m.isFixed(other) {
			return []*expr.Expr{expr.NewIsNull(other.Args[0]), equality(c.Args[side], other.Args[0])}
		}
	}
	return nil
}

// An index on some of the keys of a subquery rivals a hash table on all, if it finds fewEntries and
// lookupsPerScan of its lookups cover no more than the table.
const fewEntries, lookupsPerScan = 100, 500

// probe lets scan use indexes for conditions, which the caller still tests, if that finds the rows
// for each value of the outer variables about as well as hashing the table would.
func (p *planner) probe(scan *Scan, conditions []*expr.Expr) bool {
	a := p.access(scan, conditions)
	if a == nil {
		return false
	}
	columns := setOf(scan.Columns)
	hashable, _ := partition(conditions, func(c *expr.Expr) bool { return isEquality(c) && columns.usedBy(c) && !columns.covers(c) })
	usesAll := func(r *IndexRange) bool {
		return !slices.ContainsFunc(hashable, func(c *expr.Expr) bool { return !slices.Contains(r.used, c) })
	}
	findsFew := func(r *IndexRange) bool {
		return slices.ContainsFunc(hashable, func(c *expr.Expr) bool { return slices.Contains(r.used, c) }) &&
			p.entries(scan, r) <= fewEntries+scan.Rows/lookupsPerScan
	}
	if !a.Unique && !slices.ContainsFunc(a.Ranges(), usesAll) && !slices.ContainsFunc(a.Ranges(), findsFew) {
		return false
	}
	scan.Access = a
	return true
}
