package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

type (
	// Variables is the parameters and variables of the function in whose body a statement stands.
	Variables = resolve.Variables
	// Conflict says what a name means that is both a variable's and a column's.
	Conflict = resolve.Conflict
)

// The ways to settle a conflict.
const Ambiguous, UseColumn, UseVariable = resolve.Ambiguous, resolve.UseColumn, resolve.UseVariable

func (b *exprBinder) param(ref *pg.ParamRef) *expr.Expr {
	if variables := b.names.Env.Variables; variables != nil && !b.scope.Clause.Stored {
		if value := variables.Numbered(int(ref.Number)); value != nil {
			return value.At(ref.Location)
		}
	}
	if b.withoutParams || b.scope.Clause.Stored || ref.Number < 1 || ref.Number > maxParameters {
		panic(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", ref.Number).At(ref.Location))
	}
	return b.casts.Parameter(int(ref.Number)-1, ref.Location)
}

// variable returns the variable, or field of one, that ref names, or nil. It ignores a final *.
func (b *exprBinder) variable(ref *pg.ColumnRef) *expr.Expr {
	variables, parts := b.names.Env.Variables, ref.Fields
	if scope.EndsInStar(parts) {
		parts = parts[:len(parts)-1]
	}
	if variables == nil || len(parts) == 0 || b.scope.Clause.Stored {
		return nil
	}
	value, used := variables.Named(parse.Words(parts))
	switch {
	case value == nil:
		return nil
	case variables.Conflict() == UseVariable || !b.scope.IsColumn(ref):
		return b.fieldsOfVariable(value, parts[used:], ref.Location).At(ref.Location)
	case variables.Conflict() == UseColumn, used < len(parts) && build.FieldIndex(value.Type, parse.Word(parts[used])) < 0:
		return nil
	}
	panic(pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, parse.Dotted(ref.Fields)).At(ref.Location).
		WithDetail("It could refer to either a PL/pgSQL variable or a table column."))
}

func (b *exprBinder) fieldsOfVariable(value *expr.Expr, fields []*pg.Node, at int32) *expr.Expr {
	switch {
	case len(fields) == 0 || value.Name == "":
	case value.Type.Fields == nil && value.Type.Is(types.Record):
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, value.Name).
			WithDetail("The tuple structure of a not-yet-assigned record is indeterminate."))
	case build.FieldIndex(value.Type, parse.Word(fields[0])) < 0:
		panic(pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, value.Name, parse.Word(fields[0])).At(at))
	}
	return b.follow(value, fields)
}

// transitionTable returns the source for a name if it is that of a transition table.
func (b *queryBinder) transitionTable(name *pg.RangeVar) (expr.Source, *scope.Item) {
	if b.names.Env.Variables == nil || name.Schemaname != "" {
		return nil, nil
	}
	array := b.names.Env.Variables.Table(name.Relname)
	if array == nil {
		return nil, nil
	}
	rows := b.calls.Builtin("unnest", expr.Nowhere, array)
	source := &expr.Functions{Calls: []expr.FunctionRows{{Expr: rows, Expand: true}}}
	it := b.scope.DefineItem(&source.Relation, name.Relname, rows.Type.Fields, name.Alias)
	it.RowType = rows.Type
	return source, it
}

// Assignment binds name[...].field = value, where name is a variable, as a query for its new value or,
// if the path starts with a field, for that of the field.
func (b *Binder) Assignment(item *pg.ResTarget) (q *expr.Query, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	whole, _ := b.names.Env.Variables.Named([]string{item.Name})
	checkPathLength(item.Indirection)
	b.scope.Clause = updateClause
	name, path := item.Name, item.Indirection
	if path[0].GetAIndices() == nil {
		whole, name, path = fieldPlace(build.Underlying(whole), name, path[0]).fetch(), parse.Word(path[0]), path[1:]
	}
	value := b.replacePart(whole, name, path, b.expr(item.Val), func(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr {
		if typing.IsUnknown(value) {
			return b.casts.Assignable(value, to, at, message)
		}
		return b.anyhow(value, to)
	})
	return &expr.Query{Outputs: []expr.Output{{Name: item.Name, Expr: value}}}, nil
}

// Assignable reports whether values of one type convert to another on assignment.
func Assignable(from, to *types.Type) bool {
	return coerce.IsPolymorphic(to) || coerce.FindRoute(from, to, functions.Assignment) != coerce.NoRoute
}

// Conversion converts value as PL/pgSQL does: as on assignment or, failing that, through text.
func (b *Binder) Conversion(value *expr.Expr, to types.Field) (e *expr.Expr, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	if to.Type.Base != nil && value.Type.Is(to.Type) {
		value = build.Underlying(value) // a NULL of the domain's type has not been checked
	}
	return b.anyhow(value, to), nil
}

func (b *exprBinder) anyhow(value *expr.Expr, to types.Field) *expr.Expr {
	if !typing.IsUnknown(value) && Assignable(value.Type, to.Type) {
		if e := b.casts.Convert(value, to.Type, to.Typmod, functions.Assignment); e != nil { // unless it is of records with unknown fields
			return e
		}
	}
	value = b.casts.Validated(expr.New(expr.ViaText, to.Type.Underlying(), value))
	return b.casts.Convert(value, to.Type, to.Typmod, functions.Assignment)
}
