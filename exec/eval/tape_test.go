package eval

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

func params(list ...*types.Type) (exprs []*expr.Expr, columns []*types.Column) {
	for i, t := range list {
		exprs, columns = append(exprs, expr.New(expr.Param, t)), append(columns, t.Null())
		exprs[i].Index = i
	}
	return exprs, columns
}

func TestTapesAgreeWithBatches(t *testing.T) {
	const n = 40
	layout, columns := params(types.Int4.Type, types.Int4.Type)
	g := generator{rand.New(rand.NewPCG(7, 8)), layout}
	for range 300 {
		f, batch := NewFormula(newScope(t).Env, g.condition(2)), []*types.Column{randomIntegers(g.Rand, n), randomIntegers(g.Rand, n)}
		var want, got []string
		require.NoError(t, f.Apply(batch, types.FirstRows(n), func(result *types.Column) { want = texts(result, types.FirstRows(n)) }))
		tape := f.Record(Variables{Columns: columns}, -1)
		for i := range n {
			for k, c := range columns {
				c.Fill(1, batch[k], i)
			}
			require.NoError(t, tape.Run())
			got = append(got, texts(tape.Result, types.FirstRows(1))...)
		}
		require.Equal(t, want, got)
	}
}

// samples returns the values of a type that some common texts spell.
func samples(t *types.Type) *types.Column {
	c := t.NewColumn(0)
	for _, text := range []string{"0", "1", "-7", "2147483647", "2.5", "NaN", "infinity", "2024-03-01 12:30", "3 days 1:00"} {
		if one := t.NewColumn(1); one.ParseText(&types.Context{}, []byte(text), types.NoTypmod) == nil {
			c.AppendRow(one, 0)
		}
	}
	return c
}

func TestDirectCallsAgreeWithKernels(t *testing.T) {
	calls := 0
	for row := range builtin.All() {
		isUnfit := func(t *types.Type) bool { return t.Category == types.PseudoCategory }
		if row.NewDirect == nil || isUnfit(row.Result) || slices.ContainsFunc(row.Args, isUnfit) {
			continue
		}
		args, columns := params(row.Args...)
		f := NewFormula(newScope(t).Env, expr.NewCall(&row.Routine, row.Result, args...))
		tape, first, last := f.Record(Variables{Columns: columns}, -1), samples(row.Args[0]), samples(row.Args[len(args)-1])
		for i := range first.Len() * last.Len() {
			columns[0].Fill(1, first, i/last.Len())
			columns[len(args)-1].Fill(1, last, i%last.Len())
			if len(args) == 3 {
				between := samples(row.Args[1])
				between.AppendNull()
				columns[1].Fill(1, between, i%between.Len())
			}
			var want []string
			err := f.Apply(columns, types.FirstRows(1), func(result *types.Column) { want = texts(result, types.FirstRows(1)) })
			if require.Equal(t, err, tape.Run(), row.Name); err == nil && row.Volatility != expr.Volatile {
				require.Equal(t, want, texts(tape.Result, types.FirstRows(1)), row.Name)
				calls++
			}
		}
	}
	require.Greater(t, calls, 1000)
}
