package aggregate

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

var statistics = slices.Concat(
	spread("var_pop", 0, false), spread("var_samp", 1, false), spread("variance", 1, false),
	spread("stddev_pop", 0, true), spread("stddev_samp", 1, true), spread("stddev", 1, true),
)

// measure is a variance that divides by lost fewer than the rows, or the square root of one.
type measure struct {
	name string
	lost int64
	root bool
}

func spread(name string, lost int64, root bool) []functions.Builtin {
	m := measure{name, lost, root}
	return []functions.Builtin{
		exactSpread(m, types.Int2, integerToDecimal),
		exactSpread(m, types.Int4, integerToDecimal),
		exactSpread(m, types.Int8, integerToDecimal),
		exactSpread(m, types.Numeric, func(d decimal.Decimal) decimal.Decimal { return d }),
		floatSpread(m, types.Float4),
		floatSpread(m, types.Float8),
	}
}

func integerToDecimal[T types.Integer](v T) decimal.Decimal { return decimal.FromInt64(int64(v)) }

type exactMoments struct {
	decimal.Spread
	count int64
}

func exactSpread[T any](m measure, t types.Of[T], convert func(T) decimal.Decimal) functions.Builtin {
	return functions.Aggregate(m.name, functions.Args(t), types.Numeric, functions.Fold[exactMoments, decimal.Decimal]{
		Step: func(s *exactMoments, r functions.Row) error {
			s.count++
			s.Add(convert(functions.Arg[T](r, 0)))
			return nil
		},
		Undo: argument(func(s *exactMoments, v T) bool { s.count--; return s.Remove(convert(v)) }),
		Final: func(s *exactMoments, _ *functions.Site) (decimal.Decimal, error) {
			switch {
			case s.count <= m.lost:
				return decimal.Decimal{}, functions.ErrNull
			case m.root:
				return s.Deviation(s.count, s.count-m.lost)
			}
			return s.Variance(s.count, s.count-m.lost)
		},
	})
}

// moments holds the sum of the values and of their squared deviations from the mean. The method of
// Youngs and Cramer updates the latter without cancellation.
type moments struct{ count, sum, squares float64 }

// add returns how far x lies from the new mean, times the new count; and false if the sum overflows.
func (m *moments) add(x float64) (deviation float64, fits bool) {
	sum, err := types.AddFloats(m.sum, x)
	m.count, m.sum = m.count+1, sum
	return float64(x*m.count) - sum, err == nil
}

// addTerm adds a row's term to a sum of products of deviations, unless the row is the first. The sum
// is NaN once a value is not finite. It reports false if that sum overflows.
func (m *moments) addTerm(total *float64, term float64) (fits bool) {
	if m.sum-m.sum != 0 { // it is not finite
		*total = math.NaN()
	} else if m.count > 1 {
		*total += term
	}
	return *total <= math.MaxFloat64 && *total >= -math.MaxFloat64 || math.IsNaN(*total)
}

func floatSpread[T types.Float](m measure, t types.Of[T]) functions.Builtin {
	return functions.Aggregate(m.name, functions.Args(t), types.Float8, functions.Fold[moments, float64]{
		Loop: func(groups []functions.Group[moments], args []*types.Column, rows types.Selection, numbers []int32) error {
			values := types.Values[T](args[0])
			for _, i := range rows {
				s := groups[numbers[i]].Next()
				if deviation, fits := s.add(float64(values[i])); !fits || !s.addTerm(&s.squares, deviation*deviation/(s.count*(s.count-1))) {
					return types.ErrFloatOverflow
				}
			}
			return nil
		},
		Final: func(s *moments, _ *functions.Site) (float64, error) {
			if s.count <= float64(m.lost) {
				return 0, functions.ErrNull
			}
			variance := s.squares / (s.count - float64(m.lost))
			if m.root {
				return math.Sqrt(variance), nil
			}
			return variance, nil
		},
	})
}
