package catalog

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// WhyNotUpdatable says why a view's rows cannot be written to as if they were a table's, or returns "".
func (v *View) WhyNotUpdatable() string {
	var cause string
	q := v.Definition()
	_, isSetOperation := q.From.(*expr.SetOperation)
	switch {
	case q.Distinct || q.DistinctOn != nil:
		cause = "containing DISTINCT"
	case q.Grouping != nil && len(q.Grouping.Keys)+len(q.Grouping.Sets) > 0:
		cause = "containing GROUP BY"
	case q.Having != nil:
		cause = "containing HAVING"
	case isSetOperation:
		cause = "containing UNION, INTERSECT, or EXCEPT"
	case len(q.With) > 0:
		cause = "containing WITH"
	case q.Limit != nil || q.Offset != nil:
		cause = "containing LIMIT or OFFSET"
	case q.Grouping != nil:
		cause = "that return aggregate functions"
	case len(q.Windows) > 0:
		cause = "that return window functions"
	case q.OutputsSets():
		cause = "that return set-returning functions"
	case v.Base() == 0:
		cause = "that do not select from a single table or view"
	default:
		return ""
	}
	return "Views " + cause + " are not automatically updatable."
}

// Base returns the one table or view that the query reads in full, or 0.
func (v *View) Base() types.OID {
	switch source := v.Definition().From.(type) {
	case *expr.Table:
		if source.Sample == nil {
			return source.OID
		}
	case *expr.Derived:
		return source.View
	}
	return 0
}

// BasePosition returns where among the columns of its Base lies column i of the source of the query.
func (v *View) BasePosition(base []Column, i int) int {
	if scan, ok := v.Definition().From.(*expr.Table); ok {
		return ColumnNumbered(base, scan.Numbers[i])
	}
	return i
}

// Shown returns, for each column of the view, the position of the one of its Base that it is, or -1.
func (v *View) Shown(base []Column) []int {
	q := v.Definition()
	return lists.Map(q.Outputs, func(out expr.Output) int {
		i := slices.IndexFunc(q.From.Defines().Columns, out.Expr.Equal)
		if i < 0 {
			return i
		}
		return v.BasePosition(base, i)
	})
}
