package coerce

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// nowhere is the location of an error that points at no text.
const nowhere = -1

// shape is what a polymorphic parameter demands of its family's element type.
type shape uint8

const (
	anyShape shape = iota + 1
	arrayShape
	nonArrayShape
	enumShape
)

// polymorphism describes a polymorphic type. The arguments of the anycompatible family are
// converted to a common type; those of the anyelement family must already agree.
func polymorphism(t *types.Type) (s shape, compatible bool) {
	if t.Category != types.PseudoCategory {
		return 0, false
	}
	switch t {
	case types.AnyElement, types.AnyCompatible:
		s = anyShape
	case types.AnyArray.Type, types.AnyCompatibleArray.Type:
		s = arrayShape
	case types.AnyNonArray, types.AnyCompatibleNonArray:
		s = nonArrayShape
	case types.AnyEnum.Type:
		s = enumShape
	}
	return s, t == types.AnyCompatible || t == types.AnyCompatibleArray.Type || t == types.AnyCompatibleNonArray
}

// IsPolymorphic reports whether t stands for other types.
func IsPolymorphic(t *types.Type) bool {
	s, _ := polymorphism(t)
	return s != 0
}

// AnyPolymorphic reports whether that goes for one of the types.
func AnyPolymorphic(list []*types.Type) bool { return slices.ContainsFunc(list, IsPolymorphic) }

// Determines reports whether a result's type is fixed, or of the same polymorphic family as some parameter.
func Determines(params []*types.Type, result *types.Type) bool {
	s, family := polymorphism(result)
	return s == 0 || slices.ContainsFunc(params, func(param *types.Type) bool {
		s, compatible := polymorphism(param)
		return s != 0 && compatible == family
	})
}

// Instance holds the element type of each polymorphic family in one call; nil if nothing says.
type Instance struct{ element, compatible *types.Type }

// Instantiate deduces the polymorphic types among params from args, if they are consistent.
func Instantiate(params, args []*types.Type) (in Instance, ok bool) {
	var compatibles []*types.Type
	for i, param := range params {
		s, compatible := polymorphism(param)
		t := args[i]
		if s == arrayShape && !t.Is(types.Unknown) {
			t = t.Underlying().Elem
		}
		switch {
		case s == 0:
		case t == nil:
			return in, false
		case compatible:
			compatibles = append(compatibles, t)
		case t.Is(types.Unknown):
		case in.element == nil:
			in.element = t
		case !in.element.Is(t):
			return in, false
		}
	}
	if compatibles != nil {
		if in.compatible = ConvertibleCommonType(compatibles); in.compatible == nil {
			return in, false
		}
	}
	return in, !slices.ContainsFunc(params, in.violates)
}

func (in Instance) elementFor(param *types.Type) (*types.Type, shape) {
	s, compatible := polymorphism(param)
	if compatible {
		return in.compatible, s
	}
	return in.element, s
}

func (in Instance) violates(param *types.Type) bool {
	switch t, s := in.elementFor(param); s {
	case nonArrayShape:
		return t != nil && t.Underlying().Elem != nil
	case enumShape:
		return t == nil || t.Category != types.EnumCategory || t.Base != nil
	default:
		return false
	}
}

// Actual returns the type that a declared type stands for.
func (in Instance) Actual(declared *types.Type) *types.Type {
	switch t, s := in.elementFor(declared); {
	case s == 0:
		return declared
	case t == nil:
		panic(pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown"))
	case s == arrayShape:
		return ArrayOf(t, nowhere)
	default:
		return t
	}
}

// Result returns the type of a call of f.
func (in Instance) Result(f *functions.Builtin) *types.Type {
	if len(f.Outputs) < 2 {
		return in.Actual(f.Result)
	}
	return types.RecordOf(lists.Map(f.Outputs, func(out types.Field) types.Field {
		out.Type = in.Actual(out.Type)
		return out
	}))
}

// SpreadType returns the type of an argument marked VARIADIC that stands for several of type t.
func SpreadType(t *types.Type) *types.Type {
	switch s, compatible := polymorphism(t); {
	case t == types.Any:
		return t
	case compatible:
		return types.AnyCompatibleArray.Type
	case s != 0:
		return types.AnyArray.Type
	}
	return t.Array
}
