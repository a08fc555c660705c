package index

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Whatever the batches in which entries arrive, a range yields what sorting the live ones would.
func TestRangesAgreeWithSorting(t *testing.T) {
	keys := []catalog.IndexKey{{}}
	// Keys are of every length around that of a head, and the longer ones differ only after it.
	texts := func(values ...int64) *types.Column {
		column := types.Text.NewColumn(0)
		for _, v := range values {
			types.Append(column, strings.Repeat("a", int(v+30)/12)+fmt.Sprintf("%03d", v+30))
		}
		return column
	}
	bound := func(value int64, after bool) Bound {
		return Bound{AppendKey(nil, &keys[0], texts(value), 0), after}
	}
	rapid.Check(t, func(t *rapid.T) {
		var runs Runs
		var values []int64 // by id
		isDead := func(id int64) bool { return id%5 == 0 }
		for _, batch := range rapid.SliceOf(rapid.SliceOfN(rapid.Int64Range(-20, 300), 0, 70)).Draw(t, "batches") {
			rows := types.Batch{Columns: []*types.Column{texts(batch...)}, Rows: types.FirstRows(len(batch))}
			added := NewRun(keys, rows, func(row int32) int64 { return int64(row) })
			runs, values = runs.With(isDead, int64(len(values)), added), append(values, batch...)
			if len(batch)%8 == 7 {
				runs = runs.Compacted(isDead)
			}
			if at := runs.Borrowed(); len(batch)%4 == 1 && at < len(runs) {
				runs = runs.Replaced(runs[at], Borrow(runs[at].Memory()))
			}
		}
		require.LessOrEqual(t, 1<<len(runs), 2*runs.Len()+1)

		low, high, backward := rapid.Int64Range(-30, 310).Draw(t, "low"), rapid.Int64Range(-30, 310).Draw(t, "high"), rapid.Bool().Draw(t, "backward")
		var want, got []int64
		for id, value := range values {
			if low < value && value <= high && !isDead(int64(id)) {
				want = append(want, int64(id))
			}
		}
		if slices.SortStableFunc(want, func(a, b int64) int { return cmp.Compare(values[a], values[b]) }); backward {
			slices.Reverse(want)
		}
		var spans Spans
		for spans.Add(runs, bound(low, true), bound(high, true)); spans.Len() > 0; {
			if id := spans.TakeEnd(backward); !isDead(id) {
				got = append(got, id)
			}
		}
		require.Equal(t, want, got)

		listed := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(rapid.Int64Range(-30, 310), 0, 300).Draw(t, "listed"))))
		var listedKeys [][]byte
		for _, value := range listed {
			listedKeys = append(listedKeys, bound(value, false).Key)
		}
		want, got = nil, nil
		for id, value := range values {
			if slices.Contains(listed, value) && !isDead(int64(id)) {
				want = append(want, int64(id))
			}
		}
		spans.Reset()
		for spans.AddEach(runs, listedKeys); spans.Len() > 0; {
			if id := spans.Take(); !isDead(id) {
				got = append(got, id)
			}
		}
		slices.Sort(got)
		require.Equal(t, want, got)
	})
}

// Matches finds the pairs that comparing every key with every other would.
func TestMatchesAgreeWithComparingAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix, most := strings.Repeat("a", rapid.IntRange(8, 18).Draw(t, "prefix")), rapid.IntRange(0, 2000).Draw(t, "most")
		draw := func(first int) ([]int, *Run) {
			n := rapid.IntRange(0, 200).Draw(t, "length")
			values, column := rapid.SliceOfN(rapid.IntRange(0, most), n, n).Draw(t, "values"), types.Text.NewColumn(0)
			for _, v := range values {
				types.Append(column, fmt.Sprint(prefix, v))
			}
			rows := types.Batch{Columns: []*types.Column{column}, Rows: types.FirstRows(n)}
			return values, NewRun([]catalog.IndexKey{{}}, rows, func(row int32) int64 { return int64(first) + int64(row) })
		}
		var runs Runs
		var held []int // by id
		for range rapid.IntRange(0, 5).Draw(t, "runs") {
			values, run := draw(len(held))
			runs, held = runs.With(nil, 0, run), append(held, values...)
		}
		wanted, run := draw(0)
		want, got := map[[2]int64]int{}, map[[2]int64]int{}
		for i, value := range wanted {
			for id, other := range held {
				if value == other {
					want[[2]int64{int64(i), int64(id)}]++
				}
			}
		}
		run.Matches(runs, func(int) bool { return false }, func(i int, id int64) { got[[2]int64{run.ID(i), id}]++ })
		require.True(t, maps.Equal(want, got))
	})
}

