package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/sorter"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// sortedRows collects rows, then yields them in order.
type sortedRows struct {
	*table
	sorter sorter.Sorter
	keys   []sorter.Key
	keyAt  []int // where each key is among the columns

	order types.Selection // the rows still to yield
	out   types.Batch
}

// newSortedRows also returns what its rows consist of: the payload, which it yields, and any other keys.
func (b builder) newSortedRows(payload []*expr.Expr, keys []expr.SortKey) (*sortedRows, []*expr.Expr) {
	s := &sortedRows{sorter: sorter.Sorter{Env: b.Env}}
	s.out.Columns = newColumns(payload)
	layout := slices.Clip(payload)
	for _, key := range keys {
		at := slices.IndexFunc(layout, key.Expr.Equal)
		if at < 0 {
			at, layout = len(layout), append(layout, key.Expr)
		}
		s.keyAt = append(s.keyAt, at)
	}
	s.table = b.newTable(layout)
	for i, key := range keys {
		s.keys = append(s.keys, sorter.Key{Column: s.columns[s.keyAt[i]], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return s, layout
}

// sort readies the first n rows for next.
func (s *sortedRows) sort(n int64) (err error) {
	s.order, err = s.sorter.Sort(s.keys, s.rows)
	s.order = s.order[:min(n, int64(len(s.order)))]
	return err
}

func (s *sortedRows) next() *types.Batch {
	n := min(len(s.order), types.BatchSize)
	if n == 0 {
		return nil
	}
	gather(s.out.Columns, s.columns, s.order[:n])
	s.order, s.out.Rows = s.order[n:], types.FirstRows(n)
	return &s.out
}

// sort holds all of its input or, under a limit, a bounded set of candidates: whenever it has twice
// the rows needed, or soon after, it keeps the better half, whose last row then turns away every row no better.
type sort struct {
	input  operator
	layout *eval.List
	bounds bounds
	rows   *sortedRows

	needed              int64
	expected            int64 // rows of input
	sorted              bool
	pruned              bool // row needed-1 is the bar
	spare               []*types.Column
	repeated            *types.Column
	after               []bool
	candidates, present types.Selection

	reach    *reach    // nil without a Driver
	fallback *fallback // may be nil
}

func (b builder) sort(node *plan.Sort) operator {
	node = b.hoistedSort(node)
	rows, layout := b.newSortedRows(node.Columns, node.Keys)
	mark := b.scope.Mark()
	s := &sort{rows: rows, layout: b.compileList(layout, node.Input), bounds: b.bounds(node.Limit, node.Offset)}
	s.expected = int64(node.Input.Info().Rows)
	uses := b.scope.Since(mark)
	if node.Fallback != nil {
		s.fallback = &fallback{builder: b.draining(), frame: b.scope.Frame(), node: node.Fallback}
	}
	if node.Driver != nil {
		needed := node.Needed()
		s.reach = &reach{sort: node, bounds: b.bounds(needed.Limit, needed.Offset)}
		b.reach = s.reach
	}
	s.input = b.draining().replayable(node.Input, uses.Correlated())
	if node.Limit != nil {
		s.spare, s.repeated = newColumns(layout), node.Keys[0].Expr.Type.NewColumn(0)
	} else {
		rows.expect(node.Input)
	}
	return s
}

func (s *sort) Open() (err error) {
	s.sorted, s.pruned = false, false
	if s.needed, err = s.bounds.needed(); err == nil && s.reach != nil {
		err = s.reach.restart()
	}
	return err
}

func (s *sort) Next() (*types.Batch, error) {
	if s.needed == 0 {
		return nil, nil
	}
	if !s.sorted {
		if err := s.read(); err != nil {
			return nil, err
		}
		if int64(s.rows.rows) >= s.needed {
			s.bounds.cut()
		}
		if err := s.rows.sort(s.needed); err != nil {
			return nil, err
		}
		s.sorted = true
	}
	return s.rows.next(), nil
}

// read collects the rows of the input, as often as it takes to find those that are needed.
func (s *sort) read() error {
	for s.reach == nil || !s.reach.lost {
		if !s.reach.resumes() {
			s.rows.clear()
		}
		if err := drain(s.rows.env, s.input, s.add); err != nil || s.reach == nil {
			return err
		}
		if found, err := s.found(); err != nil || !s.reach.extend(found) {
			return err
		}
	}
	s.rows.clear()
	return drain(s.rows.env, s.fallback.operator(), s.add)
}

// found returns how many rows it holds, as its Driver counts them.
func (s *sort) found() (count int64, err error) {
	if !s.reach.sort.Needed().Dense || !s.reach.cut {
		return int64(s.rows.rows), nil
	}
	err = s.rows.sort(unlimited)
	for i, row := range s.rows.order {
		differs := func(key sorter.Key) bool { return key.Compare(int(row), key.Column, int(s.rows.order[i-1])) != 0 }
		if i == 0 || slices.ContainsFunc(s.rows.keys, differs) {
			count++
		}
	}
	return count, err
}

func (s *sort) add(batch *types.Batch) error {
	columns, err := s.layout.Eval(batch)
	if err != nil {
		return err
	}
	rows := batch.Rows
	if s.needed != unlimited {
		rows = s.contenders(columns, rows)
	}
	if err := s.rows.add(columns, rows); err != nil || !s.shouldPrune() {
		return err
	}
	if err := s.rows.sort(s.needed); err != nil {
		return err
	}
	gather(s.spare, s.rows.columns, s.rows.order)
	s.rows.clear()
	s.pruned = true
	return s.rows.addAll(s.spare, int(s.needed))
}

// shouldPrune puts that off while so large a share of the input is needed that one sort of it all is quicker,
// and that takes little memory.
func (s *sort) shouldPrune() bool {
	const modestBytes = 128 << 20
	held := int64(s.rows.rows)
	mayWait := s.needed >= s.expected/sortedShare && held/(sortedShare+1) < s.needed && s.rows.env.Reserved() < modestBytes
	return held/2 >= s.needed && !mayWait
}

// contenders returns the rows of a batch that may be among those needed.
func (s *sort) contenders(columns []*types.Column, rows types.Selection) types.Selection {
	held, key := s.rows.keys[0], s.rows.keys[0]
	key.Column = columns[s.rows.keyAt[0]]
	if s.pruned {
		rows = s.notAfter(key, rows, held.Column, int(s.needed-1))
	}
	// In input that runs against the order, every row passes that bar; the batch's last rows set a higher one.
	if int64(len(rows)/4) >= s.needed {
		last := slices.MaxFunc(rows[len(rows)-int(s.needed):], func(i, j int32) int { return key.Compare(int(i), key.Column, int(j)) })
		rows = s.notAfter(key, rows, key.Column, int(last))
	}
	if !s.pruned {
		return rows
	}
	s.candidates = slices.DeleteFunc(append(s.candidates[:0], rows...), func(i int32) bool {
		order := 0
		for k := 0; k < len(s.rows.keys) && order == 0; k++ {
			order = s.rows.keys[k].Compare(int(s.needed-1), columns[s.rows.keyAt[k]], int(i))
		}
		return order <= 0
	})
	return s.candidates
}

// notAfter leaves out rows that key puts after one row of bar. It does not judge NULLs.
func (s *sort) notAfter(key sorter.Key, rows types.Selection, bar *types.Column, row int) types.Selection {
	if bar.IsNull(row) {
		return rows
	}
	n := rows.Extent()
	s.repeated.Fill(n, bar, row)
	s.after = zeroed(s.after, n)
	after := types.Outcomes{key.Descending, false, !key.Descending}
	bar.Type.CompareRows(key.Column, s.repeated, rows.NotNull([]*types.Column{key.Column}, &s.present), after, s.after)
	s.candidates = rows.Where(s.after, false, s.candidates)
	return s.candidates
}
