package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file binds the expressions that define a column.

var (
	generationClause = &clause{name: "column generation expressions", withoutSubqueries: "column generation expression", stored: true}
	transformClause  = &clause{name: "transform expressions", withoutSubqueries: "transform expression", stored: true}
)

// Generation binds the expression of a generated column of a table.
func (b *Binder) Generation(node *pg.Node, table *catalog.Table, field types.Field) (e *expr.Expr, err error) {
	defer catch(&err)
	return b.asDefault(b.onRow(generationClause, node, table), field), nil
}

// Transform binds the USING clause of a change to a column's type. Assign converts the result.
func (b *Binder) Transform(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	defer catch(&err)
	return b.onRow(transformClause, node, table), nil
}

// TableCheck binds a CHECK constraint of a table.
func (b *Binder) TableCheck(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	b.collateColumns(table.Vars(), table.Columns)
	return b.Check(node, table.Name.Name, table.Vars())
}

func (b *Binder) onRow(c *clause, node *pg.Node, table *catalog.Table) *expr.Expr {
	defer b.enter().leave()
	b.collateColumns(table.Vars(), table.Columns)
	b.scope.visible = b.newItem(table.Name.Name, table.Vars()).inFull()
	return b.exprIn(c, node)
}

func (b *converter) asDefault(value *expr.Expr, field types.Field) *expr.Expr {
	e := b.convert(value, field.Type, field.Typmod, functions.Assignment)
	if e == nil {
		panic(needsCast(nowhere, `column "%s" is of type %s but default expression is of type %s`, field.Name, field.Type, value.Type))
	}
	if e.Kind == expr.Const && e.Typmod != value.Typmod && field.Type.Category != types.TimespanCategory {
		// The constant stays as written: tools compare its text, and a wider type must not find it rounded.
		return newFit(b.convert(value, field.Type, types.NoTypmod, functions.Assignment), field.Typmod, false)
	}
	return e
}

// Assign converts a value for a column, and returns nil if that would take an explicit cast.
func (b *Binder) Assign(value *expr.Expr, field types.Field) (e *expr.Expr, err error) {
	defer catch(&err)
	return b.convert(value, field.Type, field.Typmod, functions.Assignment), nil
}

// DefaultOf returns the value of a column that is given none.
func (b *Binder) DefaultOf(column *catalog.Column) (e *expr.Expr, err error) {
	defer catch(&err)
	return b.defaultOf(column), nil
}

// nextIdentity is nextval without its check of privileges, so no statement may name it.
const nextIdentity = "pgflat_next_identity"

// NextValue returns the default of a column that draws on a sequence.
func (b *Binder) NextValue(sequence *catalog.Sequence, field types.Field) (e *expr.Expr, err error) {
	defer catch(&err)
	defer b.enter().leave()
	function := "nextval"
	if sequence.IsIdentity {
		function = nextIdentity
	}
	return b.asDefault(b.callBuiltin(function, nowhere, expr.NewConst(types.RegClass.Column(sequence.OID))), field), nil
}

// CollationOf returns the collation to record for a column that holds the values of e.
func (b *Binder) CollationOf(e *expr.Expr) string {
	if b.isASCIIOnly(e) {
		return asciiMark
	}
	return ""
}

// collateColumns gives vars the collations of the columns, or of their domains.
func (b *Binder) collateColumns(vars []*expr.Expr, columns []catalog.Column) {
	for i := range columns {
		name := columns[i].Collation
		for t := columns[i].Type; t.Base != nil; t = t.Base {
			name = cmp.Or(name, b.domain(t).Collation)
		}
		if name == "" || !collations[name] {
			continue
		}
		if b.asciiOnly == nil {
			b.asciiOnly = map[expr.VarID]bool{}
		}
		b.asciiOnly[vars[i].ID] = true
	}
}
