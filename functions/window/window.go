// Package window holds the functions that exist only as window functions.
//
// Invariant: a result depends only on its row's place, frame and arguments, so rows may be computed in any
// order.
package window

import (
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Builtins is the family.
var Builtins = []functions.Builtin{
	ranking("row_number", types.Int8, func(r *row) int64 { return int64(r.Index - r.Partition.Start + 1) }),
	ranking("rank", types.Int8, func(r *row) int64 { return int64(r.Peers.Start - r.Partition.Start + 1) }),
	ranking("dense_rank", types.Int8, func(r *row) int64 { return int64(r.PeerGroup + 1) }),
	ranking("percent_rank", types.Float8, func(r *row) float64 {
		return float64(r.Peers.Start-r.Partition.Start) / float64(max(r.Partition.Len()-1, 1))
	}),
	ranking("cume_dist", types.Float8, func(r *row) float64 {
		return float64(r.Peers.End-r.Partition.Start) / float64(r.Partition.Len())
	}),
	functions.Windowed("ntile", functions.Args(types.Int4), types.Int4, functions.WindowFunction{Append: ntile}),

	shifting("lag", -1, types.AnyElement),
	shifting("lag", -1, types.AnyElement, types.Int4),
	shifting("lag", -1, types.AnyCompatible, types.Int4, types.AnyCompatible),
	shifting("lead", 1, types.AnyElement),
	shifting("lead", 1, types.AnyElement, types.Int4),
	shifting("lead", 1, types.AnyCompatible, types.Int4, types.AnyCompatible),

	framed("first_value", firstValue, types.AnyElement),
	framed("last_value", lastValue, types.AnyElement),
	framed("nth_value", nthValue, types.AnyElement, types.Int4),
}

type row = functions.WindowRow

func ranking[R any](name string, result types.Of[R], f func(*row) R) functions.Builtin {
	return functions.Windowed(name, nil, result, functions.WindowFunction{Append: func(r *row, out *types.Column) error {
		types.Append(out, f(r))
		return nil
	}})
}

// ntile takes its argument from the partition's first row. The first buckets get the spare rows.
func ntile(r *row, out *types.Column) error {
	if r.Columns[0].IsNull(r.Partition.Start) {
		out.AppendNull()
		return nil
	}
	buckets := int(types.Values[int32](r.Columns[0])[r.Partition.Start])
	if buckets <= 0 {
		return pgerr.New(pgerr.InvalidArgumentForNtileFunction, "argument of ntile must be greater than zero")
	}
	position, size, spare := r.Index-r.Partition.Start, r.Partition.Len()/buckets, r.Partition.Len()%buckets
	bucket := position / (size + 1)
	if bucket >= spare {
		bucket = (position - spare) / size
	}
	types.Append(out, int32(bucket+1))
	return nil
}

func shifting(name string, direction int, args ...types.Ref) functions.Builtin {
	shift := func(r *row, out *types.Column) error {
		if len(args) > 1 && r.IsNull(1) {
			out.AppendNull()
			return nil
		}
		switch at := r.Index + direction*int(functions.ArgOr[int32](r.Row, 1, 1)); {
		case r.Partition.Start <= at && at < r.Partition.End:
			out.AppendRow(r.Columns[0], at)
		case len(args) > 2:
			out.AppendRow(r.Columns[2], r.Index)
		default:
			out.AppendNull()
		}
		return nil
	}
	return functions.Windowed(name, functions.Args(args...), args[0], functions.WindowFunction{Append: shift})
}

func framed(name string, f func(*row, *types.Column) error, args ...types.Ref) functions.Builtin {
	return functions.Windowed(name, functions.Args(args...), args[0], functions.WindowFunction{Append: f, Framed: true})
}

// appendFromFrame appends the argument of the frame's row n, counted from 0, or NULL if it has none.
func appendFromFrame(r *row, n int, out *types.Column) error {
	for _, span := range r.Frame {
		if 0 <= n && n < span.Len() {
			out.AppendRow(r.Columns[0], span.Start+n)
			return nil
		}
		n -= span.Len()
	}
	out.AppendNull()
	return nil
}

func firstValue(r *row, out *types.Column) error { return appendFromFrame(r, 0, out) }

func lastValue(r *row, out *types.Column) error {
	return appendFromFrame(r, r.Frame[0].Len()+r.Frame[1].Len()+r.Frame[2].Len()-1, out)
}

func nthValue(r *row, out *types.Column) error {
	if r.IsNull(1) {
		out.AppendNull()
		return nil
	}
	n := int(functions.Arg[int32](r.Row, 1))
	if n <= 0 {
		return pgerr.New(pgerr.InvalidArgumentForNthValueFunction, "argument of nth_value must be greater than zero")
	}
	return appendFromFrame(r, n-1, out)
}
