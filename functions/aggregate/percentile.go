package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var orderedSets = slices.Concat(
	PercentileCont(types.Float8, func(low, high, fraction float64) (float64, error) { return low + float64(fraction*(high-low)), nil }),
	percentiles("percentile_disc", types.AnyElement, types.AnyArray.Type, func(r *ranking, fraction float64, out *types.Column) error {
		row, err := r.row(max(int(math.Ceil(fraction*float64(r.values.Len())))-1, 0))
		out.AppendRow(r.values, row)
		return err
	}),
	[]functions.Builtin{
		functions.Aggregate("mode", functions.Args(types.AnyElement), anyResult, functions.Fold[collection, struct{}]{
			Stretch: (*collection).add,
			Emit: func(c *collection, _ *functions.Site, out *types.Column) error {
				out.AppendRow(c.values, longestRun(c.values))
				return nil
			},
		}).WithinGroup(0),
	},
)

// longestRun returns where the first of the longest runs of equal values starts.
func longestRun(sorted *types.Column) (best int) {
	var start, longest int
	for i := range sorted.Len() {
		if sorted.Compare(start, sorted, i) != 0 {
			start = i
		}
		if i-start > longest {
			best, longest = start, i-start
		}
	}
	return best
}

// PercentileCont returns both forms of percentile_cont for a type. interpolate returns the value
// that lies the given fraction of the way from low to high.
func PercentileCont[T any](t types.Of[T], interpolate func(low, high T, fraction float64) (T, error)) []functions.Builtin {
	return percentiles("percentile_cont", t.Type, t.Array, func(r *ranking, fraction float64, out *types.Column) error {
		values := types.Values[T](r.values)
		position, rest := math.Modf(fraction * float64(len(values)-1))
		row, err := r.row(int(position))
		v := values[row]
		if rest > 0 && err == nil {
			if row, err = r.row(int(position) + 1); err == nil {
				v, err = interpolate(v, values[row], rest)
			}
		}
		types.Append(out, v)
		return err
	})
}

// picker appends to out the value at a fraction of the way through those ranked.
type picker func(r *ranking, fraction float64, out *types.Column) error

func isFraction(x float64) bool { return 0 <= x && x <= 1 }

func (pick picker) checked(r *ranking, fraction float64, out *types.Column) error {
	if !isFraction(fraction) {
		return pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %s is not between 0 and 1", types.FloatInMessage(fraction))
	}
	return pick(r, fraction, out)
}

// each picks twice, the first time in the random order that suits a ranking.
func (pick picker) each(r *ranking, fractions types.Array) (picked *types.Column, err error) {
	values := types.Elements[float64](fractions)
	picked = r.values.Type.NewColumn(len(values))
	for _, i := range rand.Perm(len(values)) {
		if !fractions.IsNull(i) && isFraction(values[i]) && err == nil {
			err = pick(r, values[i], picked)
		}
	}
	picked.Reset(0)
	for i := 0; i < len(values) && err == nil; i++ {
		if fractions.IsNull(i) {
			picked.AppendNull()
		} else {
			err = pick.checked(r, values[i], picked)
		}
	}
	return picked, err
}

// sample is the values of a group, with the direct argument.
type sample[Direct any] struct {
	collection
	direct Direct
}

func (s *sample[Direct]) add(site *functions.Site, args []*types.Column, rows types.Selection) error {
	s.direct = types.Values[Direct](args[0])[rows[0]]
	return s.collection.add(site, args[:2], rows)
}

// percentiles returns an aggregate for one fraction and one for an array of them. Both select from unsorted values.
func percentiles(name string, t, array *types.Type, pick picker) []functions.Builtin {
	one := functions.Fold[sample[float64], struct{}]{
		Stretch: (*sample[float64]).add,
		Emit: func(s *sample[float64], site *functions.Site, out *types.Column) error {
			return pick.checked(newRanking(site, s.values), s.direct, out)
		},
	}
	many := functions.Fold[sample[types.Array], types.Array]{
		Stretch: (*sample[types.Array]).add,
		Final: func(s *sample[types.Array], site *functions.Site) (types.Array, error) {
			picked, err := pick.each(newRanking(site, s.values), s.direct)
			return s.direct.With(picked), err
		},
	}
	return []functions.Builtin{
		functions.Aggregate(name, functions.Args(types.Float8, t), types.Of[struct{}]{Type: t}, one).WithinGroup(1).InAnyOrder(),
		functions.Aggregate(name, functions.Args(types.Float8.Array, t), types.Of[types.Array]{Type: array}, many).WithinGroup(1).InAnyOrder(),
	}
}
