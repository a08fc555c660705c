package pattern

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

var splitFunctions = slices.Concat(
	set(signature{name: "regexp_split_to_table", parameters: []parameter{flagsParameter}}, types.Text, split),
	scalar(signature{name: "regexp_split_to_array", parameters: []parameter{flagsParameter}}, types.Text.ArrayOf(),
		func(c call) (types.Array, error) {
			fields := types.Text.NewColumn(8)
			err := split(c, fields)
			return types.NewArray(fields), err
		}),
)

// split ignores an empty match at either end of the text or right after another match.
func split(c call, out *types.Column) error {
	held, rest := holder{env: c.Env}, 0
	defer held.release()
	err := c.each(false, func(offsets []int) bool {
		if offsets[0] == len(c.text) || offsets[1] == rest {
			return true
		}
		types.Append(out, c.text[rest:offsets[0]])
		rest = offsets[1]
		return held.add(stringBytes)
	})
	types.Append(out, c.text[rest:])
	return cmp.Or(err, held.err)
}