// A queue's workers step over few dead rows, wherever its heads are, and miss no live one.
func TestGapsLeaveOutOnlyDeadRows(t *testing.T) {
	const queues, length = 4, 250
	rapid.Check(t, func(t *rapid.T) {
		keys, values := []catalog.IndexKey{{}}, types.Int8.NewColumn(0)
		for id := range int64(queues * length) {
			types.Append(values, id)
		}
		runs := Runs{NewRun(keys, types.Batch{Columns: []*types.Column{values}, Rows: types.FirstRows(values.Len())}, func(row int32) int64 { return int64(row) })}
		var dead [queues * length]bool
		var done [queues]int
		turns := rapid.SliceOfN(rapid.IntRange(0, queues-1), length, length).Draw(t, "turns")
		for _, queue := range turns {
			var spans Spans
			spans.Add(runs, Bound{Key: AppendKey(nil, &keys[0], values, queue*length)}, Bound{After: true})
			id := spans.TakeEnd(false)
			for ; dead[id]; id = spans.TakeEnd(false) {
				spans.Missed()
			}
			require.EqualValues(t, queue*length+done[queue], id)
			dead[id], done[queue] = true, done[queue]+1
			runs = runs.Skipping(func(id int64) bool { return dead[id] })
		}
		require.Less(t, runs.Misses(), missesPerGap*len(turns))
	})
}

// The loads of a builder, whether or not they overlap, come to the entries in order.
func TestBuiltRunsAreInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var builder Builder
		var pile Runs
		var values []string // by id
		for _, start := range rapid.SliceOf(rapid.IntRange(100, 900)).Draw(t, "starts") {
			column, first := types.Text.NewColumn(0), int64(len(values))
			for _, v := range rapid.SliceOfN(rapid.IntRange(start, start+50), 0, 60).Draw(t, "values") {
				values = append(values, fmt.Sprint(strings.Repeat("a", v/50), v))
				types.Append(column, values[len(values)-1])
			}
			builder.Add([]catalog.IndexKey{{}}, types.Batch{Columns: []*types.Column{column}, Rows: types.FirstRows(column.Len())}, func(row int32) int64 { return first + int64(row) })
			pile = builder.AddTo(pile, 200)
		}
		var ids []int64
		for _, run := range pile.Compacted(nil) {
			for i := range run.Len() {
				ids = append(ids, run.ID(i))
			}
		}
		require.Len(t, ids, len(values))
		for i := 1; i < len(ids); i++ {
			require.Negative(t, cmp.Or(strings.Compare(values[ids[i-1]], values[ids[i]]), cmp.Compare(ids[i-1], ids[i])))
		}
	})
}

// Long runs are searched by guessing, which must not depend on how evenly their keys are spread.
func TestSeeksAgreeWithCounting(t *testing.T) {
	keys := []catalog.IndexKey{{}}
	for name, valueOf := range map[string]func(i int64) int64{
		"serial": func(i int64) int64 { return i - 100 }, "repeated": func(i int64) int64 { return i / 37 },
		"gapped": func(i int64) int64 { return 3*i + i*i%11 }, "skewed": func(i int64) int64 { return i * i * i / 1e6 },
		"outlier": func(i int64) int64 { return i + i/4095<<62 },
	} {
		var runs Runs
		var values []int64
		for lo, hi := range types.Batches(4096) {
			for i := lo; i < hi; i++ {
				values = append(values, valueOf(int64(i)))
			}
			rows := types.Batch{Columns: []*types.Column{types.Int8.Column(values[lo:]...)}, Rows: types.FirstRows(hi - lo)}
			runs = runs.With(func(int64) bool { return false }, int64(lo), NewRun(keys, rows, func(row int32) int64 { return int64(row) }))
		}
		slices.Sort(values)
		for i := range 2 * len(values) {
			wanted := values[i/2] + int64(i%2)
			from, _ := slices.BinarySearch(values, wanted)
			to, _ := slices.BinarySearch(values, wanted+1)
			var spans Spans
			key := AppendKey(nil, &keys[0], types.Int8.Column(wanted), 0)
			spans.Add(runs, Bound{key, false}, Bound{key, true})
			require.Equal(t, to-from, spans.Len(), "%s, %d", name, wanted)
		}
	}
}
