package typing

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

// TypesOf returns the type of each expression.
func TypesOf(list []*expr.Expr) []*types.Type {
	return lists.Map(list, func(e *expr.Expr) *types.Type { return e.Type })
}

// Unify converts each of list, in place, to their common type. It returns that type, and the
// modifier if they share one.
func (cv *Converter) Unify(construct string, list []*expr.Expr) (*types.Type, types.Typmod) {
	common, mismatch := coerce.CommonType(TypesOf(list))
	if mismatch >= 0 {
		panic(pgerr.New(pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched",
			construct, common, list[mismatch].Type.Underlying()).At(list[mismatch].Location()))
	}
	for i, e := range list {
		if list[i] = cv.Convert(e, common, types.NoTypmod, functions.Implicit); list[i] == nil {
			panic(pgerr.New(pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type, common).At(e.Location()))
		}
	}
	if slices.ContainsFunc(list, func(e *expr.Expr) bool { return e.Typmod != list[0].Typmod }) {
		return common, types.NoTypmod
	}
	return common, list[0].Typmod
}

// Unified returns a node whose arguments, and whose result, have their common type.
func (cv *Converter) Unified(kind expr.Kind, construct string, args []*expr.Expr) *expr.Expr {
	e := expr.New(kind, nil, args...)
	e.Type, e.Typmod = cv.Unify(construct, args)
	return e
}
