package operator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// null stands for NULL in the rows of these tests, whose values are all bigints.
const null = math.MinInt64

func newRuntime(t *testing.T) *Runtime {
	return &Runtime{Env: &functions.Env{Context: &types.Context{}, Ctx: t.Context()}}
}

func bigintVar() *expr.Expr { return expr.NewVar("v", types.Int8.Type, types.NoTypmod) }

func bigint(v int64) *expr.Expr {
	if v == null {
		return expr.NewConst(types.Int8.Null())
	}
	return expr.NewConst(types.Int8.Column(v))
}

// routineOn returns the overload whose first argument is a bigint, or else the first.
func routineOn(name string) *expr.Routine {
	overloads := builtin.Functions(name)
	at := slices.IndexFunc(overloads, func(b *functions.Builtin) bool { return len(b.Args) > 0 && b.Args[0].Is(types.Int8) })
	return &overloads[max(at, 0)].Routine
}

// randomRows returns rows of their own position and two values below spread, which may be NULL.
func randomRows(random *rand.Rand, n int, spread int64) [][]int64 {
	rows := make([][]int64, n)
	for i := range rows {
		rows[i] = []int64{int64(i), random.Int64N(spread), random.Int64N(spread)}
		if random.IntN(10) == 0 {
			rows[i][1+random.IntN(2)] = null
		}
	}
	return rows
}

func valuesOf(rows [][]int64) *plan.Values {
	node := &plan.Values{Header: plan.Header{Columns: []*expr.Expr{bigintVar(), bigintVar(), bigintVar()}}}
	for _, row := range rows {
		node.Tuples = append(node.Tuples, []*expr.Expr{bigint(row[0]), bigint(row[1]), bigint(row[2])})
	}
	return node
}

// execute returns the rows of a plan, and checks the invariants of batches and memory.
func execute(t *testing.T, rt *Runtime, root plan.Node) (rows [][]int64, err error) {
	x, err := Start(&plan.Plan{Root: root}, rt)
	require.NoError(t, err)
	defer func() {
		x.Close()
		require.Zero(t, rt.Env.Reserved())
	}()
	for {
		batch, err := x.Next()
		if batch == nil || err != nil {
			return rows, err
		}
		require.True(t, len(batch.Rows) > 0 && batch.Rows.Extent() <= types.BatchSize && slices.IsSorted(batch.Rows))
		for i := range batch.Rows.All() {
			row := slices.Repeat([]int64{null}, len(batch.Columns))
			for k, c := range batch.Columns {
				if !c.IsNull(i) {
					row[k] = types.Values[int64](c)[i]
				}
			}
			rows = append(rows, row)
		}
	}
}

func requireRows(t *testing.T, want [][]int64, root plan.Node) {
	t.Helper()
	got, err := execute(t, newRuntime(t), root)
	require.NoError(t, err)
	require.Len(t, got, len(want))
	for i := range want {
		if !slices.Equal(want[i], got[i]) {
			require.Equal(t, want[i], got[i], "row %d", i)
		}
	}
}
