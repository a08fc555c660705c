package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var float8s = types.Float8.ArrayOf()

func (d dense[T]) aggregates() []functions.Builtin {
	t, prefix := d.sql, d.sql.Name+"_"
	return []functions.Builtin{
		functions.Aggregate("sum", functions.Args(t), t, functions.Fold[[]T, []T]{
			Step:  d.addToSum,
			Final: func(sum *[]T, _ *functions.Site) ([]T, error) { return slices.Clone(*sum), nil },
		}),
		functions.Aggregate("avg", functions.Args(t), t, functions.Fold[totals, []T]{
			Step:  d.addToTotals,
			Final: func(state *totals, _ *functions.Site) ([]T, error) { return d.mean(state) },
		}),
		functions.Strict2(prefix+"accum", float8s, t, float8s, d.accumulate),
		functions.Strict2(prefix+"combine", float8s, float8s, float8s, combine),
		functions.Strict1(prefix+"avg", float8s, t, d.average),
	}
}

// addToSum rounds at each step, as the + operator does.
func (d dense[T]) addToSum(sum *[]T, r functions.Row) (err error) {
	v := functions.Arg[[]T](r, 0)
	if *sum == nil {
		*sum = slices.Clone(v)
		return r.Reserve(d.sql.Def().Size(v))
	}
	*sum, err = d.addInto(*sum, v, 1)
	return err
}

// totals is the state of avg. As an array it is the count, then the sums.
type totals struct {
	count float64
	sums  []float64
}

func (d dense[T]) addToTotals(t *totals, r functions.Row) error {
	v := d.unpack(functions.Arg[[]T](r, 0))
	if err := r.Reserve(8 * (len(v) - len(t.sums))); err != nil {
		return err
	}
	return add(t, 1, v)
}

func add[T types.Float](t *totals, count float64, values []T) error {
	if len(t.sums) == 0 {
		t.sums = make([]float64, len(values))
	}
	if err := types.CheckExpectedDimensions(len(values), int32(len(t.sums))); err != nil {
		return err
	}
	t.count += count
	for i, x := range values {
		t.sums[i] += float64(x)
	}
	return nil
}

func (d dense[T]) mean(t *totals) ([]T, error) {
	if t.count == 0 {
		return nil, functions.ErrNull
	}
	mean := make([]float32, len(t.sums))
	for i, sum := range t.sums {
		mean[i] = float32(sum / t.count)
	}
	return d.from(mean)
}

func (t *totals) array() (types.Array, error) {
	if slices.ContainsFunc(t.sums, func(sum float64) bool { return math.IsInf(sum, 0) }) {
		return types.Array{}, outOfRange("overflow")
	}
	return types.NewArray(types.Float8.Column(append([]float64{t.count}, t.sums...)...)), nil
}

func totalsOf(state types.Array, caller string) (*totals, error) {
	if state.Rank() != 1 || state.HasNull() {
		return nil, pgerr.New(pgerr.InternalError, "%s: expected state array", caller)
	}
	values := types.Elements[float64](state)
	return &totals{values[0], slices.Clone(values[1:])}, nil
}

func (d dense[T]) accumulate(state types.Array, v []T) (types.Array, error) {
	t, err := totalsOf(state, d.sql.Name+"_accum")
	if err != nil {
		return state, err
	}
	if err := add(t, 1, d.unpack(v)); err != nil {
		return state, err
	}
	return t.array()
}

func combine(a, b types.Array) (types.Array, error) {
	first, err := totalsOf(a, "vector_combine")
	second, secondErr := totalsOf(b, "vector_combine")
	switch err = cmp.Or(err, secondErr); {
	case err != nil:
		return a, err
	case first.count == 0:
		return b, nil
	case second.count == 0:
		return a, nil
	}
	err = types.CheckExpectedDimensions(len(second.sums), int32(len(first.sums)))
	if err = cmp.Or(err, add(first, second.count, second.sums)); err != nil {
		return a, err
	}
	return first.array()
}

func (d dense[T]) average(state types.Array) ([]T, error) {
	t, err := totalsOf(state, d.sql.Name+"_avg")
	if err != nil {
		return nil, err
	}
	return d.mean(t)
}
