package json

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/types"
)

var predicates = append(functions.Comparisons("jsonb_", types.JSONB),
	functions.Pure2("jsonb_cmp", types.JSONB, types.JSONB, types.Int4, func(a, b jsonb.Value) int32 { return int32(jsonb.Compare(a, b)) }),
	functions.Pure2("jsonb_contains", types.JSONB, types.JSONB, types.Bool, jsonb.Value.Contains).Operator("@>"),
	functions.Pure2("jsonb_contained", types.JSONB, types.JSONB, types.Bool, func(a, b jsonb.Value) bool { return b.Contains(a) }).Operator("<@"),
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
	for i, key := range types.Values[string](keys.Elements) {
		if !keys.Elements.IsNull(i) && v.Has(key) == present {
			return true
		}
	}
	return false
}
