package array

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var expansions = []functions.Builtin{
	functions.Streaming("unnest", functions.Args(types.AnyArray), types.AnyElement, func(r functions.Row) (functions.Stream, error) {
		return streamOf(functions.Arg[types.Array](r, 0), len(r.Result.Underlying().Fields) > 0), nil
	}),
	functions.Series("generate_subscripts", functions.Args(types.AnyArray, types.Int4), types.Int4, subscripts),
	functions.Series("generate_subscripts", functions.Args(types.AnyArray, types.Int4, types.Bool), types.Int4, subscripts),
}

// streamOf yields elements a batch at a time. If byField, they are records, with a column for each field.
func streamOf(a types.Array, byField bool) functions.Stream {
	values, next, last := a.Span()
	return func(out []*types.Column) (bool, error) {
		end := min(next+types.BatchSize, last)
		if !byField {
			out[0].AppendRange(values, next, end)
			next = end
		}
		for ; next < end; next++ {
			appendFields(out, values, next)
		}
		return end == last, nil
	}
}

func appendFields(out []*types.Column, records *types.Column, i int) {
	record := types.Values[types.Row](records)[i]
	for field, c := range out {
		if records.IsNull(i) {
			c.AppendNull()
		} else {
			c.AppendRow(record.Columns[field], record.Index)
		}
	}
}

func subscripts(r functions.Row) (func() (int32, bool, error), error) {
	d := dimension(functions.Arg[types.Array](r, 0), functions.Arg[int32](r, 1))
	next, step := d.Lower, int32(1)
	if functions.ArgOr(r, 2, false) {
		next, step = d.Upper(), -1
	}
	return func() (int32, bool, error) {
		next += step
		d.Length--
		return next - step, d.Length >= 0, nil
	}, nil
}
