package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// slidingAggregate moves an aggregate from one frame to the next. Frames only move forward, so it
// adds the rows that enter and removes those that leave, and starts again only if it cannot.
type slidingAggregate struct {
	input *aggregateInput
	state aggregateState
	// args holds only the rows that count, and before says how many of them precede each row.
	args              *table
	before            []int32
	entering, leaving viewport

	held     functions.Frame // the rows of args that state holds
	anyOrder bool            // so rows may enter and leave in the middle, as with EXCLUDE
}

// A viewport shows a batch of a table, and moves only when asked for rows outside it.
type viewport struct {
	columns []*types.Column
	shown   functions.Span
}

// show returns where rows lo to hi-1 of t, which are at most a batch, lie in the columns.
func (v *viewport) show(t *table, lo, hi int) types.Selection {
	if lo < v.shown.Start || hi > v.shown.End {
		v.shown = functions.Span{Start: lo, End: min(lo+types.BatchSize, t.rows)}
		for i, c := range v.columns {
			c.View(t.columns[i], lo, v.shown.End)
		}
	}
	return types.FirstRows(hi - v.shown.Start)[lo-v.shown.Start:]
}

func (s *slidingAggregate) restart() error {
	s.before, s.entering.shown, s.leaving.shown = append(s.before[:0], 0), functions.Span{}, functions.Span{}
	return s.empty()
}

func (s *slidingAggregate) add(batch *types.Batch) error {
	if err := s.input.evaluate(batch); err != nil {
		return err
	}
	counted, total, before := s.input.batch.Rows, int32(s.args.rows), lists.Grow(s.before, len(batch.Rows))
	for _, i := range batch.Rows {
		if len(counted) > 0 && counted[0] == i {
			counted, total = counted[1:], total+1
		}
		before = append(before, total)
	}
	if s.before = before; len(s.input.batch.Rows) == 0 {
		return nil
	}
	return s.args.add(s.input.batch.Columns, s.input.batch.Rows)
}

func (s *slidingAggregate) empty() error {
	s.held = functions.Frame{}
	return s.state.restart(1)
}

// counted returns the rows of args that belong to a span of the window.
func (s *slidingAggregate) counted(span functions.Span) functions.Span {
	if span.Len() == 0 {
		return functions.Span{}
	}
	return functions.Span{Start: int(s.before[span.Start]), End: int(s.before[span.End])}
}

func (s *slidingAggregate) appendResult(frame *functions.Frame, out *types.Column) (err error) {
	var moved bool
	if first := s.counted(frame[0]); frame.Len() == frame[0].Len() && s.held.Len() == s.held[0].Len() {
		if moved = first != s.held[0]; moved {
			err = s.slide(first)
		}
	} else {
		wanted := functions.Frame{first, s.counted(frame[1]), s.counted(frame[2])}
		if moved = wanted != s.held; moved {
			err = s.reshape(&wanted)
		}
	}
	switch {
	case err != nil:
		return err
	case !moved && out.Len() > 0:
		out.AppendRow(out, out.Len()-1)
		return nil
	}
	return s.state.Result(0, out)
}

// slide goes from one unbroken frame to another.
func (s *slidingAggregate) slide(to functions.Span) error {
	from := s.held[0]
	if to.Start < from.Start || to.Start >= from.End || to.End < from.End || !s.remove(from.Start, to.Start) {
		if err := s.empty(); err != nil {
			return err
		}
		from.End = to.Start
	}
	s.held[0] = to
	return s.feed(from.End, to.End)
}

// reshape goes from one frame to another where rows are excluded.
func (s *slidingAggregate) reshape(wanted *functions.Frame) (err error) {
	if !s.anyOrder || !s.removeAll(wanted) {
		err = s.empty()
	}
	for span := range wanted.Without(&s.held) {
		err = cmp.Or(err, s.feed(span.Start, span.End))
	}
	s.held = *wanted
	return err
}

// removeAll removes the rows that are not wanted, and reports false if that fails or would leave none.
func (s *slidingAggregate) removeAll(wanted *functions.Frame) bool {
	left := s.held.Len()
	for span := range s.held.Without(wanted) {
		if left -= span.Len(); left == 0 || !s.remove(span.Start, span.End) {
			return false
		}
	}
	return true
}

func (s *slidingAggregate) feed(start, end int) error {
	for ; start < end; start += types.BatchSize {
		rows := s.entering.show(s.args, start, min(start+types.BatchSize, end))
		if err := s.state.add(s.entering.columns, rows, zeros); err != nil {
			return err
		}
		if err := s.state.env.Interrupted(); err != nil {
			return err
		}
	}
	return nil
}

func (s *slidingAggregate) remove(start, end int) bool {
	for ; start < end; start += types.BatchSize {
		rows := s.leaving.show(s.args, start, min(start+types.BatchSize, end))
		if !s.state.Remove(s.leaving.columns, rows, zeros) {
			return false
		}
	}
	return true
}
