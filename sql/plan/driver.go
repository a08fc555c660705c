package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
)

// The driver of a bounded sort is a table beneath it whose first rows, in the sort's order, give all
// the first rows of the sort. It has the sort's leading keys; if not all, the rows that tie are needed too.

// maxTies is how many rows of a driver may be expected to tie.
const maxTies = 100

// beneath returns the input of n on which a range of some leading keys could be tested in place of n,
// and those keys in its terms. If there are none, n hides any driver.
func (p *planner) beneath(n Node, keys []expr.SortKey) (input *Node, below []expr.SortKey) {
	switch n := n.(type) {
	case *Filter:
		return &n.Input, keys
	case *Apply:
		return &n.Left, keysOn(columnsOf(n.Left), keys)
	case *Join:
		if _, keepsLeft := mirrored[n.Kind]; !keepsLeft || n.Kind == expr.FullJoin {
			return nil, nil
		}
		return &n.Left, keysOn(columnsOf(n.Left), keys)
	case *Sort:
		if n.Needed().Limit != nil || n.searched {
			return nil, nil
		}
	}
	through := p.passage(n)
	if through == nil {
		return nil, nil
	}
	open, _ := partition(n.Info().Columns, func(v *expr.Expr) bool { return through[v.ID] != nil })
	for _, key := range keysOn(setOf(open), keys) {
		// A function may tell equal values apart, and so split a group.
		if key.Expr.Kind != expr.Var && formsGroups(n) || through.growth(key.Expr) > maxGrowth {
			break
		}
		key.Expr = through.apply(key.Expr)
		below = append(below, key)
	}
	return inputSlots(n)[0], below
}

// keysOn returns those of the first keys that depend on some columns alone.
func keysOn(columns varSet, keys []expr.SortKey) []expr.SortKey {
	if i := slices.IndexFunc(keys, func(key expr.SortKey) bool { return !columns.usedBy(key.Expr) || !columns.covers(key.Expr) }); i >= 0 {
		return keys[:i]
	}
	return keys
}

// formsGroups reports whether what n makes of a row depends on others with the same keys.
func formsGroups(n Node) bool {
	switch n.(type) {
	case *Aggregate, *Distinct, *Window:
		return true
	}
	return false
}

// driverOf returns where a sort's driver would hang, the sort's keys there, and whether rows are grouped between.
func (p *planner) driverOf(sort *Sort) (slot *Node, keys []expr.SortKey, grouped bool) {
	for slot, keys = &sort.Input, sort.Keys[:sort.Needed().Keys]; !isPipeline(*slot); {
		input, below := p.beneath(*slot, keys)
		if len(below) == 0 {
			break
		}
		slot, keys, grouped = input, below, grouped || formsGroups(*slot)
	}
	return slot, keys, grouped
}

func (n *Sort) drive() *expr.Expr {
	n.Driver = new(*n.Needed().Limit)
	return n.Driver
}

// worksHard reports whether n spends more on a row than fetching it takes.
func worksHard(n Node) bool {
	switch n.(type) {
	case *Apply, *Sort:
		return true
	}
	return false
}

// orderGroups puts a sort that a driver may serve between a limit and groups. It keeps the order of
// DISTINCT ON, and gives one to a GROUP BY that has none.
func (p *planner) orderGroups(slot *Node, limit *Limit) {
	groups := belowFilter(*slot)
	var keys []expr.SortKey
	switch n := groups.(type) {
	case *Distinct:
		if sort, ok := n.Input.(*Sort); ok {
			keys = keysOn(setOf(n.Keys), sort.Keys)
		}
	case *Aggregate:
		if i := slices.IndexFunc(n.Keys, func(key expr.Binding) bool { return p.hasFewTies(key.Var) }); i >= 0 && n.Sets == nil {
			keys = []expr.SortKey{{Expr: n.Keys[i].Var}}
		}
	}
	if len(keys) > 0 && p.leadingKey(p.origin(keys[0].Expr)) != nil && len(Outer(*slot)) == 0 && !p.hasVolatile(*slot) &&
		p.spanned(limit.Limit, limit.Offset) < groups.Info().Rows {
		*slot = p.sized(&Sort{Input: *slot, Keys: keys})
	}
}

func (p *planner) hasFewTies(key *expr.Expr) bool {
	key = p.origin(key)
	if k := p.leadingKey(key); k != nil {
		return k.isUnique() || p.indexedEqual(key)*k.tableRows <= maxTies
	}
	values := p.valuesOf(key)
	return values > 0 && p.scanned.of(key).tableRows <= values*maxTies
}

// firstRows is how many rows are wanted, by which keys.
type firstRows struct {
	rows  float64
	keys  []expr.SortKey
	ties  bool // are wanted too
	drops bool // whether rows may fail to get up to the sort
	*wager
}

// A wager is the bet that few rows of a driver are enough.
type wager struct {
	sort          *Sort
	expected, all float64 // rows of the driver
	stake         float64 // what all of them would cost more than otherwise
}

