package aggregate

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var counts = []functions.Builtin{
	count("count"),
	count("count", types.Any),
	count("regr_count", types.Float8, types.Float8),
}

func count(name string, args ...types.Ref) functions.Builtin {
	return functions.Aggregate(name, functions.Args(args...), types.Int8, functions.Fold[int64, int64]{
		Loop: func(groups []functions.Group[int64], _ []*types.Column, rows types.Selection, numbers []int32) error {
			if len(groups) == 1 {
				groups[0].Rows += len(rows)
				groups[0].State += int64(len(rows))
				return nil
			}
			for _, i := range rows {
				*groups[numbers[i]].Next()++
			}
			return nil
		},
		Undo:        func(n *int64, _ functions.Row) bool { *n--; return true },
		Final:       itself[int64],
		EvenIfEmpty: true,
	}).InAnyOrder()
}
