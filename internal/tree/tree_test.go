package tree

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

func TestCloneKeepsCyclesAndLeavesItsSourceAlone(t *testing.T) {
	v := expr.NewVar("v", types.Bool.Type, types.NoTypmod)
	cte := &expr.CTE{Query: &expr.Query{Where: expr.Conjoin(v, v)}}
	cte.Step = &expr.Query{From: &expr.CTERef{CTE: cte}}

	clone := Clone(cte)
	require.NotSame(t, cte, clone)
	require.Same(t, clone, clone.Step.From.(*expr.CTERef).CTE)
	require.Same(t, types.Bool.Type, clone.Query.Where.Type)

	Substitute(clone, map[expr.VarID]*expr.Expr{v.ID: expr.NewBool(true)})
	require.Equal(t, expr.Const, clone.Query.Where.Args[1].Kind)
	require.Equal(t, expr.Var, cte.Query.Where.Args[1].Kind)
}
