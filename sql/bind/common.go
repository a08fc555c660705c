package bind

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// commonType picks the type to which the values of a construct such as CASE or UNION are converted.
// If two belong to different categories, it returns the choice so far and the index of the other.
func commonType(list []*types.Type) (common *types.Type, mismatch int) {
	common = list[0]
	if !common.Is(types.Unknown) && !slices.ContainsFunc(list, func(t *types.Type) bool { return !sameShape(t, common) }) {
		return common, -1
	}
	common = common.Underlying()
	for i, t := range list {
		switch t = t.Underlying(); {
		case t.Is(types.Unknown):
		case common.Is(types.Unknown):
			common = t
		case t.Is(common):
			if !sameShape(t, common) {
				common = types.ByOID(t.OID)
			}
		case t.Category != common.Category:
			return common, i
		case !common.Preferred && convertsImplicitly(common, t) && !convertsImplicitly(t, common):
			common = t
		}
	}
	if common.Is(types.Unknown) {
		return types.Text.Type, -1
	}
	return common, -1
}

// sameShape is Is, except that it tells apart records whose fields differ in type.
func sameShape(a, b *types.Type) bool {
	switch {
	case a == b || !a.Is(b):
		return a == b
	case a.Is(types.Record.Array):
		return sameShape(a.Elem, b.Elem)
	}
	return !a.Is(types.Record) || slices.EqualFunc(a.Fields, b.Fields, func(x, y types.Field) bool { return sameShape(x.Type, y.Type) })
}

func typesOf(list []*expr.Expr) []*types.Type {
	return lists.Map(list, func(e *expr.Expr) *types.Type { return e.Type })
}

// convertibleCommonType returns the common type if every one of list converts to it, or nil.
func convertibleCommonType(list []*types.Type) *types.Type {
	common, mismatch := commonType(list)
	if mismatch >= 0 || slices.ContainsFunc(list, func(t *types.Type) bool { return !convertsImplicitly(t, common) }) {
		return nil
	}
	return common
}

// unify converts each of list, in place, to their common type. It returns that type, and the
// modifier if they share one.
func (b *Binder) unify(construct string, list []*expr.Expr) (*types.Type, types.Typmod) {
	common, mismatch := commonType(typesOf(list))
	if mismatch >= 0 {
		panic(errorAt(location(list[mismatch]), pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched",
			construct, common, list[mismatch].Type.Underlying()))
	}
	for i, e := range list {
		if list[i] = b.convert(e, common, types.NoTypmod, functions.Implicit); list[i] == nil {
			panic(errorAt(location(e), pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type, common))
		}
	}
	if slices.ContainsFunc(list, func(e *expr.Expr) bool { return e.Typmod != list[0].Typmod }) {
		return common, types.NoTypmod
	}
	return common, list[0].Typmod
}

// unified returns a node whose arguments, and whose result, have their common type.
func (b *Binder) unified(kind expr.Kind, construct string, args []*expr.Expr) *expr.Expr {
	e := expr.New(kind, nil, args...)
	e.Type, e.Typmod = b.unify(construct, args)
	return e
}

func arrayOf(element *types.Type, at int32) *types.Type {
	if element.Array == nil {
		panic(errorAt(at, pgerr.UndefinedObject, "could not find array type for data type %s", element))
	}
	return element.Array
}
