package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file binds the expressions that define a column.

var (
	generationClause = &scope.Clause{Name: "column generation expressions", WithoutSubqueries: "column generation expression", Stored: true}
	transformClause  = &scope.Clause{Name: "transform expressions", WithoutSubqueries: "transform expression", Stored: true}
)

// Generation binds the expression of a generated column of a table.
func (b *Binder) Generation(node *pg.Node, table *catalog.Table, field types.Field) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	return b.casts.AsDefault(b.onRow(generationClause, node, table), field), nil
}

// Transform binds the USING clause of a change to a column's type. Assign converts the result.
func (b *Binder) Transform(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	return b.onRow(transformClause, node, table), nil
}

// TableCheck binds a CHECK constraint of a table.
func (b *Binder) TableCheck(node *pg.Node, table *catalog.Table) (e *expr.Expr, err error) {
	b.collations.NoteColumns(table.Vars(), table.Columns)
	return b.Check(node, table.Name.Name, table.Vars())
}

func (b *Binder) onRow(c *scope.Clause, node *pg.Node, table *catalog.Table) *expr.Expr {
	defer b.leave(b.enter())
	b.collations.NoteColumns(table.Vars(), table.Columns)
	b.scope.Visible = b.scope.NewItem(table.Name.Name, table.Vars()).InFull()
	return b.exprIn(c, node)
}

// Assign converts a value for a column, and returns nil if that would take an explicit cast.
func (b *Binder) Assign(value *expr.Expr, field types.Field) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	return b.casts.Convert(value, field.Type, field.Typmod, functions.Assignment), nil
}

// Reenter brings the conversions to a domain within a private object up to date, and reports whether it has any.
func (b *Binder) Reenter(object catalog.Object, domain *types.Type) bool {
	return b.casts.Reenter(object, domain)
}

// DefaultOf returns the value of a column that is given none.
func (b *Binder) DefaultOf(column *catalog.Column) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	return b.casts.DefaultOf(column), nil
}

// NextValue returns the default of a column that draws on a sequence.
func (b *Binder) NextValue(sequence *catalog.Sequence, field types.Field) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	function := "nextval"
	if sequence.IsIdentity {
		function = typing.NextIdentity
	}
	return b.casts.AsDefault(b.calls.Builtin(function, expr.Nowhere, expr.NewConst(types.RegClass.Column(sequence.OID))), field), nil
}

// CollationOf returns the collation to record for a column that holds the values of e.
func (b *Binder) CollationOf(e *expr.Expr) string {
	if b.collations.IsASCIIOnly(e) {
		return typing.ASCIIMark
	}
	return ""
}

// ParamDefault binds the default value of a parameter of type t.
func (b *Binder) ParamDefault(node *pg.Node, t *types.Type) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	value := b.exprIn(defaultClause, node)
	if coerce.IsPolymorphic(t) && typing.IsUnknown(value) {
		return value, nil
	}
	if e = b.casts.Convert(value, t, types.NoTypmod, functions.Assignment); e == nil {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, value.Type).At(value.Location())
	}
	return e, nil
}
