package aggregate

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// ranking finds the values that a stable sort would put at some places, in time linear in their number.
type ranking struct {
	site   *functions.Site
	values *types.Column
	rows   []int32 // those before next are the lowest
	next   int
}

func newRanking(site *functions.Site, values *types.Column) *ranking {
	r := &ranking{site: site, values: values, rows: make([]int32, values.Len())}
	for i := range r.rows {
		r.rows[i] = int32(i)
	}
	return r
}

// row returns the row at a place, counted from 0, which must be past any asked for before.
func (r *ranking) row(place int) (int, error) {
	err := r.settle(r.rows[r.next:], place-r.next)
	r.next = place + 1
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
	last, pivot, direction := len(rows)-1, rows[at], 1
	if r.site.Order[0].Descending {
		direction = -1
	}
	rows[at] = rows[last]
	for i, row := range rows[:last] {
		if i%types.BatchSize == 0 {
			if err := r.site.Interrupted(); err != nil {
				return 0, err
			}
		}
		if cmp.Or(direction*r.values.Compare(int(row), r.values, int(pivot)), int(row-pivot)) < 0 {
			rows[i], rows[lower] = rows[lower], row
			lower++
		}
	}
	rows[last] = rows[lower]
	rows[lower] = pivot
	return lower, nil
}
