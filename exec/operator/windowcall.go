package operator

import (
	"cmp"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

// windowCall computes one window function or aggregate, row after row.
type windowCall struct {
	shape *shape
	frame *framer
	args  *table
	out   *types.Column

	// The place of row, which is the last one computed.
	row              functions.WindowRow
	group, partition int

	function functions.WindowFunction
	exprs    *eval.List
	sliding  *slidingAggregate // set instead of function and exprs
}

func (b builder) windowCall(call *expr.WindowCall, input plan.Node, shape *shape) *windowCall {
	c := &windowCall{shape: shape, frame: b.framer(call.Frame, shape), args: b.newTable(call.Args), out: call.Var.Type.NewColumn(0)}
	c.row.Columns = c.args.columns
	if call.Func.Class == expr.Window {
		c.row.Site = &functions.Site{Env: b.Env, Args: eval.Types(call.Args), Result: call.Var.Type, Typmod: call.Var.Typmod}
		c.function, c.exprs = builtin.Of(call.Func).Window, b.compileList(call.Args, input)
		return c
	}
	c.function.Framed = true
	c.sliding = &slidingAggregate{
		input: b.aggregateInput(call.Func, len(call.Args), call.Args, call.Filter, layoutOf(input)),
		state: b.aggregateState(call.Func, call.Args, call.Var, nil), args: c.args, views: newColumns(call.Args),
		anyOrder: builtin.Of(call.Func).AnyOrder,
	}
	return c
}

func (c *windowCall) restart() error {
	c.args.clear()
	c.row.Index, c.row.Partition, c.row.Peers, c.group, c.partition = -1, functions.Span{}, functions.Span{}, -1, -1
	if c.sliding != nil {
		c.sliding.before = append(c.sliding.before[:0], 0)
		if err := c.sliding.empty(); err != nil {
			return err
		}
	}
	return c.frame.restart()
}

// add takes in a batch of the window's input.
func (c *windowCall) add(batch *types.Batch) error {
	if c.sliding != nil {
		return c.sliding.add(batch)
	}
	args, err := c.exprs.Eval(batch)
	if err != nil {
		return err
	}
	return c.args.add(args, batch.Rows)
}

// compute fills out with the next n rows, whose partitions have ended.
func (c *windowCall) compute(n int) (err error) {
	c.out.Reset(0)
	for range n {
		c.step()
		if c.function.Framed {
			if err = c.frame.find(&c.row, c.group, c.partition); err != nil {
				return err
			}
		}
		if c.sliding != nil {
			err = c.sliding.appendResult(&c.row.Frame, c.out)
		} else {
			err = c.function.Append(&c.row, c.out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *windowCall) step() {
	r, groups := &c.row, c.shape.groups
	if r.Index++; r.Index < r.Peers.End {
		return
	}
	c.group++
	r.Peers, r.PeerGroup = functions.Span{Start: r.Index, End: int(groups[c.group+1])}, r.PeerGroup+1
	if r.Index == r.Partition.End {
		c.partition++
		r.Partition, r.PeerGroup = functions.Span{Start: r.Index, End: int(groups[c.shape.partitions[c.partition+1]])}, 0
	}
}

// slidingAggregate moves an aggregate from one frame to the next. Frames only move forward, so it
// adds the rows that enter and removes those that leave, and starts again only if it cannot.
type slidingAggregate struct {
	input *aggregateInput
	state aggregateState
	// args holds only the rows that count, and before says how many of them precede each row.
	args   *table
	before []int32
	views  []*types.Column

	held     functions.Frame // the rows of args that state holds
	anyOrder bool            // so rows may enter and leave in the middle, as with EXCLUDE
}

func (s *slidingAggregate) add(batch *types.Batch) error {
	if err := s.input.evaluate(batch); err != nil {
		return err
	}
	counted, total := s.input.batch.Rows, int32(s.args.rows)
	for _, i := range batch.Rows {
		if len(counted) > 0 && counted[0] == i {
			counted, total = counted[1:], total+1
		}
		s.before = append(s.before, total)
	}
	if len(s.input.batch.Rows) == 0 {
		return nil
	}
	return s.args.add(s.input.batch.Columns, s.input.batch.Rows)
}

func (s *slidingAggregate) empty() error {
	s.held = functions.Frame{}
	return s.state.restart(1)
}

func (s *slidingAggregate) appendResult(frame *functions.Frame, out *types.Column) error {
	var wanted functions.Frame
	for i, span := range frame {
		if span.Len() > 0 {
			wanted[i] = functions.Span{Start: int(s.before[span.Start]), End: int(s.before[span.End])}
		}
	}
	if wanted == s.held && out.Len() > 0 {
		out.AppendRow(out, out.Len()-1)
		return nil
	}
	if err := s.moveTo(wanted); err != nil {
		return err
	}
	s.held = wanted
	return s.state.Result(0, out)
}

func (s *slidingAggregate) moveTo(wanted functions.Frame) (err error) {
	if wanted == s.held {
		return nil
	}
	from, to := s.held[0], wanted[0]
	slides := s.held == functions.Frame{from} && wanted == functions.Frame{to} && from.Start <= to.Start && from.End <= to.End
	kept := s.held
	if !slides && !s.anyOrder || !s.removeAll(wanted) {
		kept, err = functions.Frame{}, s.empty()
	}
	for span := range wanted.Without(&kept) {
		err = cmp.Or(err, s.feed(span.Start, span.End))
	}
	return err
}

// removeAll removes the rows that are not wanted, and reports false if that fails or would leave none.
func (s *slidingAggregate) removeAll(wanted functions.Frame) bool {
	left := s.held.Len()
	for span := range s.held.Without(&wanted) {
		if left -= span.Len(); left == 0 || !s.remove(span.Start, span.End) {
			return false
		}
	}
	return true
}

func (s *slidingAggregate) view(lo, hi int) types.Selection {
	for i, c := range s.views {
		c.View(s.args.columns[i], lo, hi)
	}
	return types.FirstRows(hi - lo)
}

func (s *slidingAggregate) feed(start, end int) error {
	for lo, hi := range types.Batches(end - start) {
		if err := cmp.Or(s.state.add(s.views, s.view(start+lo, start+hi), zeros), s.state.env.Interrupted()); err != nil {
			return err
		}
	}
	return nil
}

func (s *slidingAggregate) remove(start, end int) bool {
	for lo, hi := range types.Batches(end - start) {
		if !s.state.Remove(s.views, s.view(start+lo, start+hi), zeros) {
			return false
		}
	}
	return true
}
