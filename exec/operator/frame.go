package operator

import (
	"cmp"
	"math"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// framer finds the frame of each row of a window, given the rows in order.
type framer struct {
	expr.Frame
	shape      *shape
	start, end frameEdge
}

// frameEdge finds one end of a frame.
type frameEdge struct {
	expr.FrameBound
	isEnd  bool // the edge lies after the rows that the bound names, rather than before
	offset *eval.Expr

	distance int // for ROWS and GROUPS: negative if preceding

	// For RANGE with an offset.
	inRange  eval.Step
	operands []*types.Column
	position int // of the edge for the previous row; it only moves forward
}

func (b builder) framer(frame expr.Frame, shape *shape) *framer {
	return &framer{Frame: frame, shape: shape, start: b.frameEdge(frame.Start, false, shape), end: b.frameEdge(frame.End, true, shape)}
}

func (b builder) frameEdge(bound expr.FrameBound, isEnd bool, shape *shape) frameEdge {
	e := frameEdge{FrameBound: bound, isEnd: isEnd, offset: b.compile(bound.Offset, nil)}
	if bound.InRange == nil {
		return e
	}
	key, descending := shape.order.Expr.Type, shape.order.Descending
	e.inRange = b.scope.Function(bound.InRange, functions.Args(key, key, bound.Offset.Type, types.Bool, types.Bool), types.Bool.Type, types.NoTypmod)
	e.operands = types.NewColumns(functions.Args(key, key, bound.Offset.Type))
	for _, operand := range e.operands {
		operand.Reset(1)
	}
	e.operands = append(e.operands, types.Bool.Column(bound.Kind == expr.Preceding != descending), types.Bool.Column(isEnd != descending))
	return e
}

func (f *framer) restart() error { return cmp.Or(f.start.restart("starting"), f.end.restart("ending")) }

func (e *frameEdge) restart(name string) error {
	if e.position = 0; e.offset == nil {
		return nil
	}
	offset, err := e.offset.Value()
	switch {
	case err != nil:
		return err
	case offset.IsNull(0):
		return pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", name)
	case e.inRange != nil:
		e.operands[2].Set(0, offset, 0)
		return nil
	}
	if e.distance = int(min(types.Values[int64](offset)[0], math.MaxInt32)); e.distance < 0 {
		return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", name)
	}
	if e.Kind == expr.Preceding {
		e.distance = -e.distance
	}
	return nil
}

// find sets the Frame of r, which is in the given group of peers and partition.
func (f *framer) find(r *functions.WindowRow, group, partition int) error {
	start, err := f.locate(&f.start, r, group, partition)
	if err != nil {
		return err
	}
	end, err := f.locate(&f.end, r, group, partition)
	end = max(start, end)
	within := func(lo, hi int) functions.Span {
		return functions.Span{Start: min(max(lo, start), end), End: min(max(hi, start), end)}
	}
	switch f.Exclude {
	case expr.ExcludeNone:
		r.Frame[0] = functions.Span{Start: start, End: end}
	case expr.ExcludeCurrentRow:
		r.Frame = functions.Frame{within(start, r.Index), within(r.Index+1, end)}
	case expr.ExcludeGroup:
		r.Frame = functions.Frame{within(start, r.Peers.Start), within(r.Peers.End, end)}
	case expr.ExcludeTies:
		r.Frame = functions.Frame{within(start, r.Peers.Start), within(r.Index, r.Index+1), within(r.Peers.End, end)}
	}
	return err
}

func (f *framer) locate(e *frameEdge, r *functions.WindowRow, group, partition int) (int, error) {
	step := e.distance
	if e.isEnd {
		step++
	}
	switch {
	case e.Kind == expr.Unbounded && e.isEnd:
		return r.Partition.End, nil
	case e.Kind == expr.Unbounded:
		return r.Partition.Start, nil
	case f.Mode == expr.RowsFrame:
		return min(max(r.Index+step, r.Partition.Start), r.Partition.End), nil
	case e.inRange != nil && !f.shape.values.columns[0].IsNull(r.Index):
		return e.seek(r, f.shape)
	}
	first, last := int(f.shape.partitions[partition]), int(f.shape.partitions[partition+1])
	return int(f.shape.groups[min(max(group+step, first), last)]), nil
}

// seek moves the edge past the rows that precede it, for a row whose sort key is not NULL.
func (e *frameEdge) seek(r *functions.WindowRow, shape *shape) (int, error) {
	if r.Index > r.Peers.Start {
		return e.position, nil
	}
	values := shape.values.columns[0]
	e.operands[1].Set(0, values, r.Index)
	for e.position = max(e.position, r.Partition.Start); e.position < r.Partition.End; e.position++ {
		precedes := shape.order.NullsFirst
		if !values.IsNull(e.position) {
			e.operands[0].Set(0, values, e.position)
			inside, err := e.inRange(e.operands, types.FirstRows(1))
			if err != nil {
				return 0, err
			}
			precedes = types.Values[bool](inside)[0] == e.isEnd
		}
		if !precedes {
			break
		}
	}
	return e.position, nil
}
