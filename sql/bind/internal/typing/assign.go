package typing

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/storage/catalog"
)

// DefaultOf returns the value of a column that is given none: its default, its domain's, or NULL.
// A generated column is computed when the row is stored.
func (cv *Converter) DefaultOf(c *catalog.Column) *expr.Expr {
	if c.Generated {
		return build.WithTypmod(build.Null(c.Type), c.Typmod)
	}
	value := c.Default
	for t := c.Type; value == nil && t.Base != nil; t = t.Base {
		value = cv.domain(t).Default
	}
	return cv.Convert(cmp.Or(value, build.Null(types.Unknown.Type)), c.Type, c.Typmod, functions.Assignment)
}

const ColumnMismatch = `column "%s" is of type %s but expression is of type %s`

// Assignable converts a value for a field. The message takes the field's name, its type and that of the value.
func (cv *Converter) Assignable(value *expr.Expr, to types.Field, at int32, message string) *expr.Expr {
	converted := cv.Convert(value, to.Type, to.Typmod, functions.Assignment)
	if converted == nil {
		panic(NeedsCast(at, message, to.Name, to.Type, value.Type))
	}
	return converted
}

// AsDefault converts the default value of a field.
func (cv *Converter) AsDefault(value *expr.Expr, field types.Field) *expr.Expr {
	e := cv.Convert(value, field.Type, field.Typmod, functions.Assignment)
	if e == nil {
		panic(NeedsCast(expr.Nowhere, `column "%s" is of type %s but default expression is of type %s`, field.Name, field.Type, value.Type))
	}
	if e.Kind == expr.Const && e.Typmod != value.Typmod && field.Type.Category != types.TimespanCategory {
		// The constant stays as written: tools compare its text, and a wider type must not find it rounded.
		return newFit(cv.Convert(value, field.Type, types.NoTypmod, functions.Assignment), field.Typmod, false)
	}
	return e
}

// NeedsCast returns the error for a conversion that would have to be explicit.
func NeedsCast(at int32, format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, format, args...).At(at).WithHint("You will need to rewrite or cast the expression.")
}

// FillDefaults gives each column that has no value yet its default.
func (cv *Converter) FillDefaults(write *expr.Write, table *catalog.Table) {
	for i, value := range write.Values {
		if value == nil {
			write.Values[i] = cv.DefaultOf(&table.Columns[i])
		}
	}
}
