package aggregate

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var orderedSets = slices.Concat(
	PercentileCont(types.Float8, func(low, high, fraction float64) (float64, error) { return low + float64(fraction*(high-low)), nil }),
	percentiles("percentile_disc", types.AnyElement, types.AnyArray.Type, func(values *types.Column, rowAt order, fraction float64, out *types.Column) error {
		row, err := rowAt(max(int(math.Ceil(fraction*float64(values.Len())))-1, 0))
		out.AppendRow(values, row)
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
	return percentiles("percentile_cont", t.Type, t.Array, func(column *types.Column, rowAt order, fraction float64, out *types.Column) error {
		values := types.Values[T](column)
		position, rest := math.Modf(fraction * float64(len(values)-1))
		row, err := rowAt(int(position))
		v := values[row]
		if rest > 0 && err == nil {
			if row, err = rowAt(int(position) + 1); err == nil {
				v, err = interpolate(v, values[row], rest)
			}
		}
		types.Append(out, v)
		return err
	})
}

// order returns the row of the value that sorts to a place.
type order func(place int) (row int, err error)

func asGiven(place int) (int, error) { return place, nil }

// picker appends to out the value at a fraction of the way through values. It asks for ascending places.
type picker func(values *types.Column, rowAt order, fraction float64, out *types.Column) error

func (pick picker) checked(values *types.Column, rowAt order, fraction float64, out *types.Column) error {
	if !(0 <= fraction && fraction <= 1) {
		return pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %s is not between 0 and 1", types.FloatInMessage(fraction))
	}
	return pick(values, rowAt, fraction, out)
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

// percentiles returns an aggregate for one fraction, which selects from unsorted values, and one for
// an array of them, which has its values sorted.
func percentiles(name string, t, array *types.Type, pick picker) []functions.Builtin {
	one := functions.Fold[sample[float64], struct{}]{
		Stretch: (*sample[float64]).add,
		Emit: func(s *sample[float64], site *functions.Site, out *types.Column) error {
			return pick.checked(s.values, newRanking(site, s.values).row, s.direct, out)
		},
	}
	many := functions.Fold[sample[types.Array], types.Array]{
		Stretch: (*sample[types.Array]).add,
		Final: func(s *sample[types.Array], _ *functions.Site) (types.Array, error) {
			picked := s.values.Type.NewColumn(0)
			for i, fraction := range types.Elements[float64](s.direct) {
				if s.direct.IsNull(i) {
					picked.AppendNull()
				} else if err := pick.checked(s.values, asGiven, fraction, picked); err != nil {
					return types.Array{}, err
				}
			}
			return s.direct.With(picked), nil
		},
	}
	return []functions.Builtin{
		functions.Aggregate(name, functions.Args(types.Float8, t), types.Of[struct{}]{Type: t}, one).WithinGroup(1).InAnyOrder(),
		functions.Aggregate(name, functions.Args(types.Float8.Array, t), types.Of[types.Array]{Type: array}, many).WithinGroup(1),
	}
}
