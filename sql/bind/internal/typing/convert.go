package typing

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/coerce"
)

// IsUnknown reports whether e has yet to get a type from its context.
func IsUnknown(e *expr.Expr) bool { return e.Type.Is(types.Unknown) }

// IsNullConstant reports whether e is NULL, of any type.
func IsNullConstant(e *expr.Expr) bool { return e.Kind == expr.Const && e.Value.IsNull(0) }

// Convert returns e as a value of type to that conforms to typmod, or nil if context forbids that.
func (cv *Converter) Convert(e *expr.Expr, to *types.Type, typmod types.Typmod, context functions.CastContext) *expr.Expr {
	explicit := context == functions.Explicit
	switch {
	case e.Type.Is(to), coerce.IsPolymorphic(to) && !IsUnknown(e) && coerce.Accepts([]*types.Type{to}, []*types.Type{e.Type}):
		return Fit(e, typmod, explicit)
	case IsUnknown(e) && e.Kind == expr.Param:
		return Fit(cv.Validated(cv.params.infer(e, to)), typmod, explicit)
	case to.Base != nil:
		if e = cv.Convert(e, to.Base, to.BaseTypmod, context); e == nil {
			return nil
		}
		return cv.enterDomain(e, to)
	case IsUnknown(e):
		return Fit(cv.ResolveLiteral(e, to, typmod), typmod, explicit)
	}
	e = build.Underlying(e)
	switch coerce.FindRoute(e.Type, to, context) {
	case coerce.SameValues:
		if !to.Is(types.Record) && !e.Type.Is(to) {
			e = expr.New(expr.Relabel, to, e)
			e.Explicit = explicit && typmod != types.NoTypmod
		}
	case coerce.ByFunction:
		e = expr.NewCall(&builtin.Cast(e.Type, to).Routine, to, e)
		e.Typmod, e.Explicit = typmod, explicit
		return newFit(e, typmod, explicit)
	case coerce.ByElement:
		return mapElements(e, to, func(element *expr.Expr) *expr.Expr { return cv.Convert(element, to.Elem, typmod, context) })
	case coerce.ByField:
		return cv.convertFields(e, to, context)
	case coerce.ByText:
		e = cv.Validated(expr.New(expr.ViaText, to, e))
		e.Explicit = explicit && typmod != types.NoTypmod
	default:
		return nil
	}
	return Fit(e, typmod, explicit)
}

// Cast is convert for a conversion that must succeed.
func (cv *Converter) Cast(e *expr.Expr, to *types.Type, typmod types.Typmod, at int32) *expr.Expr {
	if e.Type.Is(types.Record) {
		defer pgerr.Annotate(func(failure *pgerr.Error) {
			if failure.Code == pgerr.CannotCoerce {
				failure.Position = int(at) + 1
			}
		})
	}
	converted := cv.Convert(e, to, typmod, functions.Explicit)
	if converted == nil {
		panic(cannotCast(e.Type, to, at))
	}
	return converted
}

// widened converts the arguments of a function that has a Via: explicitly if need be, as in text || integer.
func (cv *Converter) widened(args []*expr.Expr, to *types.Type) []*expr.Expr {
	return lists.Map(args, func(e *expr.Expr) *expr.Expr {
		if coerce.IsImplicit(e.Type, to) {
			return cv.Implicitly(e, to)
		}
		return cv.Cast(e, to, types.NoTypmod, e.Location())
	})
}

func cannotCast(from, to *types.Type, at int32) *pgerr.Error {
	return pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", from, to).At(at)
}

// Implicitly applies a conversion that overload resolution has found to be implicit.
func (cv *Converter) Implicitly(e *expr.Expr, to *types.Type) *expr.Expr {
	converted := cv.Convert(e, to, types.NoTypmod, functions.Implicit)
	if converted == nil {
		panic(cannotCast(e.Type, to, e.Location()))
	}
	return converted
}

// OrText settles the type of an expression whose context has no preference.
func (cv *Converter) OrText(e *expr.Expr) *expr.Expr {
	if IsUnknown(e) {
		return cv.Implicitly(e, types.Text.Type)
	}
	return e
}

// Fit returns e made to conform to a type modifier.
func Fit(e *expr.Expr, typmod types.Typmod, explicit bool) *expr.Expr {
	if typmod == types.NoTypmod || typmod == e.Typmod {
		return e
	}
	if e.Kind == expr.Const {
		// Saves a node for each value of a bulk INSERT. A failure must wait until the value is needed.
		if value := e.Value.Clone(0, 1); value.Fit(types.FirstRows(1), typmod, explicit) == nil {
			fitted := *e
			fitted.Value, fitted.Typmod = value, typmod
			return &fitted
		}
	}
	return newFit(e, typmod, explicit)
}

func newFit(e *expr.Expr, typmod types.Typmod, explicit bool) *expr.Expr {
	if typmod == types.NoTypmod {
		return e
	}
	e = expr.New(expr.Fit, e.Type, e)
	e.Typmod, e.Explicit = typmod, explicit
	return e
}

func mapElements(array *expr.Expr, to *types.Type, f func(*expr.Expr) *expr.Expr) *expr.Expr {
	element := expr.NewVar("element", array.Type.Elem, array.Typmod)
	mapped := f(element)
	if mapped == nil {
		return nil
	}
	e := expr.New(expr.MapArray, to, array, mapped)
	e.ID, e.Typmod = element.ID, mapped.Typmod
	return e
}

func (cv *Converter) convertFields(row *expr.Expr, to *types.Type, context functions.CastContext) *expr.Expr {
	failure := func() *pgerr.Error { return cannotCast(row.Type, to, row.Location()) }
	switch have, want := len(row.Type.Fields), len(to.Fields); {
	case row.Kind != expr.RowOf && !cv.isTableRow(row):
		return nil
	case have < want:
		panic(failure().WithDetail("Input has too few columns."))
	case have > want:
		panic(failure().WithDetail("Input has too many columns."))
	}
	return mapFields(row, to, func(i int, field *expr.Expr) *expr.Expr {
		converted := cv.Convert(field, to.Fields[i].Type, to.Fields[i].Typmod, context)
		if converted == nil {
			panic(cannotCast(row.Type, to, field.Location()).
				WithDetail("Cannot cast type %s to %s in column %d.", field.Type, to.Fields[i].Type, i+1))
		}
		return converted
	})
}

// mapFields returns a row of type to made from the fields of row, or NULL where row is.
func mapFields(row *expr.Expr, to *types.Type, f func(int, *expr.Expr) *expr.Expr) *expr.Expr {
	var shared build.Sharing
	if row.Kind != expr.RowOf {
		row = shared.Add(row)
	}
	mapped := expr.New(expr.RowOf, to, make([]*expr.Expr, len(to.Fields))...)
	for i := range mapped.Args {
		mapped.Args[i] = f(i, build.FieldAt(row, i))
	}
	if row.Kind == expr.RowOf {
		return mapped.At(row.Location())
	}
	return shared.In(expr.New(expr.Case, to, expr.NewIsNull(row), build.Null(to), mapped))
}
