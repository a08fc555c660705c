package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

// Variables is the parameters and variables of the function in whose body a statement stands.
type Variables interface {
	// Named returns the variable with which a dotted name starts and how many parts name it, or nil.
	Named(path []string) (value *expr.Expr, parts int)
	// Numbered returns $n, or nil.
	Numbered(n int) *expr.Expr
	// Table returns the rows of a trigger's transition table as an array, or nil.
	Table(name string) *expr.Expr
	Conflict() Conflict
}

// Conflict says what a name means that is both a variable's and a column's.
type Conflict uint8

// The ways to settle a conflict.
const (
	Ambiguous Conflict = iota
	UseColumn
	UseVariable
)

// variable returns the variable, or field of one, that ref names, or nil. It ignores a final *.
func (b *Binder) variable(ref *pg.ColumnRef) *expr.Expr {
	variables, parts := b.env.Variables, ref.Fields
	if endsInStar(parts) {
		parts = parts[:len(parts)-1]
	}
	if variables == nil || len(parts) == 0 || b.scope.clause.stored {
		return nil
	}
	value, used := variables.Named(words(parts))
	switch {
	case value == nil:
		return nil
	case variables.Conflict() == UseVariable || !b.isColumn(ref):
		return located(b.fieldsOfVariable(value, parts[used:], ref.Location), ref.Location)
	case variables.Conflict() == UseColumn, used < len(parts) && fieldIndex(value.Type, word(parts[used])) < 0:
		return nil
	}
	panic(errorAt(ref.Location, pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, dotted(ref.Fields)).
		WithDetail("It could refer to either a PL/pgSQL variable or a table column."))
}

func (b *Binder) fieldsOfVariable(value *expr.Expr, fields []*pg.Node, at int32) *expr.Expr {
	switch {
	case len(fields) == 0 || value.Name == "":
	case value.Type.Fields == nil && value.Type.Is(types.Record):
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, value.Name).
			WithDetail("The tuple structure of a not-yet-assigned record is indeterminate."))
	case fieldIndex(value.Type, word(fields[0])) < 0:
		panic(errorAt(at, pgerr.UndefinedColumn, `record "%s" has no field "%s"`, value.Name, word(fields[0])))
	}
	return b.follow(value, fields)
}

// isColumn reports whether ref names a column or whole row of the statement.
func (b *Binder) isColumn(ref *pg.ColumnRef) bool {
	first, at := word(ref.Fields[0]), ref.Location
	for s := b.scope; s != nil && len(ref.Fields) == 1; s = s.parent {
		if s.findColumn(first, at) != nil {
			return true
		}
	}
	_, it := b.findItem(qualifiedName{name: first}, at)
	return it != nil && (len(ref.Fields) == 1 || endsInStar(ref.Fields) || it.find(word(ref.Fields[1]), at) != nil)
}

// transitionTable returns the source for a name if it is that of a transition table.
func (b *Binder) transitionTable(name *pg.RangeVar) (expr.Source, *item) {
	if b.env.Variables == nil || name.Schemaname != "" {
		return nil, nil
	}
	array := b.env.Variables.Table(name.Relname)
	if array == nil {
		return nil, nil
	}
	rows := b.callBuiltin("unnest", nowhere, array)
	source := &expr.Functions{Calls: []expr.FunctionRows{{Expr: rows, Expand: true}}}
	it := b.defineItem(&source.Relation, name.Relname, rows.Type.Fields, name.Alias)
	it.rowType = rows.Type
	return source, it
}

// Assignment binds name[...].field = value, where name is a variable, as a query for its new value or,
// if the path starts with a field, for that of the field.
func (b *Binder) Assignment(item *pg.ResTarget) (q *expr.Query, err error) {
	defer catch(&err)
	defer b.enter().leave()
	whole, _ := b.env.Variables.Named([]string{item.Name})
	checkPathLength(item.Indirection)
	b.scope.clause = updateClause
	name, path := item.Name, item.Indirection
	if path[0].GetAIndices() == nil {
		whole, name, path = fieldPlace(underlying(whole), name, path[0]).fetch(), word(path[0]), path[1:]
	}
	value := b.replacePart(whole, name, path, b.expr(item.Val), func(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr {
		if isUnknown(value) {
			return b.assignable(value, to, at, message)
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
	defer catch(&err)
	defer b.enter().leave()
	if to.Type.Base != nil && value.Type.Is(to.Type) {
		value = underlying(value) // a NULL of the domain's type has not been checked
	}
	return b.anyhow(value, to), nil
}

func (b *Binder) anyhow(value *expr.Expr, to types.Field) *expr.Expr {
	if !isUnknown(value) && Assignable(value.Type, to.Type) {
		if e := b.convert(value, to.Type, to.Typmod, functions.Assignment); e != nil { // unless it is of records with unknown fields
			return e
		}
	}
	value = b.validated(expr.New(expr.ViaText, to.Type.Underlying(), value))
	return b.convert(value, to.Type, to.Typmod, functions.Assignment)
}
