package vector

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/floatmath"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

const rowsAhead = 4

// buffers is the memory that aligning two operands reuses from row to row.
type buffers struct {
	x, y   []float32
	filter indexFilter
}

// distances returns a row for each of pgvector's metrics.
func (f form[V]) distances() (rows []functions.Builtin) {
	for _, m := range metric.All {
		if m != metric.Cosine {
			rows = append(rows, f.distance(m))
		}
	}
	return rows
}

func (f form[V]) distance(m *metric.Metric) functions.Builtin {
	return f.scorer(m.FunctionOn(f.sql.Name), m.Score).Operator(m.Operator)
}

func (f form[V]) scorer(name string, score func(k *simd.Kernels, a, b []float32) float64) functions.Builtin {
	return functions.Vectorized(name, functions.Args(f.sql, f.sql), types.Float8, func(*functions.Site) functions.Kernel {
		var reused buffers
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			a, b, scores := types.Values[V](args[0]), types.Values[V](args[1]), types.Values[float64](out)
			for n, i := range rows {
				if n+rowsAhead < len(rows) {
					f.prefetch(a[rows[n+rowsAhead-1]], a[rows[n+rowsAhead]])
				}
				if err := f.checkSameDimensions(a[i], b[i]); err != nil {
					return err
				}
				x, y := f.align(&reused, a[i], b[i])
				scores[i] = score(simd.Best, x, y)
			}
			return nil
		}
	})
}

// sphericalDistance is the angle between two unit vectors, in half turns.
func sphericalDistance(k *simd.Kernels, a, b []float32) float64 {
	return floatmath.Acos(max(-1, min(metric.InnerProduct.Score(k, a, b), 1))) / math.Pi
}

func bitDistances() (rows []functions.Builtin) {
	for _, m := range metric.OfBits {
		row := functions.Stateful(m.Function, functions.Args(types.Bit, types.Bit), types.Float8, func(*functions.Site) func(functions.Row) (float64, error) {
			overlap := make([]simd.Overlap, 1)
			return func(r functions.Row) (float64, error) {
				a, b := functions.Arg[types.Bits](r, 0), functions.Arg[types.Bits](r, 1)
				if a.Len != b.Len {
					return 0, types.DifferentDimensions(types.Bit.Type, a.Len, b.Len)
				}
				simd.Best.Overlaps(overlap, a.Packed, b.Packed)
				return m.ScoreBits(overlap[0]), nil
			}
		})
		rows = append(rows, row.Operator(m.Operator))
	}
	return rows
}
