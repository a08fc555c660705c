package bind

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

func isUnknown(e *expr.Expr) bool { return e.Type.Is(types.Unknown) }

func isNullConstant(e *expr.Expr) bool { return e.Kind == expr.Const && e.Value.IsNull(0) }

// convert returns e as a value of type to that conforms to typmod, or nil if context forbids that.
func (b *converter) convert(e *expr.Expr, to *types.Type, typmod types.Typmod, context functions.CastContext) *expr.Expr {
	explicit := context == functions.Explicit
	switch {
	case e.Type.Is(to), coerce.IsPolymorphic(to) && !isUnknown(e) && coerce.Accepts([]*types.Type{to}, []*types.Type{e.Type}):
		return fit(e, typmod, explicit)
	case isUnknown(e) && e.Kind == expr.Param:
		return fit(b.validated(b.params.infer(e, to)), typmod, explicit)
	case to.Base != nil:
		if e = b.convert(e, to.Base, to.BaseTypmod, context); e == nil {
			return nil
		}
		return b.enterDomain(e, to)
	case isUnknown(e):
		return fit(b.resolveLiteral(e, to, typmod), typmod, explicit)
	}
	e = underlying(e)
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
		return mapElements(e, to, func(element *expr.Expr) *expr.Expr { return b.convert(element, to.Elem, typmod, context) })
	case coerce.ByField:
		return b.convertFields(e, to, context)
	case coerce.ByText:
		e = b.validated(expr.New(expr.ViaText, to, e))
		e.Explicit = explicit && typmod != types.NoTypmod
	default:
		return nil
	}
	return fit(e, typmod, explicit)
}

// cast is convert for a conversion that must succeed.
func (b *converter) cast(e *expr.Expr, to *types.Type, typmod types.Typmod, at int32) *expr.Expr {
	if e.Type.Is(types.Record) {
		defer annotate(func(failure *pgerr.Error) {
			if failure.Code == pgerr.CannotCoerce {
				failure.Position = int(at) + 1
			}
		})
	}
	converted := b.convert(e, to, typmod, functions.Explicit)
	if converted == nil {
		panic(cannotCast(e.Type, to, at))
	}
	return converted
}

// widened converts the arguments of a function that has a Via: explicitly if need be, as in text || integer.
func (b *converter) widened(args []*expr.Expr, to *types.Type) []*expr.Expr {
	return lists.Map(args, func(e *expr.Expr) *expr.Expr {
		if coerce.IsImplicit(e.Type, to) {
			return b.implicitly(e, to)
		}
		return b.cast(e, to, types.NoTypmod, location(e))
	})
}

func cannotCast(from, to *types.Type, at int32) *pgerr.Error {
	return errorAt(at, pgerr.CannotCoerce, "cannot cast type %s to %s", from, to)
}

// implicitly applies a conversion that overload resolution has found to be implicit.
func (b *converter) implicitly(e *expr.Expr, to *types.Type) *expr.Expr {
	converted := b.convert(e, to, types.NoTypmod, functions.Implicit)
	if converted == nil {
		panic(cannotCast(e.Type, to, location(e)))
	}
	return converted
}

// orText settles the type of an expression whose context has no preference.
func (b *converter) orText(e *expr.Expr) *expr.Expr {
	if isUnknown(e) {
		return b.implicitly(e, types.Text.Type)
	}
	return e
}

func relabel(e *expr.Expr, t *types.Type, typmod types.Typmod) *expr.Expr {
	e = expr.New(expr.Relabel, t, e)
	e.Typmod = typmod
	return e
}

// underlying returns e without the domains around its type.
func underlying(e *expr.Expr) *expr.Expr {
	t, typmod := e.Type, e.Typmod
	if t.Base == nil {
		return e
	}
	for ; t.Base != nil; t = t.Base {
		typmod = t.BaseTypmod
	}
	return relabel(e, t, typmod)
}

func fit(e *expr.Expr, typmod types.Typmod, explicit bool) *expr.Expr {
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

func (b *converter) convertFields(row *expr.Expr, to *types.Type, context functions.CastContext) *expr.Expr {
	failure := func() *pgerr.Error { return cannotCast(row.Type, to, location(row)) }
	switch have, want := len(row.Type.Fields), len(to.Fields); {
	case row.Kind != expr.RowOf && b.itemOfRow(row) == nil:
		return nil
	case have < want:
		panic(failure().WithDetail("Input has too few columns."))
	case have > want:
		panic(failure().WithDetail("Input has too many columns."))
	}
	return mapFields(row, to, func(i int, field *expr.Expr) *expr.Expr {
		converted := b.convert(field, to.Fields[i].Type, to.Fields[i].Typmod, context)
		if converted == nil {
			panic(cannotCast(row.Type, to, location(field)).
				WithDetail("Cannot cast type %s to %s in column %d.", field.Type, to.Fields[i].Type, i+1))
		}
		return converted
	})
}

// mapFields returns a row of type to made from the fields of row, or NULL where row is.
func mapFields(row *expr.Expr, to *types.Type, f func(int, *expr.Expr) *expr.Expr) *expr.Expr {
	var shared sharing
	if row.Kind != expr.RowOf {
		row = shared.add(row)
	}
	mapped := expr.New(expr.RowOf, to, make([]*expr.Expr, len(to.Fields))...)
	for i := range mapped.Args {
		mapped.Args[i] = f(i, fieldAt(row, i))
	}
	if row.Kind == expr.RowOf {
		return located(mapped, location(row))
	}
	return shared.in(expr.New(expr.Case, to, expr.NewIsNull(row), null(to), mapped))
}

// withTypmod changes only what is known of e, to its own modifier or to none.
func withTypmod(e *expr.Expr, typmod types.Typmod) *expr.Expr {
	if e.Typmod == typmod {
		return e
	}
	return relabel(e, e.Type, typmod)
}
