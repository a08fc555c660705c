package operator

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// pageGrowth is how many times larger a page is than all those before it. Each finds their rows again.
const pageGrowth = 8

// pagedSort yields ever larger pages of a sort, and sorts the whole once an index would gain little.
type pagedSort struct {
	builder
	node    *plan.Sort
	first   operator // is kept for the next execution, unless this one goes on to other pages
	page    operator
	yielded int64
	end     int64 // of page, or unlimited
}

func (b builder) pagedSort(node *plan.Sort) operator {
	return &pagedSort{builder: b, node: node, first: b.build(node.Page(0, plan.FirstPage))}
}

func (s *pagedSort) Open() error {
	s.page, s.yielded, s.end = s.first, 0, plan.FirstPage
	return s.page.Open()
}

func (s *pagedSort) turn(count int64) error {
	if s.end = s.yielded + count; count == 0 {
		s.end = unlimited
	}
	s.once, s.page = true, s.build(s.node.Page(s.yielded, count))
	return s.page.Open()
}

func (s *pagedSort) Next() (*types.Batch, error) {
	if s.yielded == s.end {
		count := pageGrowth * s.yielded
		if float64(count*entryCost) > s.node.Rows {
			count = 0
		}
		if err := s.turn(count); err != nil {
			return nil, err
		}
	}
	batch, err := s.page.Next()
	if batch != nil {
		s.yielded += int64(len(batch.Rows))
	}
	return batch, err
}
