package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// target is a column, or a part of one, to which a statement gives values.
type target struct {
	*catalog.Column
	index int
	path  []*pg.Node // subscripts and field names
	at    int32
}

func findTarget(table *catalog.Table, name string, path []*pg.Node, at int32) target {
	i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == name })
	if i < 0 {
		panic(undefinedTarget(table, name, at))
	}
	checkPathLength(path)
	return target{&table.Columns[i], i, path, at}
}

func undefinedTarget(table *catalog.Table, name string, at int32) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name.Name).At(at)
}

// overlaps reports whether t and other cannot both be given values.
func (t target) overlaps(other target) bool {
	return t.index == other.index && (t.path == nil || other.path == nil)
}

// valueOrDefault binds what is assigned to a target, and returns nil for DEFAULT.
func (b *writeBinder) valueOrDefault(node *pg.Node) *expr.Expr {
	if node.GetSetToDefault() != nil {
		return nil
	}
	return b.expr(node)
}

// assign returns the column's value once t is set to value, or to the default if that is nil.
// current is its value so far, or nil for NULL.
func (b *writeBinder) assign(t target, current, value *expr.Expr) *expr.Expr {
	switch {
	case t.path == nil && value == nil:
		return b.casts.DefaultOf(t.Column)
	case t.path == nil:
		return b.casts.Assignable(value, t.Field, value.Location(), typing.ColumnMismatch)
	case value == nil && t.path[0].GetAIndices() != nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set an array element to DEFAULT").At(t.at))
	case value == nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set a subfield to DEFAULT").At(t.at))
	case current == nil:
		current = build.WithTypmod(build.Null(t.Type), t.Typmod)
	}
	return b.replacePart(current.CopyAt(t.at), t.Name, t.path, value, b.casts.Assignable)
}

// assigner converts a value for a target. If it cannot, it fails with the message, given the name and both types.
type assigner func(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr

// replacePart returns whole, which goes by name, with the part at path replaced by value.
func (b *writeBinder) replacePart(whole *expr.Expr, name string, path []*pg.Node, value *expr.Expr, convert assigner) *expr.Expr {
	var shared build.Sharing
	var part place
	message := `subscripted assignment to "%s" requires type %s but expression is of type %s`
	container := shared.Add(build.Underlying(whole))
	subscripts, rest := leadingSubscripts(path)
	if subscripts != nil {
		part = b.subscripted(container, subscripts)
	} else {
		part = fieldPlace(container, name, path[0])
		name, rest, message = parse.Word(path[0]), path[1:], `subfield "%s" is of type %s but expression is of type %s`
	}
	if len(rest) > 0 {
		value = b.replacePart(part.fetch(), name, rest, value, convert)
	} else {
		value = convert(value, build.FieldOf(name, part.fetch()), whole.Location(), message)
	}
	return b.casts.Implicitly(shared.In(part.store(value)), whole.Type)
}

func fieldPlace(row *expr.Expr, name string, step *pg.Node) place {
	const message = `cannot assign to field "%s" of column "%s" because `
	index := build.FieldIndex(row.Type, parse.Word(step))
	switch {
	case step.GetAStar() != nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(row.Location()))
	case !coerce.IsRow(row.Type):
		panic(pgerr.New(pgerr.DatatypeMismatch, message+"its type %s is not a composite type", parse.Word(step), name, row.Type).At(row.Location()))
	case index < 0:
		panic(pgerr.New(pgerr.UndefinedColumn, message+"there is no such column in data type %s", parse.Word(step), name, row.Type).At(row.Location()))
	}
	return place{
		fetch: func() *expr.Expr { return build.FieldAt(row, index) },
		store: func(part *expr.Expr) *expr.Expr {
			fields := make([]*expr.Expr, len(row.Type.Fields))
			for i := range fields {
				fields[i] = build.FieldAt(row, i)
			}
			fields[index] = part
			return expr.New(expr.RowOf, row.Type, fields...)
		},
	}
}
