package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/types"
)

var predicates = append(functions.Comparisons("jsonb_", types.JSONB),
	functions.Pure2("jsonb_cmp", types.JSONB, types.JSONB, types.Int4, func(a, b jsonb.Value) int32 { return int32(jsonb.Compare(a, b)) }),
	containment("jsonb_contains", 0, 1).Operator("@>"),
	containment("jsonb_contained", 1, 0).Operator("<@"),
	functions.Pure2("jsonb_exists", types.JSONB, types.Text, types.Bool, jsonb.Value.Has).Operator("?"),
	functions.Pure2("jsonb_exists_any", types.JSONB, textArray, types.Bool, func(v jsonb.Value, keys types.Array) bool {
		return someKey(v, keys, true)
	}).Operator("?|"),
	functions.Pure2("jsonb_exists_all", types.JSONB, textArray, types.Bool, func(v jsonb.Value, keys types.Array) bool {
		return !someKey(v, keys, false)
	}).Operator("?&"),
)

// someKey reports whether any of the keys that are not NULL is present in v, or else absent from it.
func someKey(v jsonb.Value, keys types.Array, present bool) bool {
	for i, key := range types.Elements[string](keys) {
		if !keys.IsNull(i) && v.Has(key) == present {
			return true
		}
	}
	return false
}

// containment returns the function that tells whether one of its two arguments contains the other.
func containment(name string, whole, part int) functions.Builtin {
	return functions.Vectorized(name, functions.Args(types.JSONB, types.JSONB), types.Bool, func(site *functions.Site) functions.Kernel {
		interrupted := site.Interrupted
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			wholes, parts, r := types.Values[jsonb.Value](args[whole]), types.Values[jsonb.Value](args[part]), types.Values[bool](out)
			for _, i := range rows {
				r[i] = wholes[i].Contains(parts[i], interrupted)
			}
			return interrupted()
		}
	})
}
