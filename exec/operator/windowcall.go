package operator

import (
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
	c.row.Calls = &functions.Calls{Columns: c.args.columns}
	if call.Func.Class == expr.Window {
		c.row.Site = &functions.Site{Env: b.Env, Args: eval.Types(call.Args), Result: call.Var.Type, Typmod: call.Var.Typmod}
		c.function, c.exprs = builtin.Of(call.Func).Window, b.compileList(call.Args, input)
		return c
	}
	c.function.Framed = true
	c.sliding = &slidingAggregate{
		input: b.aggregateInput(call.Func, len(call.Args), call.Args, call.Filter, layoutOf(input)),
		state: b.aggregateState(call.Func, call.Args, call.Var, nil), args: c.args,
		entering: viewport{columns: newColumns(call.Args)}, leaving: viewport{columns: newColumns(call.Args)},
		anyOrder: builtin.Of(call.Func).AnyOrder,
	}
	return c
}

func (c *windowCall) restart() error {
	c.args.clear()
	c.row.Index, c.row.Partition, c.row.Peers, c.group, c.partition = -1, functions.Span{}, functions.Span{}, -1, -1
	if c.sliding != nil {
		if err := c.sliding.restart(); err != nil {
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

// compute fills out with the next n rows, which are ready.
func (c *windowCall) compute(n int) (err error) {
	c.out.Reset(0)
	if c.group >= 0 { // its group and partition may have grown
		c.row.Peers.End, c.row.Partition.End = c.shape.groupEnd(c.group), c.shape.partitionEnd(c.partition)
	}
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
	r := &c.row
	if r.Index++; r.Index < r.Peers.End {
		return
	}
	c.group++
	r.Peers, r.PeerGroup = functions.Span{Start: r.Index, End: c.shape.groupEnd(c.group)}, r.PeerGroup+1
	if r.Index == r.Partition.End {
		c.partition++
		r.Partition, r.PeerGroup = functions.Span{Start: r.Index, End: c.shape.partitionEnd(c.partition)}, 0
	}
}
