package routines

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// settleNames keeps a body in the SQL standard's form from depending on its caller's search path.
// One that only reads is kept bound. Any other gets the present path as a setting.
func settleNames(ed *edit.Editor, f *catalog.Function, body *pg.Node) error {
	if coerce.AnyPolymorphic(f.Routine.Args) {
		return invalidFunction("SQL function with unquoted function body cannot have polymorphic arguments")
	}
	queries, err := ed.Bodies.BindBody(f)
	if err != nil {
		return edit.WithoutPosition(err)
	}
	if slices.ContainsFunc(queries, func(q *expr.Query) bool { return !onlyReads(q) }) {
		return ed.ApplySetting(&f.Settings, &pg.VariableSetStmt{Kind: pg.VariableSetKind_VAR_SET_CURRENT, Name: "search_path"})
	}
	f.Returns = body.GetReturnStmt() != nil
	for _, q := range queries {
		f.Inline = append(f.Inline, depend.Storable(ed.Graph, q))
	}
	f.Body = deparse.Qualifying(ed.Bind).Statements(f.Inline)
	return nil
}

func onlyReads(q *expr.Query) bool {
	if q == nil {
		return false
	}
	_, writes := q.From.(*expr.Write)
	return !writes && !slices.ContainsFunc(q.With, func(cte *expr.CTE) bool { return !onlyReads(cte.Query) })
}
