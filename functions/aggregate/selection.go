package aggregate

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/types"
)

// ranking finds the values that a stable sort would put at some places, in time linear in their number.
type ranking struct {
	site    *functions.Site
	values  *types.Column
	keys    []int64 // by row, in the order of the values; nil if their type has none
	rows    []int32
	settled []bool // by place: its row is known, and the lower ones come before it
}

func newRanking(site *functions.Site, values *types.Column) *ranking {
	r := &ranking{site: site, values: values, keys: keysOf(values, site.Order[0].Descending), rows: make([]int32, values.Len()), settled: make([]bool, values.Len())}
	for i := range r.rows {
		r.rows[i] = int32(i)
	}
	return r
}

func keysOf(values *types.Column, descending bool) []int64 {
	keys, first := make([]int64, values.Len()), 0
	for lo, hi := range types.Batches(len(keys)) {
		unit, ok := values.Ranks(lo, types.FirstRows(hi-lo), keys[lo:])
		if !ok || lo > 0 && unit != first {
			return nil
		}
		first = unit
	}
	for i := 0; descending && i < len(keys); i++ {
		keys[i] = ^keys[i]
	}
	return keys
}

// precedes returns 1 if row a comes before row b, and otherwise 0.
func (r *ranking) precedes(a, b int32) int {
	if r.keys != nil {
		return branchless.OneIf(r.keys[a] < r.keys[b]) | branchless.OneIf(r.keys[a] == r.keys[b])&branchless.OneIf(a < b)
	}
	order := r.values.Compare(int(a), r.values, int(b))
	if r.site.Order[0].Descending {
		order = -order
	}
	return branchless.OneIf(cmp.Or(order, int(a-b)) < 0)
}

// row returns the row at a place, counted from 0. Asking for many takes less time if they come in no order.
func (r *ranking) row(place int) (_ int, err error) {
	if !r.settled[place] {
		lo, hi := place, place
		for lo > 0 && !r.settled[lo-1] {
			lo--
		}
		for hi < len(r.rows) && !r.settled[hi] {
			hi++
		}
		r.settled[place], err = true, r.settle(r.rows[lo:hi], place-lo)
	}
	return int(r.rows[place]), err
}

// settle moves to rows[k] the row that belongs there, with the lower ones before it.
func (r *ranking) settle(rows []int32, k int) error {
	for len(rows) > 1 {
		pivot, err := r.pivot(rows, k)
		if err == nil {
			pivot, err = r.partition(rows, pivot)
		}
		switch {
		case err != nil || pivot == k:
			return err
		case k < pivot:
			rows = rows[:pivot]
		default:
			rows, k = rows[pivot+1:], k-pivot-1
		}
	}
	return nil
}

// pivot picks, by a random sample, a row that is likely to belong a little nearer the middle than k.
// So k falls in the smaller part, and near its edge.
func (r *ranking) pivot(rows []int32, k int) (int, error) {
	const sampledOneIn = 32
	size := 1 + len(rows)/sampledOneIn
	for i := range size {
		j := i + rand.IntN(len(rows)-i)
		rows[i], rows[j] = rows[j], rows[i]
	}
	margin := int(math.Sqrt(float64(size - 1)))
	if k > len(rows)/2 {
		margin = -margin
	}
	at := min(max(k*size/len(rows)+margin, 0), size-1)
	return at, r.settle(rows[:size], at)
}

// partition moves the rows that precede rows[at] before it, and returns where that then is.
func (r *ranking) partition(rows []int32, at int) (lower int, err error) {
	last, pivot := len(rows)-1, rows[at]
	rows[at] = rows[last]
	for i, row := range rows[:last] {
		if i%types.BatchSize == 0 {
			if err := r.site.Interrupted(); err != nil {
				return 0, err
			}
		}
		rows[i], rows[lower] = rows[lower], row
		lower += r.precedes(row, pivot)
	}
	rows[last] = rows[lower]
	rows[lower] = pivot
	return lower, nil
}
