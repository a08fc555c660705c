package vector

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var float8s = types.Float8.ArrayOf()

var aggregates = []functions.Builtin{
	functions.Aggregate("sum", functions.Args(vector), vector, functions.Fold[[]float32, []float32]{
		Step:  addToSum,
		Final: func(sum *[]float32, _ *functions.Site) ([]float32, error) { return slices.Clone(*sum), nil },
	}),
	functions.Aggregate("avg", functions.Args(vector), vector, functions.Fold[totals, []float32]{
		Step:  addToTotals,
		Final: func(t *totals, _ *functions.Site) ([]float32, error) { return t.mean() },
	}),
	functions.Strict2("vector_accum", float8s, vector, float8s, accumulate),
	functions.Strict2("vector_combine", float8s, float8s, float8s, combine),
	functions.Strict1("vector_avg", float8s, vector, average),
}

// addToSum adds in float32, as the + operator does.
func addToSum(sum *[]float32, r functions.Row) error {
	v := functions.Arg[[]float32](r, 0)
	if *sum == nil {
		*sum = slices.Clone(v)
		return r.Reserve(4 * len(v))
	}
	return combineInto(*sum, v, func(x, y float32) float32 { return x + y })
}

// totals is the state of avg. As an array it is the count, then the sums.
type totals struct {
	count float64
	sums  []float64
}

func addToTotals(t *totals, r functions.Row) error {
	v := functions.Arg[[]float32](r, 0)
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

func (t *totals) mean() ([]float32, error) {
	if t.count == 0 {
		return nil, functions.ErrNull
	}
	if err := types.CheckDimensions(len(t.sums)); err != nil {
		return nil, err
	}
	return components(t.sums, func(sum float64) (float32, error) { return float32(sum / t.count), nil })
}

func (t *totals) array() (types.Array, error) {
	if slices.ContainsFunc(t.sums, func(sum float64) bool { return math.IsInf(sum, 0) }) {
		return types.Array{}, outOfRange("overflow")
	}
	return types.NewArray(types.Float8.Column(append([]float64{t.count}, t.sums...)...)), nil
}

func totalsOf(state types.Array, caller string) (*totals, error) {
	if len(state.Dims) != 1 || slices.Contains(state.Elements.Nulls(), true) {
		return nil, pgerr.New(pgerr.InternalError, "%s: expected state array", caller)
	}
	values := types.Values[float64](state.Elements)
	return &totals{values[0], slices.Clone(values[1:])}, nil
}

func accumulate(state types.Array, v []float32) (types.Array, error) {
	t, err := totalsOf(state, "vector_accum")
	if err != nil {
		return state, err
	}
	if err := add(t, 1, v); err != nil {
		return state, err
	}
	return t.array()
}

func combine(a, b types.Array) (types.Array, error) {
	var both totals
	for _, state := range []types.Array{a, b} {
		t, err := totalsOf(state, "vector_combine")
		if err == nil && t.count != 0 {
			err = add(&both, t.count, t.sums)
		}
		if err != nil {
			return state, err
		}
	}
	return both.array()
}

func average(state types.Array) ([]float32, error) {
	t, err := totalsOf(state, "vector_avg")
	if err != nil {
		return nil, err
	}
	return t.mean()
}
