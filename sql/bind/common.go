package bind

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

func typesOf(list []*expr.Expr) []*types.Type {
	return lists.Map(list, func(e *expr.Expr) *types.Type { return e.Type })
}

// unify converts each of list, in place, to their common type. It returns that type, and the
// modifier if they share one.
func (b *converter) unify(construct string, list []*expr.Expr) (*types.Type, types.Typmod) {
	common, mismatch := coerce.CommonType(typesOf(list))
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
func (b *converter) unified(kind expr.Kind, construct string, args []*expr.Expr) *expr.Expr {
	e := expr.New(kind, nil, args...)
	e.Type, e.Typmod = b.unify(construct, args)
	return e
}