// expectFew makes the joins beneath a bounded sort count on few rows from a driver, where that pays.
// As that may rest on a guess, the sort gets a Fallback if much is at stake.
func (p *planner) expectFew(sort *Sort) {
	needed := sort.Needed()
	if needed.Limit == nil || isPipeline(sort.Input) || len(Outer(sort)) > 0 || p.hasVolatile(sort) {
		return
	}
	// Row locks know their scans, and count on the same order of ties in each reading.
	bet, cost, original := &wager{sort: sort}, p.cost(sort.Input), Node(nil)
	if cost > manyLookups && p.plan.Locking == 0 && p.copiedSorts < maxCopiedSorts {
		original = copied(sort.Input)
	}
	want := firstRows{rows: p.spanned(needed.Limit, needed.Offset), keys: sort.Keys[:needed.Keys], ties: sort.Limit == nil, wager: bet}
	if p.expect(want, &sort.Input) && original != nil && bet.stake > manyLookups {
		p.copiedSorts++
		sort.Fallback = p.implement(original)
		sort.Patience = int64(max(2*bet.expected, bet.all*wastedShare*cost/(cost+bet.stake)))
	}
}

const (
	// wastedShare is how much of the cost of a Fallback may be spent on lookups, which mostly take half their estimate.
	wastedShare = 0.5
	// maxCopiedSorts bounds the Fallbacks of a statement, as nested ones would double it each time.
	maxCopiedSorts = 8
)

// expect notes that only the first rows of a slot are wanted, and reports whether indexes can find those.
func (p *planner) expect(want firstRows, slot *Node) (found bool) {
	n := *slot
	switch join, isJoin := n.(*Join); {
	case isPipeline(n):
		found = p.drives(want, n)
		want.expected, want.all = want.rows, n.Info().Rows
	case isJoin:
		if found = join.Kind != expr.FullJoin && p.expectThrough(want, join, &join.Left, join.Right); !found && join.Kind == expr.InnerJoin {
			if found = p.expectThrough(want, join, &join.Right, join.Left); found {
				join.Left, join.Right = join.Right, join.Left
			}
		}
	case isPositional(n):
		found = p.expectOfParts(want, slot)
		want.expected, want.all = want.rows, n.Info().Rows
	default:
		input, keys := p.beneath(n, want.keys)
		found = len(keys) > 0 && p.expect(want.of(*input, n, keys), input)
	}
	if found {
		p.shares[*slot] = min(1, want.rows/(*slot).Info().Rows)
	}
	return found
}

// of returns what is wanted of an input of n that has some of the leading keys.
func (want firstRows) of(input, n Node, keys []expr.SortKey) firstRows {
	want.ties, want.keys = want.ties || len(keys) < len(want.keys) || formsGroups(n), keys
	if !keepsRows(n) {
		want.rows, want.drops = want.rows*max(1, input.Info().Rows/n.Info().Rows), true
	}
	return want
}

// keepsRows reports whether each row of the first input of n has a part in one of n.
func keepsRows(n Node) bool {
	switch n := n.(type) {
	case *Join:
		return n.Kind == expr.LeftJoin
	case *Apply:
		return n.Kind == expr.LeftJoin
	case *Filter, *Expand:
		return false
	}
	return true
}

// drives reports whether n is a table whose wanted rows an index can find, without many others.
func (p *planner) drives(want firstRows, n Node) bool {
	served := p.servedKeys(n, want.keys)
	return !want.ties && len(served) == len(want.keys) || slices.ContainsFunc(sortExprs(served), p.hasFewTies)
}

// expectOfParts makes a UNION ALL beneath joins the driver, by a sort of its own.
func (p *planner) expectOfParts(want firstRows, slot *Node) bool {
	all, ok := (*slot).(*Append)
	lacksOrder := func(input Node) bool {
		part := want
		part.keys = withExprs(want.keys, lists.Map(sortExprs(want.keys), substitute(all.Columns, input.Info().Columns).apply))
		return !p.drives(part, input)
	}
	_, direct := belowProjects(&want.sort.Input)
	if !ok || want.ties || slot == direct || slices.ContainsFunc(all.Inputs, lacksOrder) {
		return false
	}
	*slot = p.sized(&Sort{Input: all, Keys: want.keys, Limit: want.sort.drive(), Offset: want.sort.Offset})
	return true
}

// expectThrough is expect for one side of a join.
func (p *planner) expectThrough(want firstRows, join *Join, side *Node, other Node) bool {
	all := (*side).Info().Rows
	if want = want.of(*side, join, keysOn(columnsOf(*side), want.keys)); len(want.keys) == 0 || want.rows >= all {
		return false
	}
	lookups := p.lookupsFor(join.Kind, other, join.Condition)
	unindexed := func(rows float64) float64 {
		return p.cost(other) + max(other.Info().Rows*buildCost, p.matchingCostOf(join, rows, other.Info().Rows))
	}
	hashing := unindexed(want.rows)
	if want.rows*FetchCost+min(hashing, lookups.of(want.rows)) > p.cost(join) || !p.expect(want, side) {
		return false
	}
	if p.driven[join] = true; want.drops && lookups.of(want.rows) < hashing {
		want.stake += max(0, p.cost(*side)+lookups.of(all)-p.cost(join))
	}
	return true
}
