package operator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// inFrame reports, from the definitions alone, whether row j is in the frame of row i. The rows are
// of one partition, and their sort keys are not NULL.
func inFrame(frame expr.Frame, rows [][]int64, groups []int64, i, j int) bool {
	distance := map[expr.FrameMode]int64{
		expr.RowsFrame: int64(j - i), expr.GroupsFrame: groups[j] - groups[i], expr.RangeFrame: rows[j][2] - rows[i][2],
	}[frame.Mode]
	edge := func(bound expr.FrameBound, unbounded int64) int64 {
		switch bound.Kind {
		case expr.Unbounded:
			return unbounded
		case expr.Preceding:
			return -types.Values[int64](bound.Offset.Value)[0]
		case expr.Following:
			return types.Values[int64](bound.Offset.Value)[0]
		}
		return 0
	}
	peer := groups[i] == groups[j]
	excluded := [...]bool{expr.ExcludeCurrentRow: i == j, expr.ExcludeGroup: peer, expr.ExcludeTies: peer && i != j}[frame.Exclude]
	return !excluded && edge(frame.Start, math.MinInt64) <= distance && distance <= edge(frame.End, math.MaxInt64)
}

func randomFrame(random *rand.Rand) expr.Frame {
	frame := expr.Frame{Mode: expr.FrameMode(random.IntN(3)), Exclude: expr.FrameExclusion(random.IntN(2) * random.IntN(4))}
	for _, bound := range []*expr.FrameBound{&frame.Start, &frame.End} {
		if bound.Kind = expr.BoundKind(random.IntN(4)); bound.Kind == expr.Preceding || bound.Kind == expr.Following {
			if bound.Offset = bigint(random.Int64N(5)); frame.Mode == expr.RangeFrame {
				bound.InRange = routineOn("in_range")
			}
		}
	}
	return frame
}

// overFrames appends to each row the count, greatest and last of the positions in its frame.
func overFrames(frame expr.Frame, partition [][]int64) (rows [][]int64) {
	groups := make([]int64, len(partition))
	for i := 1; i < len(partition); i++ {
		groups[i] = groups[i-1] + min(partition[i][2]-partition[i-1][2], 1)
	}
	for i, row := range partition {
		var count, greatest, last int64 = 0, null, null
		for j, other := range partition {
			if inFrame(frame, partition, groups, i, j) {
				count, greatest, last = count+1, max(greatest, other[0]), other[0]
			}
		}
		rows = append(rows, append(slices.Clip(row), count, greatest, last))
	}
	return rows
}

func TestFramesAgreeWithTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for trial := range 150 {
		n, partitions := 40, int64(3)
		if trial%15 == 0 {
			n, partitions = 2300, 100
		}
		rows := make([][]int64, n)
		for i := range rows {
			rows[i] = []int64{int64(i), random.Int64N(partitions), random.Int64N(15)}
		}
		input, frame := valuesOf(rows), randomFrame(random)
		node := &plan.Window{Header: input.Header, Input: sortOf(input, 1, 2)}
		for _, name := range []string{"count", "max", "last_value"} {
			f := routineOn(name)
			call := &expr.WindowCall{
				Var: bigintVar(), Func: f, Args: input.Columns[:len(f.Args)], Frame: frame,
				PartitionBy: input.Columns[1:2], OrderBy: []expr.SortKey{{Expr: input.Columns[2]}},
			}
			node.Columns, node.Calls = append(slices.Clip(node.Columns), call.Var), append(node.Calls, call)
		}

		slices.SortStableFunc(rows, byValues)
		var want [][]int64
		for partition := range partitions {
			members := slices.DeleteFunc(slices.Clone(rows), func(row []int64) bool { return row[1] != partition })
			want = append(want, overFrames(frame, members)...)
		}
		requireRows(t, want, node)
	}
}
