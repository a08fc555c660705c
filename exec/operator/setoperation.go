package operator

import (
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/simd"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// setOperation counts the rows of its right input, and streams the left past those counts.
type setOperation struct {
	env         *functions.Env
	left, right operator
	intersect   bool
	all         bool

	tuples  *keyset.Set
	counts  []int // by id: the right rows that no left row has yet been set against
	counted bool
	kept    types.Selection
	out     types.Batch
}

func (b builder) setOperation(node *plan.SetOperation) operator {
	return &setOperation{
		env: b.Env, left: b.build(node.Left), right: b.draining().build(node.Right),
		intersect: node.Kind == expr.Intersect, all: node.All, tuples: b.newSet(node.Columns),
	}
}

func (s *setOperation) Open() error {
	s.tuples.Clear()
	s.counts, s.counted = s.counts[:0], false
	return s.left.Open()
}

func (s *setOperation) Next() (*types.Batch, error) {
	if !s.counted {
		if err := drain(s.env, s.right, s.count); err != nil {
			return nil, err
		}
		s.counted = true
	}
	return narrow(s.env, s.left, &s.out, s.keep)
}

func (s *setOperation) count(batch *types.Batch) error {
	ids, added, err := s.tuples.Add(batch.Columns, batch.Rows)
	if err != nil || !s.intersect && !s.all {
		return err
	}
	s.counts = lists.Extend(s.counts, len(added))
	simd.PrefetchItemsAt(s.counts, ids, batch.Rows)
	for _, i := range batch.Rows {
		if s.all || s.counts[ids[i]] == 0 {
			s.counts[ids[i]]++
		}
	}
	return nil
}

func (s *setOperation) keep(batch *types.Batch) (types.Selection, error) {
	if !s.intersect && !s.all {
		_, added, err := s.tuples.Add(batch.Columns, batch.Rows)
		return added, err
	}
	ids, err := s.tuples.Find(batch.Columns, batch.Rows)
	if err != nil {
		return nil, err
	}
	s.kept = s.kept[:0]
	simd.PrefetchItemsAt(s.counts, ids, batch.Rows)
	for _, i := range batch.Rows {
		paired := ids[i] != keyset.Absent && s.counts[ids[i]] > 0
		if paired {
			s.counts[ids[i]]--
		}
		if paired == s.intersect {
			s.kept = append(s.kept, i)
		}
	}
	return s.kept, nil
}
