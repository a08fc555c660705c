package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file guards the columns whose values the system makes: identity and generated columns.

// override applies an INSERT's OVERRIDING clause to the values that it has given. rows is its VALUES list, or nil.
func override(write *expr.Write, targets []target, rows []*pg.Node, kind pg.OverridingKind) {
	values := write.Values
	for i, t := range targets {
		if values[t.index] == nil || !t.Generated && t.Identity == catalog.NoIdentity {
			continue
		}
		givesValue := func(row *pg.Node) bool {
			items := row.GetList().Items
			return i >= len(items) || items[i].GetSetToDefault() == nil
		}
		switch {
		case rows != nil && !slices.ContainsFunc(rows, givesValue):
		case !t.Generated && kind == pg.OverridingKind_OVERRIDING_USER_VALUE:
			values[t.index] = nil
			if list, ok := write.Input.(*expr.Values); ok && len(rows) > 1 {
				for _, row := range list.Rows { // in which a DEFAULT would draw a number of its own
					row[i] = build.Null(row[i].Type)
				}
			}
		case t.Generated:
			panic(generatedAlways(t, `cannot insert a non-DEFAULT value into column "%s"`))
		case t.Identity == catalog.Always && kind != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
			panic(generatedAlways(t, `cannot insert a non-DEFAULT value into column "%s"`).WithHint("Use OVERRIDING SYSTEM VALUE to override."))
		}
	}
}

// checkUpdate fails if t must not be set to value, which is nil for DEFAULT.
func checkUpdate(t target, value *expr.Expr) {
	if value != nil && (t.Generated || t.Identity == catalog.Always) {
		panic(generatedAlways(t, `column "%s" can only be updated to DEFAULT`))
	}
}

func generatedAlways(t target, message string) *pgerr.Error {
	e := pgerr.New(pgerr.GeneratedAlways, message, t.Name)
	if t.Generated {
		return e.WithDetail(`Column "%s" is a generated column.`, t.Name)
	}
	return e.WithDetail(`Column "%s" is an identity column defined as GENERATED ALWAYS.`, t.Name)
}

// copyTargets resolves the column list of COPY, which never has a generated column.
func copyTargets(table *catalog.Table, nodes []*pg.Node) []target {
	return slices.DeleteFunc(insertTargets(table, nodes), func(t target) bool {
		if t.Generated && len(nodes) > 0 {
			panic(pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, t.Name).
				WithDetail("Generated columns cannot be used in COPY."))
		}
		return t.Generated
	})
}
