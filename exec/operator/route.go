package operator

import (
	"cmp"
	"math/bits"
	"slices"
	search "sort"

	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/exec/sorter"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// routedShare is the inverse of the share of the right rows from which all of them may as well be tested.
const routedShare = 2

// A route finds the right rows for a plan.Route.
type route interface {
	// look takes the values of a left batch.
	look(left []*types.Column, rows types.Selection) error
	// follow gives to r the rows for one of those.
	follow(i int32, r *router) error
}

// router finds the right rows that a left row of a join without keys can match.
type router struct {
	account
	routes     []route
	inAnyOrder bool // the join stops at a row's first match

	room   int               // for more rows in parts
	parts  []types.Selection // which may overlap
	merged types.Selection
	marks  []uint64 // a bitmap of the right rows, clear between calls
}

func (r *router) build(routes []plan.Route, right *table) (err error) {
	defer r.adopt(r.env.Reserved())
	r.routes, r.marks = make([]route, len(routes)), make([]uint64, right.rows/64+1)
	for i := 0; i < len(routes) && err == nil; i++ {
		switch route := routes[i].(type) {
		case plan.KeyRoute:
			r.routes[i], err = newKeyRoute(route, right)
		case plan.RangeRoute:
			r.routes[i], err = newRangeRoute(route, right)
		}
	}
	return err
}

func (r *router) look(left []*types.Column, rows types.Selection) (err error) {
	for _, route := range r.routes {
		err = cmp.Or(err, route.look(left, rows))
	}
	return err
}

func (r *router) add(rows types.Selection) {
	if len(rows) > 0 {
		r.parts, r.room = append(r.parts, rows), r.room-len(rows)
	}
}

// narrow returns those of all the right rows that row i may match. They are valid until the next call.
func (r *router) narrow(i int32, all types.Selection) types.Selection {
	r.parts, r.room = r.parts[:0], len(all)/routedShare
	for _, route := range r.routes {
		if route.follow(i, r) != nil { // the statement has been cancelled
			return all
		}
	}
	switch found := len(all)/routedShare - r.room; {
	case r.inAnyOrder && len(r.parts) == 1 && r.room >= 0:
		return r.parts[0]
	case r.room < 0 || r.inAnyOrder && found*found > firstTries*len(all): // the first tries will meet one
		return all
	case found*bits.Len(uint(found)) <= len(r.marks):
		r.merged = r.merged[:0]
		for _, part := range r.parts {
			r.merged = append(r.merged, part...)
		}
		slices.Sort(r.merged)
		return slices.Compact(r.merged)
	}
	return r.mergeByMarks()
}

func (r *router) mergeByMarks() types.Selection {
	for _, part := range r.parts {
		for _, row := range part {
			r.marks[row/64] |= 1 << (row % 64)
		}
	}
	merged := r.merged[:0]
	for k, word := range r.marks {
		for r.marks[k] = 0; word != 0; word &= word - 1 {
			merged = append(merged, int32(k*64+bits.TrailingZeros64(word)))
		}
	}
	r.merged = merged
	return merged
}

// keyRoute has the right rows in buckets, each under all of its keys.
type keyRoute struct {
	plan.KeyRoute
	buckets
	env      *functions.Env
	left     []*types.Column
	found    []int32 // by left row, unless its keys are elements
	elements batcher
}

func newKeyRoute(node plan.KeyRoute, right *table) (*keyRoute, error) {
	r, keys := &keyRoute{KeyRoute: node, env: right.env}, pick(right.columns, node.Right.At)
	keyTypes := lists.Map(keys, func(c *types.Column) *types.Type { return c.Type })
	if node.Right.Elements {
		keyTypes[0] = keyTypes[0].Underlying().Elem
	}
	r.set = keyset.New(r.env, keyTypes)
	var owners []int32 // of the entries
	enter := func(batch *types.Batch) error {
		return cmp.Or(r.enter(batch.Columns, batch.Rows), r.env.Reserve((bucketBytes+4)*len(batch.Rows)), r.env.Interrupted())
	}
	if !node.Right.Elements {
		if err := new(batcher).each(keys, right.rows, enter); err != nil {
			return nil, err
		}
	}
	for row := 0; node.Right.Elements && row < right.rows; row++ {
		if err := r.eachElement(keys[0], row, enter); err != nil {
			return nil, err
		}
		for len(owners) < r.entries {
			owners = append(owners, int32(row))
		}
	}
	r.group()
	for k := range owners {
		r.members[k] = owners[r.members[k]]
	}
	return r, nil
}

func pick(columns []*types.Column, at []int) []*types.Column {
	return lists.Map(at, func(i int) *types.Column { return columns[i] })
}

// eachElement visits the elements of an array, a batch at a time.
func (r *keyRoute) eachElement(arrays *types.Column, row int, visit func(*types.Batch) error) error {
	if arrays.IsNull(row) {
		return nil
	}
	elements := types.Values[types.Array](arrays)[row].Elements()
	return r.elements.each([]*types.Column{elements}, elements.Len(), visit)
}

func (r *keyRoute) look(left []*types.Column, rows types.Selection) (err error) {
	if r.left = pick(left, r.Left.At); !r.Left.Elements {
		r.found, err = r.find(r.left, rows)
	}
	return err
}

func (r *keyRoute) follow(i int32, to *router) error {
	if !r.Left.Elements {
		to.add(r.matches(r.found, i))
		return nil
	}
	return r.eachElement(r.left[0], int(i), func(batch *types.Batch) error {
		ids, err := r.find(batch.Columns, batch.Rows)
		for k := 0; k < len(batch.Rows) && err == nil && to.room >= 0; k++ {
			to.add(r.matches(ids, int32(k)))
		}
		return err
	})
}

// rangeRoute has the right rows in the order of the value with the upper limit, so that those within that
// come first. Among them it skips the rows before the first that meets the lower limit. That leaves just the
// wanted rows if both limit the same value, or the ends of intervals that do not overlap.
type rangeRoute struct {
	plan.RangeRoute
	left, right []*types.Column
	order       types.Selection
	peaks       types.Selection // for each place in order, the row up to there that comes nearest to AtLeast
}

func newRangeRoute(node plan.RangeRoute, right *table) (*rangeRoute, error) {
	const bytesPerRow = 8
	by, rising := right.columns[cmp.Or(node.AtMost, node.AtLeast).Right], right.columns[cmp.Or(node.AtLeast, node.AtMost).Right]
	order, err := (&sorter.Sorter{Env: right.env}).Sort([]sorter.Key{{Column: by}}, right.rows)
	if err = cmp.Or(err, right.env.Reserve(bytesPerRow*right.rows)); err != nil {
		return nil, err
	}
	order = slices.DeleteFunc(order, func(row int32) bool { return by.IsNull(int(row)) || rising.IsNull(int(row)) })
	peaks := slices.Clone(order)
	for k := 1; by != rising && k < len(peaks); k++ {
		if rising.Compare(int(peaks[k]), rising, int(peaks[k-1])) < 0 {
			peaks[k] = peaks[k-1]
		}
	}
	return &rangeRoute{RangeRoute: node, right: right.columns, order: order, peaks: peaks}, nil
}

func (r *rangeRoute) look(left []*types.Column, _ types.Selection) error {
	r.left = left
	return nil
}

func (r *rangeRoute) follow(i int32, to *router) error {
	// first returns the place of the first of rows whose value compares with the limit as least or more.
	first := func(rows types.Selection, limit *plan.RouteLimit, least int) int {
		values, bound := r.right[limit.Right], r.left[limit.Left]
		return search.Search(len(rows), func(k int) bool { return values.Compare(int(rows[k]), bound, int(i)) >= least })
	}
	lo, hi := 0, len(r.order)
	if r.AtMost != nil {
		if r.left[r.AtMost.Left].IsNull(int(i)) {
			return nil
		}
		hi = first(r.order, r.AtMost, 1)
	}
	if r.AtLeast != nil {
		lo = first(r.peaks[:hi], r.AtLeast, 0) // which is hi for NULL, as that comes last
	}
	to.add(r.order[lo:hi])
	return nil
}
