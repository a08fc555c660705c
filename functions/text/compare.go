package text

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/aggregate"
	"github.com/pgflat/pgflat/internal/types"
)

var comparisons = slices.Concat(
	functions.Comparisons("text", types.Text),
	functions.Comparisons("bpchar", types.Bpchar),
	functions.Comparisons("name", types.Name),
	functions.Comparisons("char", types.Char),
	functions.WidenedComparisons(types.Name, types.Text),
	aggregate.MinMax(types.Bpchar),
	patternOrder("text", types.Text),
	patternOrder("bpchar", types.Bpchar),
)

// patternOrder returns the operators that compare bytewise, which is the order of t already.
func patternOrder(prefix string, t types.Of[string]) []functions.Builtin {
	var rows []functions.Builtin
	for _, row := range functions.Comparisons(prefix+"_pattern_", t) {
		if row.Symbol != "=" && row.Symbol != "<>" {
			rows = append(rows, row.Operator("~"+row.Symbol+"~"))
		}
	}
	return rows
}
