package eval

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

func newScope(t *testing.T) *Scope {
	return &Scope{Env: &functions.Env{Context: &types.Context{}, Ctx: t.Context()}}
}

func variable(t types.Ref) *expr.Expr { return expr.NewVar("v", t.Untyped(), types.NoTypmod) }

func routine(name string) *expr.Routine { return &builtin.Functions(name)[0].Routine }

func integer(v int32) *expr.Expr { return expr.NewConst(types.Int4.Column(v)) }

// texts returns the selected rows as text.
func texts(c *types.Column, rows types.Selection) (list []string) {
	for i := range rows.All() {
		if c.IsNull(i) {
			list = append(list, "NULL")
		} else {
			list = append(list, string(c.FormatText(&types.Context{}, nil, i)))
		}
	}
	return list
}

// randomIntegers returns n values below 8, of which a few are NULL.
func randomIntegers(random *rand.Rand, n int) *types.Column {
	c := types.Int4.Column()
	for i := range n {
		if types.Append(c, random.Int32N(8)); random.IntN(9) == 0 {
			c.SetNull(i)
		}
	}
	return c
}

// generator makes random expressions that cannot fail.
type generator struct {
	*rand.Rand
	layout []*expr.Expr
}

func (g generator) number(depth int) *expr.Expr {
	switch choice := g.IntN(2 + 5*min(depth, 1)); choice {
	case 0:
		return expr.NewConst(randomIntegers(g.Rand, 1))
	case 1:
		return g.layout[g.IntN(len(g.layout))]
	case 2:
		return expr.New(expr.Case, types.Int4.Type, g.condition(depth-1), g.number(depth-1), g.condition(depth-1), g.number(depth-1), g.number(depth-1))
	case 3:
		v := variable(types.Int4)
		let := expr.New(expr.Let, types.Int4.Type, g.number(depth-1), generator{g.Rand, append(slices.Clip(g.layout), v)}.number(depth-1))
		let.ID = v.ID
		return let
	case 4:
		return expr.NewCall(routine("int4pl"), types.Int4.Type, g.number(depth-1), g.number(depth-1))
	default:
		return expr.New([]expr.Kind{expr.Coalesce, expr.Greatest, expr.Least}[g.IntN(3)], types.Int4.Type, g.number(depth-1), g.number(depth-1))
	}
}

func (g generator) condition(depth int) *expr.Expr {
	switch choice := g.IntN(3 + 3*min(depth, 1)); choice {
	case 0:
		return expr.NewCall(routine("int4lt"), types.Bool.Type, g.number(depth), g.number(depth))
	case 1:
		return expr.New(expr.Distinct, types.Bool.Type, g.number(depth), g.number(depth))
	case 2:
		array := expr.NewConst(types.Int4.ArrayOf().Column(types.NewArray(randomIntegers(g.Rand, g.IntN(6)))))
		e := expr.New([]expr.Kind{expr.AnyOf, expr.AllOf}[g.IntN(2)], types.Bool.Type, g.number(depth), array)
		e.Func = routine([]string{"int4eq", "int4ne"}[g.IntN(2)])
		return e
	case 3:
		return expr.NewNot(g.condition(depth - 1))
	default:
		return expr.New([]expr.Kind{expr.And, expr.Or}[g.IntN(2)], types.Bool.Type, g.condition(depth-1), g.condition(depth-1), g.condition(depth-1))
	}
}

// One row at a time as outer variables takes other paths than a batch: nothing is hashed or narrowed.
func TestBatchesAgreeWithSingleRows(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6)), []*expr.Expr{variable(types.Int4), variable(types.Int4)}}
	for range 200 {
		e, scope := g.condition(2), newScope(t)
		batched := scope.Compile(e, g.layout)
		outer := []*Variable{scope.Declare(g.layout[0]), scope.Declare(g.layout[1])}
		single := scope.Compile(e, nil)
		for _, n := range []int{70, 3, 150} {
			batch := &types.Batch{Columns: []*types.Column{randomIntegers(g.Rand, n), randomIntegers(g.Rand, n)}}
			batch.Rows = slices.DeleteFunc(slices.Clone(types.FirstRows(n)), func(i int32) bool { return i > 0 && g.IntN(4) == 0 })
			var want []string
			var selected types.Selection
			for i := range batch.Rows.All() {
				outer[0].Bind(batch.Columns[0], i)
				outer[1].Bind(batch.Columns[1], i)
				value, err := single.Value()
				require.NoError(t, err)
				if want = append(want, texts(value, types.FirstRows(1))...); want[len(want)-1] == "t" {
					selected = append(selected, int32(i))
				}
			}
			result, err := batched.Eval(batch)
			require.NoError(t, err)
			require.Equal(t, want, texts(result, batch.Rows))
			rows, err := batched.Select(batch)
			require.NoError(t, err)
			require.True(t, slices.Equal(selected, rows))
		}
	}
}

func TestInvariantIsComputedOnceAndOnlyIfReached(t *testing.T) {
	scope, runs := newScope(t), 0
	scope.Subplan = func(*expr.Expr, []*Expr) functions.Kernel {
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			runs += len(rows)
			out.CopyRows(args[0], rows)
			return nil
		}
	}
	reached, outer := variable(types.Bool), variable(types.Int4)
	value := scope.Declare(outer)
	e := scope.Compile(expr.New(expr.Case, types.Int4.Type, reached, expr.New(expr.Subplan, types.Int4.Type, outer), integer(0)), []*expr.Expr{reached})
	evaluate := func(flags ...bool) []string {
		batch := &types.Batch{Columns: []*types.Column{types.Bool.Column(flags...)}, Rows: types.FirstRows(len(flags))}
		result, err := e.Eval(batch)
		require.NoError(t, err)
		return texts(result, batch.Rows)
	}

	value.Bind(types.Int4.Column(7), 0)
	require.Equal(t, []string{"0", "0"}, evaluate(false, false))
	require.Zero(t, runs)
	require.Equal(t, []string{"7", "0", "7"}, evaluate(true, false, true))
	require.Equal(t, []string{"7"}, evaluate(true))
	require.Equal(t, 1, runs)
	value.Bind(types.Int4.Column(8), 0)
	require.Equal(t, []string{"8", "8"}, evaluate(true, true))
	require.Equal(t, 2, runs)
}
