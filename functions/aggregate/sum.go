package aggregate

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/types"
)

var sums = slices.Concat(
	[]functions.Builtin{
		integerFold("sum", types.Int2, types.Int8, (*integerTotal).bigint),
		integerFold("sum", types.Int4, types.Int8, (*integerTotal).bigint),
		integerFold("sum", types.Int8, types.Numeric, (*integerTotal).sum),
		integerFold("avg", types.Int2, types.Numeric, (*integerTotal).mean),
		integerFold("avg", types.Int4, types.Numeric, (*integerTotal).mean),
		integerFold("avg", types.Int8, types.Numeric, (*integerTotal).mean),
		numericFold("sum", (*numericTotal).sum),
		numericFold("avg", (*numericTotal).mean),
	},
	floatSums(types.Float4), floatSums(types.Float8),
)

// integerTotal is a sum in 128 bits, which no number of rows can overflow.
type integerTotal struct {
	low         uint64
	high, count int64
}

func (t *integerTotal) add(v int64) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, uint64(v), 0)
	t.high += v>>63 + int64(carry)
	t.count++
}

func (t *integerTotal) remove(v int64) {
	var borrow uint64
	t.low, borrow = bits.Sub64(t.low, uint64(v), 0)
	t.high -= v>>63 + int64(borrow)
	t.count--
}

func (t *integerTotal) bigint(*functions.Site) (int64, error) { return int64(t.low), nil }

func (t *integerTotal) sum(*functions.Site) (decimal.Decimal, error) {
	if t.high == int64(t.low)>>63 {
		return decimal.FromInt64(int64(t.low)), nil
	}
	wide := big.NewInt(t.high)
	return decimal.FromBig(wide.Add(wide.Lsh(wide, 64), new(big.Int).SetUint64(t.low)), 0), nil
}

func (t *integerTotal) mean(site *functions.Site) (decimal.Decimal, error) {
	sum, _ := t.sum(site)
	return sum.Div(decimal.FromInt64(t.count))
}

func integerFold[T types.Integer, R any](name string, t types.Of[T], result types.Of[R], final func(*integerTotal, *functions.Site) (R, error)) functions.Builtin {
	return functions.Aggregate(name, functions.Args(t), result, functions.Fold[integerTotal, R]{
		Loop: func(groups []functions.Group[integerTotal], args []*types.Column, rows types.Selection, numbers []int32) error {
			values := types.Values[T](args[0])
			for _, i := range rows {
				groups[numbers[i]].Next().add(int64(values[i]))
			}
			return nil
		},
		Undo:  argument(func(total *integerTotal, v T) bool { total.remove(int64(v)); return true }),
		Final: final,
	}).InAnyOrder()
}

type numericTotal struct {
	decimal.Sum
	count int64
}

func (t *numericTotal) sum(*functions.Site) (decimal.Decimal, error) { return t.Total() }

func (t *numericTotal) mean(*functions.Site) (decimal.Decimal, error) {
	sum, err := t.Total()
	if err != nil {
		return sum, err
	}
	return sum.Div(decimal.FromInt64(t.count))
}

func numericFold(name string, final func(*numericTotal, *functions.Site) (decimal.Decimal, error)) functions.Builtin {
	return functions.Aggregate(name, functions.Args(types.Numeric), types.Numeric, functions.Fold[numericTotal, decimal.Decimal]{
		Loop: func(groups []functions.Group[numericTotal], args []*types.Column, rows types.Selection, numbers []int32) error {
			values := types.Values[decimal.Decimal](args[0])
			for _, i := range rows {
				total := groups[numbers[i]].Next()
				total.Add(values[i])
				total.count++
			}
			return nil
		},
		Undo:  argument(func(total *numericTotal, d decimal.Decimal) bool { total.count--; return total.Remove(d) }),
		Final: final,
	}).InAnyOrder()
}

type floatTotal[T types.Float] struct {
	sum   T
	count int64
}

// floatSums adds in row order, as rounding depends on it. Only avg widens a real first.
func floatSums[T types.Float](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{
		functions.Aggregate("sum", functions.Args(t), t, functions.Fold[floatTotal[T], T]{
			Loop:  addFloats[T, T],
			Final: func(total *floatTotal[T], _ *functions.Site) (T, error) { return total.sum, nil },
		}),
		functions.Aggregate("avg", functions.Args(t), types.Float8, functions.Fold[floatTotal[float64], float64]{
			Loop: addFloats[T, float64],
			Final: func(total *floatTotal[float64], _ *functions.Site) (float64, error) {
				return (0 + total.sum) / float64(total.count), nil // 0 + -0 is 0
			},
		}),
	}
}

func addFloats[T, Sum types.Float](groups []functions.Group[floatTotal[Sum]], args []*types.Column, rows types.Selection, numbers []int32) (err error) {
	values := types.Values[T](args[0])
	for _, i := range rows {
		total := groups[numbers[i]].Next()
		if total.count++; total.count == 1 {
			total.sum = Sum(values[i])
		} else if total.sum, err = types.AddFloats(total.sum, Sum(values[i])); err != nil {
			return err
		}
	}
	return nil
}
