package operator

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/plan"
)

func sortOf(input *plan.Values, columns ...int) *plan.Sort {
	node := &plan.Sort{Header: input.Header, Input: input}
	for _, i := range columns {
		node.Keys = append(node.Keys, expr.SortKey{Expr: input.Columns[i], NullsFirst: true})
	}
	return node
}

func byValues(a, b []int64) int { return slices.Compare(a[1:], b[1:]) }

func TestBoundedSortKeepsTheFirstOfTies(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, limit := range []int64{1, 9, 10, 700, 1500, 4999, math.MaxInt64} {
		rows := randomRows(random, 5000, 12)
		if limit%2 == 0 {
			slices.SortFunc(rows, func(a, b []int64) int { return byValues(b, a) })
		}
		node := sortOf(valuesOf(rows), 1, 2)
		node.Limit, node.Offset = bigint(limit), bigint(2)
		slices.SortStableFunc(rows, byValues)
		requireRows(t, rows[:min(limit, 4998)+2], node)
	}
}

func TestMemoryLimit(t *testing.T) {
	node, rt := sortOf(valuesOf(randomRows(rand.New(rand.NewPCG(1, 1)), 20000, 100)), 1), newRuntime(t)
	rt.Env.MemoryLimit = 200 << 10
	_, err := execute(t, rt, node)
	require.Equal(t, pgerr.OutOfMemory, pgerr.From(err).Code)

	node.Limit = bigint(100)
	_, err = execute(t, rt, node)
	require.NoError(t, err)
}

func TestEndlessRecursionCanBeCancelled(t *testing.T) {
	initial, rt := valuesOf([][]int64{{1, 2, 3}}), newRuntime(t)
	working := &plan.WorkingTable{Round: bigintVar()}
	step := &plan.WorkingScan{Header: initial.Header, Working: working}
	recursion := &plan.Recursion{Header: initial.Header, Initial: initial, Step: step, All: true, Working: working}
	x, err := Start(&plan.Plan{Root: &plan.Filter{Header: initial.Header, Input: recursion, Condition: expr.NewBool(false)}}, rt)
	require.NoError(t, err)
	defer x.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond) // only now, as a busy machine may take longer to start
	defer cancel()
	rt.Env.Ctx = ctx
	_, err = x.Next()
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
