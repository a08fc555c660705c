package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// presorted sorts an input that comes in the order of the leading keys. It holds rows only until
// those keys change, so it reads little more than it is asked for.
type presorted struct {
	*Runtime
	input    operator
	bounds   bounds
	provided *eval.Expr
	// These are unset if the input's order is final.
	layout, leading *eval.List
	rows            *sortedRows

	remaining      int64
	inOrder, ended bool
	pending        types.Batch     // of layout: the rows that start the next group
	last           []*types.Column // the leading keys of the latest row
	out            types.Batch
}

func (b builder) presorted(node *plan.Sort) operator {
	s := &presorted{Runtime: b.Runtime, input: b.stopping().build(node.Input), bounds: b.bounds(node.Limit, node.Offset)}
	if node.Presorted < len(node.Keys) {
		rows, layout := b.newSortedRows(node.Columns, node.Keys)
		leading := plan.Expressions(node)[:node.Presorted]
		s.rows, s.layout, s.provided = rows, b.compileList(layout, node.Input), b.compile(node.Provided, nil)
		s.leading, s.last = b.compileList(leading, node.Input), newColumns(leading)
	}
	return s
}

func (s *presorted) Open() (err error) {
	if s.remaining, err = s.bounds.needed(); err != nil {
		return err
	}
	s.inOrder, s.ended, s.pending.Rows = true, false, nil
	if s.rows != nil {
		s.rows.order = nil
	}
	if s.provided != nil {
		holds, err := s.provided.Select(&types.Batch{Rows: types.FirstRows(1)})
		s.inOrder = err == nil && len(holds) > 0 // computing the keys raises the error
	}
	return s.input.Open()
}

func (s *presorted) Next() (batch *types.Batch, err error) {
	switch {
	case s.remaining == 0:
		return nil, nil
	case s.rows == nil:
		batch, err = s.input.Next()
	case len(s.rows.order) == 0 && !s.ended:
		if err = s.sortGroups(); err == nil {
			batch = s.rows.next()
		}
	default:
		batch = s.rows.next()
	}
	if batch == nil {
		return nil, err
	}
	s.out = types.Batch{Columns: batch.Columns, Rows: batch.Rows[:min(int64(len(batch.Rows)), s.remaining)]}
	s.remaining -= int64(len(s.out.Rows))
	return &s.out, nil
}

// sortGroups reads until the leading keys change, and sorts the rows before the last change that it saw.
func (s *presorted) sortGroups() error {
	for s.rows.clear(); ; {
		if len(s.pending.Rows) > 0 {
			if err := s.rows.add(s.pending.Columns, s.pending.Rows); err != nil {
				return err
			}
		}
		batch, err := pull(s.Env, s.input)
		if err != nil {
			return err
		}
		if s.ended = batch == nil; s.ended {
			return s.rows.sort(s.remaining)
		}
		whole, changed, err := s.lastChange(batch)
		if err != nil {
			return err
		}
		if s.pending.Columns, err = s.layout.Eval(batch); err != nil {
			return err
		}
		if s.pending.Rows = batch.Rows[whole:]; changed {
			if whole > 0 {
				err = s.rows.add(s.pending.Columns, batch.Rows[:whole])
			}
			return cmp.Or(err, s.rows.sort(s.remaining))
		}
	}
}

// lastChange returns how many rows of a batch come before the group of its last, and whether that
// group is a new one.
func (s *presorted) lastChange(batch *types.Batch) (before int, changed bool, err error) {
	keys, err := s.leading.Eval(batch)
	if err != nil || !s.inOrder {
		return 0, false, err
	}
	before = len(batch.Rows) - 1
	last := int(batch.Rows[before])
	for before > 0 && sameTuple(keys, int(batch.Rows[before-1]), keys, last) {
		before--
	}
	changed = before > 0 || s.rows.rows > 0 && !sameTuple(keys, last, s.last, 0)
	gather(s.last, keys, batch.Rows[len(batch.Rows)-1:])
	return before, changed, nil
}
