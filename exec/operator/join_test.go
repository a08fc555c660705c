package operator

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// nestedLoops returns the positions of the rows that a join yields, left then right.
func nestedLoops(kind expr.JoinKind, left, right [][]int64, match func(l, r []int64) bool) (rows [][]int64) {
	rightMatched := make([]bool, len(right))
	for _, l := range left {
		matched := false
		for j, r := range right {
			if !match(l, r) {
				continue
			}
			if matched, rightMatched[j] = true, true; kind <= expr.FullJoin {
				rows = append(rows, []int64{l[0], r[0]})
			}
		}
		if !matched && (kind == expr.LeftJoin || kind == expr.FullJoin) {
			rows = append(rows, []int64{l[0], null})
		} else if matched && kind == expr.SemiJoin || !matched && kind == expr.AntiJoin {
			rows = append(rows, l[:1])
		}
	}
	for j, matched := range rightMatched {
		if !matched && (kind == expr.RightJoin || kind == expr.FullJoin) {
			rows = append(rows, []int64{null, right[j][0]})
		} else if matched && kind == expr.RightSemiJoin || !matched && kind == expr.RightAntiJoin {
			rows = append(rows, right[j][:1])
		}
	}
	return rows
}

// joinOf returns a join that yields the positions of the rows.
func joinOf(kind expr.JoinKind, left, right *plan.Values) *plan.Join {
	join := &plan.Join{Kind: kind, Left: left, Right: right}
	if kind < expr.RightSemiJoin {
		join.Columns = append(join.Columns, left.Columns[0])
	}
	if kind != expr.SemiJoin && kind != expr.AntiJoin {
		join.Columns = append(join.Columns, right.Columns[0])
	}
	return join
}

func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	sizes := [][2]int{{0, 5}, {5, 0}, {1, 1}, {30, 40}, {1500, 12}, {7, 2500}}
	for trial := range 8 * 4 * len(sizes) {
		kind, keyed, tested, size := expr.JoinKind(trial%8), trial&8 != 0, trial&16 != 0, sizes[trial/32]
		spread := []int64{2, 20, 400}[random.IntN(3)]
		leftRows, rightRows := randomRows(random, size[0], spread), randomRows(random, size[1], spread)
		left, right := valuesOf(leftRows), valuesOf(rightRows)
		want := nestedLoops(kind, leftRows, rightRows, func(l, r []int64) bool {
			return (!keyed || l[1] != null && l[1] == r[1]) && (!tested || l[2] != null && l[2] < r[2])
		})

		join := joinOf(kind, left, right)
		var inner plan.Node = right
		if keyed {
			join.LeftKeys, join.RightKeys = left.Columns[1:2], right.Columns[1:2]
			inner = &plan.Lookup{Header: right.Header, Input: inner, Keys: join.RightKeys, Probes: join.LeftKeys}
		}
		if tested {
			join.Condition = expr.NewCall(routineOn("int8lt"), types.Bool.Type, left.Columns[2], right.Columns[2])
			inner = &plan.Filter{Header: right.Header, Input: inner, Condition: join.Condition}
		}
		requireRows(t, want, join)
		// Under a limit, batches start small.
		requireRows(t, want, &plan.Limit{Header: join.Header, Input: join, Limit: bigint(1 << 40)})
		if !joinRulesOf[kind].decidesRight() {
			requireRows(t, want, &plan.Apply{Header: join.Header, Kind: kind, Left: left, Right: inner})
		}
	}
}

// A shortcut starts in the middle of a batch, and must leave the order of the rows as it is.
func TestShortcutsAgreeWithNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for trial := range 8 * 6 {
		kind, spread := expr.JoinKind(trial%8), []int64{8, 100, 3000}[trial/16]
		leftRows, rightRows := randomRows(random, 60+random.IntN(1200), spread), randomRows(random, 100+random.IntN(200), spread)
		left, right := valuesOf(leftRows), valuesOf(rightRows)
		compare := func(name string, l, r int) *expr.Expr {
			return expr.NewCall(routineOn(name), types.Bool.Type, left.Columns[l], right.Columns[r])
		}
		join := joinOf(kind, left, right)
		join.Condition = expr.New(expr.Or, types.Bool.Type, compare("int8eq", 1, 1), compare("int8eq", 2, 2))
		match := func(l, r []int64) bool { return l[1] != null && l[1] == r[1] || l[2] != null && l[2] == r[2] }
		if trial&8 != 0 {
			join.Condition = expr.Conjoin(compare("int8le", 1, 1), compare("int8gt", 2, 2))
			match = func(l, r []int64) bool {
				return !slices.Contains(l, null) && !slices.Contains(r, null) && l[1] <= r[1] && l[2] > r[2]
			}
		}
		requireRows(t, nestedLoops(kind, leftRows, rightRows, match), join)
	}
}
