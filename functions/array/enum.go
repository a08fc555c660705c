package array

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var enumRows = append(functions.Comparisons("enum_", types.AnyEnum),
	enumEnd("enum_first", func(int) int { return 0 }),
	enumEnd("enum_last", func(labels int) int { return labels - 1 }),
	functions.Rowwise("enum_range", functions.Args(types.AnyEnum), types.AnyArray, enumRange).AcceptsNull().Stable(),
	functions.Rowwise("enum_range", functions.Args(types.AnyEnum, types.AnyEnum), types.AnyArray, enumRange).AcceptsNull().Stable(),
)

func enumEnd(name string, position func(labels int) int) functions.Builtin {
	return functions.Rowwise(name, functions.Args(types.AnyEnum), types.AnyEnum, func(r functions.Row) (types.Enum, error) {
		if len(r.Result.Labels) == 0 {
			return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "enum %s contains no values", r.Result)
		}
		v := types.Enum(position(len(r.Result.Labels)))
		return v, checkUsable(r, r.Result, v)
	}).AcceptsNull().Stable()
}

func checkUsable(r functions.Row, t *types.Type, v types.Enum) error {
	return r.CheckLabel(types.Label{Type: t.OID, Name: t.Labels[v]}, t.SQLName)
}

// enumRange lists the values between two bounds, of which a NULL one is open. A single argument
// only names the type.
func enumRange(r functions.Row) (types.Array, error) {
	values := newElements(r, 0)
	bounds := [2]types.Enum{0, types.Enum(len(values.Type.Labels) - 1)}
	for n := range bounds {
		if len(r.Columns) == len(bounds) && !r.IsNull(n) {
			bounds[n] = functions.Arg[types.Enum](r, n)
		}
	}
	for v := bounds[0]; v <= bounds[1]; v++ {
		if err := checkUsable(r, values.Type, v); err != nil {
			return types.Array{}, err
		}
		types.Append(values, v)
	}
	return types.NewArray(values), nil
}
