package eval

import (
	"cmp"
	"slices"
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	firstStride, longestStride = 4, 256
	// strideTime is how long a stride should take.
	strideTime = time.Millisecond
	// tooShortToGrow is less than the time in which a megabyte is written.
	tooShortToGrow = 30 * time.Microsecond
)

var clockStart = time.Now()

func variesInSize(t *types.Type) bool { return t.Len < 0 }

// pacer runs a kernel on values that may be huge, so that a batch of them could take minutes and
// gigabytes. It goes through the rows in strides that suit their cost, between which it polls for
// cancellation and counts the results.
type pacer struct {
	env    *functions.Env
	kernel functions.Kernel
	stride int
}

// paced returns kernel itself if its arguments and result are of fixed sizes.
func (s *Scope) paced(args []*types.Type, result *types.Type, kernel functions.Kernel) functions.Kernel {
	if !variesInSize(result) && !slices.ContainsFunc(args, variesInSize) {
		return kernel
	}
	return (&pacer{s.Env, kernel, firstStride}).run
}

func (p *pacer) run(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
	defer pgerr.Catch(&err) // from printing an array or a record
	if len(rows) == 1 {
		return p.single(args, rows, out)
	}
	added, start := 0, time.Since(clockStart)
	for len(rows) > 0 {
		stride := rows[:min(p.stride, len(rows))]
		if err := p.kernel(args, stride, out); err != nil {
			return err
		}
		end := time.Since(clockStart)
		if took := end - start; took < tooShortToGrow {
			p.stride = min(8*p.stride, longestStride)
		} else {
			p.stride = max(1, min(int(time.Duration(len(stride))*strideTime/took), 8*p.stride, longestStride))
			added += growth(args, stride, out)
			if err := cmp.Or(p.env.Pass(added), p.env.Interrupted()); err != nil {
				return err
			}
		}
		rows, start = rows[len(stride):], end
	}
	return p.env.Interrupted()
}

// growth returns by how much large results exceed the arguments, whose memory they may share.
func growth(args []*types.Column, rows types.Selection, out *types.Column) int {
	bytes := out.Bytes(rows)
	for i := 0; i < len(args) && bytes > 0; i++ {
		bytes -= args[i].Bytes(rows)
	}
	return max(bytes, 0)
}

// single is run for one row, which cannot afford the clock, nor a walk over an array or a record.
func (p *pacer) single(args []*types.Column, rows types.Selection, out *types.Column) error {
	if err := p.kernel(args, rows, out); err != nil {
		return err
	}
	if t := out.Type; variesInSize(t) && t.Elem == nil && t.Category != types.CompositeCategory && t.Category != types.PseudoCategory {
		if bytes := out.Bytes(rows); bytes >= memory.Large {
			return cmp.Or(types.CheckLength(bytes), p.env.Pass(bytes), p.env.Interrupted())
		}
	}
	return p.env.Interrupted()
}
