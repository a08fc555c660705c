package functions

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

var comparisons = []struct {
	suffix, symbol string
	outcomes       expr.Comparison
}{
	{"eq", "=", expr.Equal},
	{"ne", "<>", expr.Less | expr.Greater},
	{"lt", "<", expr.Less},
	{"le", "<=", expr.Less | expr.Equal},
	{"gt", ">", expr.Greater},
	{"ge", ">=", expr.Greater | expr.Equal},
}

// Comparisons returns the six operators that follow from the order of t, which may be polymorphic.
// Their functions are named prefix+"eq" and so on.
func Comparisons[T any](prefix string, t types.Of[T]) []Builtin {
	rows := comparisonsOf(prefix, t.Type)
	for i := 0; t.Category != types.PseudoCategory && i < len(rows); i++ {
		holds, compare := outcomesOf(rows[i].Comparison), t.Comparer()
		rows[i].NewDirect = func(args []*types.Column, out *types.Column) func() error {
			x, y, r := &types.Values[T](args[0])[0], &types.Values[T](args[1])[0], &types.Values[bool](out)[0]
			return func() error { *r = holds[1+max(-1, min(compare(*x, *y), 1))]; return nil }
		}
	}
	return rows
}

func outcomesOf(c expr.Comparison) types.Outcomes {
	return types.Outcomes{c&expr.Less != 0, c&expr.Equal != 0, c&expr.Greater != 0}
}

// DerivedComparisons returns the operators of every type that is Comparable.
func DerivedComparisons() (rows []Builtin) {
	for t := range types.All() {
		if t.Comparable {
			rows = append(rows, comparisonsOf(t.Name+"_", t)...)
		}
	}
	return rows
}

func comparisonsOf(prefix string, t *types.Type) []Builtin {
	rows := make([]Builtin, len(comparisons))
	for i, c := range comparisons {
		rows[i] = Vectorized(prefix+c.suffix, Args(t, t), types.Bool, func(site *Site) Kernel {
			return comparisonKernel(site.Args[0].Underlying(), c.outcomes)
		}).Operator(c.symbol).From(t.Extension)
		rows[i].Comparison = c.outcomes
	}
	return rows
}

// WidenedComparisons returns the six operators, both ways round, that compare narrow as wide.
func WidenedComparisons(narrow, wide types.Ref) []Builtin {
	var rows []Builtin
	for _, c := range comparisons {
		rows = append(rows, Widened(c.symbol, narrow, wide, wide, types.Bool), Widened(c.symbol, wide, narrow, wide, types.Bool))
	}
	return rows
}

// CheckComparable fails unless values of t have what an operator with these outcomes needs.
func CheckComparable(t *types.Type, outcomes expr.Comparison) error {
	if outcomes == expr.Equal || outcomes == expr.Less|expr.Greater {
		return t.CheckEquality()
	}
	return t.CheckOrdered()
}

func comparisonKernel(t *types.Type, outcomes expr.Comparison) Kernel {
	holds := outcomesOf(outcomes)
	if err := CheckComparable(t, outcomes); err != nil {
		return func([]*types.Column, types.Selection, *types.Column) error { return err }
	}
	return func(args []*types.Column, rows types.Selection, out *types.Column) error {
		t.CompareRows(args[0], args[1], rows, holds, types.Values[bool](out))
		return nil
	}
}
