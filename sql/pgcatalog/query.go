package pgcatalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// queryTexts returns the statements of data/*.sql by the qualified names of the relations that they fill.
func queryTexts() map[string]string {
	const start = "CREATE VIEW "
	texts := map[string]string{}
	for _, file := range must(fs.Glob(data, "data/*.sql")) {
		for _, text := range strings.Split(string(must(fs.ReadFile(data, file))), start)[1:] {
			name, _, _ := strings.Cut(text, " ")
			texts[name] = start + text
		}
	}
	return texts
}

// mustBind binds a CREATE VIEW statement, and gives its query the columns.
func mustBind(text string, columns []catalog.Column) *expr.Query {
	env := bind.Env{Catalog: catalog.New(), User: acl.NewRegistry().User(acl.Bootstrap, 0), Context: &types.Context{}}
	env.Context.Types = Names{Env: env}
	binder := bind.New(env, nil)
	inner := &expr.Derived{Query: must(binder.Query(must(parse.SQL(text))[0].Node.GetViewStmt().Query))}
	q := &expr.Query{From: inner}
	for _, column := range columns {
		q.Outputs = append(q.Outputs, expr.Output{Name: column.Name, Expr: expr.NewConst(blank(column.Type, column.NotNull))})
	}
	for _, out := range inner.Query.Outputs {
		i := catalog.ColumnNamed(columns, out.Name)
		if i < 0 {
			panic(fmt.Sprintf("no column %s for %s", out.Name, text))
		}
		v := expr.NewVar(out.Name, out.Expr.Type, out.Expr.Typmod)
		inner.Columns, q.Outputs[i].Expr = append(slices.Clip(inner.Columns), v), must(binder.Conversion(v, columns[i].Field))
	}
	return q
}

// blank returns a NULL or, if that is not allowed, the type's zero.
func blank(t *types.Type, notNull bool) *types.Column {
	if !notNull {
		return t.Null()
	}
	zero := t.NewColumn(1)
	zero.Reset(1)
	return zero
}
