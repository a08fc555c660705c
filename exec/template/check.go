package template

import (
	"slices"

	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/sql/plan"
)

// areValues reports whether the binder made each literal of st a constant, where the template has a
// parameter of the same type. The literals count their offsets from start.
func areValues(st *statement.Statement, start int, literals []parse.Literal, lifted *statement.Binding) bool {
	values, constants := valuesIn(st.Query), map[int][]*types.Type{} // by offset
	for _, e := range values {
		constants[int(e.Position)-1] = append(constants[int(e.Position)-1], e.Type)
	}
	// An offset alone could be that of a constant in some stored definition.
	if len(values) != len(valuesIn(lifted.Query)) {
		return false
	}
	for i, literal := range literals {
		at := start + literal.Start
		found := constants[at]
		if found == nil && !literal.Type.Is(types.Unknown) && st.Text[at-1] == '-' {
			found = constants[at-1]
		}
		// What the numbers of an interval mean depends on the fields of its type, which a parameter ignores.
		wanted := lifted.Params[i]
		if found == nil || wanted.Category == types.TimespanCategory || slices.ContainsFunc(found, func(t *types.Type) bool { return !t.Is(wanted) }) {
			return false
		}
	}
	return true
}

// valuesIn returns the constants and parameters of a query.
func valuesIn(q *expr.Query) (values []*expr.Expr) {
	tree.Each(q, func(e *expr.Expr) bool {
		if e.Kind == expr.Const || e.Kind == expr.Param {
			values = append(values, e)
		}
		return true
	})
	return values
}

// foldedParts returns the largest expressions that compute a constant from parameters, and whether
// one is a condition: folding that could have removed a part that fails.
func foldedParts(q *expr.Query) (parts []*expr.Expr, decides bool) {
	tree.Each(q, func(e *expr.Expr) bool {
		if !plan.FoldsGivenParams(e) {
			return true
		}
		if e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Param }) {
			if decides = decides || e.Type.Is(types.Bool); e.Kind != expr.Param {
				parts = append(parts, e)
			}
		}
		return false
	})
	return parts, decides
}
