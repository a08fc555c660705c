package coerce

import (
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// CommonType picks the type to which the values of a construct such as CASE or UNION are converted.
// If two belong to different categories, it returns the choice so far and the index of the other.
func CommonType(list []*types.Type) (common *types.Type, mismatch int) {
	common = list[0]
	if !common.Is(types.Unknown) && !slices.ContainsFunc(list, func(t *types.Type) bool { return !SameShape(t, common) }) {
		return common, -1
	}
	common = common.Underlying()
	for i, t := range list {
		switch t = t.Underlying(); {
		case t.Is(types.Unknown):
		case common.Is(types.Unknown):
			common = t
		case t.Is(common):
			if !SameShape(t, common) {
				common = types.ByOID(t.OID)
			}
		case t.Category != common.Category:
			return common, i
		case !common.Preferred && IsImplicit(common, t) && !IsImplicit(t, common):
			common = t
		}
	}
	if common.Is(types.Unknown) {
		return types.Text.Type, -1
	}
	return common, -1
}

// SameShape is Is, except that it tells apart records whose fields differ in type.
func SameShape(a, b *types.Type) bool {
	switch {
	case a == b || !a.Is(b):
		return a == b
	case a.Is(types.Record.Array):
		return SameShape(a.Elem, b.Elem)
	}
	return !a.Is(types.Record) || slices.EqualFunc(a.Fields, b.Fields, func(x, y types.Field) bool { return SameShape(x.Type, y.Type) })
}

// ConvertibleCommonType returns the common type if every one of list converts to it, or nil.
func ConvertibleCommonType(list []*types.Type) *types.Type {
	common, mismatch := CommonType(list)
	if mismatch >= 0 || slices.ContainsFunc(list, func(t *types.Type) bool { return !IsImplicit(t, common) }) {
		return nil
	}
	return common
}

// ArrayOf returns the array type of element. If there is none, the error points at a location.
func ArrayOf(element *types.Type, at int32) *types.Type {
	if element.Array == nil {
		panic(pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", element).At(at))
	}
	return element.Array
}
