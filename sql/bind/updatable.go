package bind

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// WhyNotUpdatable says why a view's rows cannot be written to as if they were a table's, or returns "".
func WhyNotUpdatable(view *catalog.View) string {
	var cause string
	q := view.Definition()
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
	case baseOf(q) == 0:
		cause = "that do not select from a single table or view"
	default:
		return ""
	}
	return "Views " + cause + " are not automatically updatable."
}

// baseOf returns the one table or view that a query reads in full, or 0.
func baseOf(q *expr.Query) types.OID {
	switch source := q.From.(type) {
	case *expr.Table:
		if source.Sample == nil {
			return source.OID
		}
	case *expr.Derived:
		return source.View
	}
	return 0
}
