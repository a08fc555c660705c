package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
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
	return errorAt(at, pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name.Name)
}

// overlaps reports whether t and other cannot both be given values.
func (t target) overlaps(other target) bool {
	return t.index == other.index && (t.path == nil || other.path == nil)
}

// defaultOf returns the value of a column that is given none: its default, its domain's, or NULL.
// A generated column is computed when the row is stored.
func (b *converter) defaultOf(c *catalog.Column) *expr.Expr {
	if c.Generated {
		return withTypmod(null(c.Type), c.Typmod)
	}
	value := c.Default
	for t := c.Type; value == nil && t.Base != nil; t = t.Base {
		value = b.domain(t).Default
	}
	return b.convert(cmp.Or(value, null(types.Unknown.Type)), c.Type, c.Typmod, functions.Assignment)
}

// valueOrDefault binds what is assigned to a target, and returns nil for DEFAULT.
func (b *Binder) valueOrDefault(node *pg.Node) *expr.Expr {
	if node.GetSetToDefault() != nil {
		return nil
	}
	return b.expr(node)
}

// assign returns the column's value once t is set to value, or to the default if that is nil.
// current is its value so far, or nil for NULL.
func (b *Binder) assign(t target, current, value *expr.Expr) *expr.Expr {
	switch {
	case t.path == nil && value == nil:
		return b.defaultOf(t.Column)
	case t.path == nil:
		return b.assignable(value, t.Field, location(value), columnMismatch)
	case value == nil && t.path[0].GetAIndices() != nil:
		panic(errorAt(t.at, pgerr.FeatureNotSupported, "cannot set an array element to DEFAULT"))
	case value == nil:
		panic(errorAt(t.at, pgerr.FeatureNotSupported, "cannot set a subfield to DEFAULT"))
	case current == nil:
		current = withTypmod(null(t.Type), t.Typmod)
	}
	return b.replacePart(mention(current, t.at), t.Name, t.path, value, b.assignable)
}

const columnMismatch = `column "%s" is of type %s but expression is of type %s`

// assigner converts a value for a target. If it cannot, it fails with the message, given the name and both types.
type assigner func(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr

func (b *converter) assignable(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr {
	converted := b.convert(value, to.Type, to.Typmod, functions.Assignment)
	if converted == nil {
		panic(needsCast(at, message, to.Name, to.Type, value.Type))
	}
	return converted
}

// replacePart returns whole, which goes by name, with the part at path replaced by value.
func (b *Binder) replacePart(whole *expr.Expr, name string, path []*pg.Node, value *expr.Expr, convert assigner) *expr.Expr {
	var shared sharing
	var part place
	message := `subscripted assignment to "%s" requires type %s but expression is of type %s`
	container := shared.add(underlying(whole))
	subscripts, rest := leadingSubscripts(path)
	if subscripts != nil {
		part = b.subscripted(container, subscripts)
	} else {
		part = fieldPlace(container, name, path[0])
		name, rest, message = word(path[0]), path[1:], `subfield "%s" is of type %s but expression is of type %s`
	}
	if len(rest) > 0 {
		value = b.replacePart(part.fetch(), name, rest, value, convert)
	} else {
		value = convert(value, fieldOf(name, part.fetch()), location(whole), message)
	}
	return b.implicitly(shared.in(part.store(value)), whole.Type)
}

func fieldPlace(row *expr.Expr, name string, step *pg.Node) place {
	const message = `cannot assign to field "%s" of column "%s" because `
	index := fieldIndex(row.Type, word(step))
	switch {
	case step.GetAStar() != nil:
		panic(errorAt(location(row), pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`))
	case !coerce.IsRow(row.Type):
		panic(errorAt(location(row), pgerr.DatatypeMismatch, message+"its type %s is not a composite type", word(step), name, row.Type))
	case index < 0:
		panic(errorAt(location(row), pgerr.UndefinedColumn, message+"there is no such column in data type %s", word(step), name, row.Type))
	}
	return place{
		fetch: func() *expr.Expr { return fieldAt(row, index) },
		store: func(part *expr.Expr) *expr.Expr {
			fields := make([]*expr.Expr, len(row.Type.Fields))
			for i := range fields {
				fields[i] = fieldAt(row, i)
			}
			fields[index] = part
			return expr.New(expr.RowOf, row.Type, fields...)
		},
	}
}
