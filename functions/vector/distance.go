package vector

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/floatmath"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
)

// distances returns a row for each metric.
func distances() (rows []functions.Builtin) {
	for _, m := range metric.All {
		row := functions.Strict2(m.Function, vector, vector, types.Float8, func(a, b []float32) (float64, error) {
			return score(m, a, b)
		}).Operator(m.Operator)
		if m != metric.Cosine { // pgflat's own
			row = row.From(vector.Extension)
		}
		rows = append(rows, row)
	}
	return rows
}

func score(m *metric.Metric, a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, types.DifferentDimensions(len(a), len(b))
	}
	return m.Score(simd.Best, a, b), nil
}

// sphericalDistance is the angle between two unit vectors, in half turns.
func sphericalDistance(a, b []float32) (float64, error) {
	product, err := score(metric.InnerProduct, a, b)
	return floatmath.Acos(max(-1, min(product, 1))) / math.Pi, err
}
