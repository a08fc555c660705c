package eval

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// pacer runs a kernel on values that may be huge. It polls for cancellation within a batch, and
// counts large results.
type pacer struct {
	operation
	env  *functions.Env
	pace functions.Pace
	// apart is set for a kernel that needs nothing of the session.
	apart apart
	flat  bool // no array or record, whose weight tells little, comes or goes
}

// tinyBytes is a size of values on which work is over too soon to poll after it.
const tinyBytes = 4 << 10

// paced returns o itself if its arguments and result are of fixed sizes. If twin is set, it makes
// another such kernel for an Env without a session.
func (s *Scope) paced(o operation, args []*types.Type, result *types.Type, twin func(*functions.Env) functions.Kernel) operation {
	if !result.Varies() && !slices.ContainsFunc(args, (*types.Type).Varies) {
		return o
	}
	p := &pacer{env: s.Env, operation: o, flat: !nests(result) && !slices.ContainsFunc(args, nests), apart: apart{newKernel: twin}}
	return operation{p.run, o.strict, p.direct, o.kernel}
}

// direct is run for columns that never move, and so can be weighed at a glance.
func (p *pacer) direct(args []*types.Column, out *types.Column) func() error {
	operands, result := newGauge(args...), newGauge(out)
	if operands == nil || result == nil {
		return nil
	}
	row := types.FirstRows(1)
	work := func() error { return p.kernel(args, row, out) }
	if p.newDirect != nil {
		work = p.newDirect(args, out)
	}
	return func() error {
		if !operands.isTiny() {
			return p.run(args, row, out)
		}
		if err := work(); err != nil || result.isTiny() {
			return err
		}
		return p.settle(out, 0)
	}
}

// gauge points at those values of one row that may be of any size.
type gauge struct {
	strings  []*string
	numerics []*decimal.Decimal
}

// newGauge returns nil unless all such are strings or numerics.
func newGauge(columns ...*types.Column) *gauge {
	g := new(gauge)
	for _, c := range columns {
		switch t := c.Type.Underlying(); {
		case t.Is(types.Numeric):
			g.numerics = append(g.numerics, &types.Values[decimal.Decimal](c)[0])
		case t.Category == types.StringCategory || t.Is(types.Bytea):
			g.strings = append(g.strings, &types.Values[string](c)[0])
		case t.Varies():
			return nil
		}
	}
	return g
}

func (g *gauge) isTiny() bool {
	const perDigitByte = 16
	bytes := 0
	for _, s := range g.strings {
		bytes += len(*s)
	}
	for _, d := range g.numerics {
		bytes += perDigitByte * d.Size()
	}
	return bytes < tinyBytes
}

func nests(t *types.Type) bool {
	t = t.Underlying()
	return t.Elem != nil || t.Category == types.CompositeCategory || t.Category == types.PseudoCategory
}

// run spares a few rows of tiny values the clock.
func (p *pacer) run(args []*types.Column, rows types.Selection, out *types.Column) error {
	isHeavy := func(row int32) bool { return weight(args, int(row)) >= tinyBytes }
	if len(rows) > functions.FirstStride || !p.flat || slices.ContainsFunc(rows, isHeavy) {
		return p.inStrides(args, rows, out)
	}
	err := p.kernel(args, rows, out)
	for k := 0; err == nil && out.Type.Varies() && k < len(rows); k++ {
		if size(out, int(rows[k])) >= tinyBytes {
			err = p.settle(out, int(rows[k]))
		}
	}
	return err
}

func (p *pacer) inStrides(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
	defer pgerr.Catch(&err) // from printing an array or a record
	if len(rows) == 1 {
		return p.single(args, rows, out)
	}
	added := 0
	return p.pace.Run(p.env, rows, func(stride types.Selection) error {
		if len(stride) > functions.FirstStride || !p.apart.suits(weight(args, int(stride[0]))) {
			return p.kernel(args, stride, out)
		}
		for k := range stride {
			if err := p.single(args, stride[k:k+1], out); err != nil {
				return err
			}
		}
		return nil
	}, func(stride types.Selection) error {
		added += growth(args, stride, out)
		return p.env.Pass(added)
	})
}

// growth returns by how much results exceed the arguments, whose memory they may share.
func growth(args []*types.Column, rows types.Selection, out *types.Column) int {
	bytes := out.Bytes(rows)
	for i := 0; i < len(args) && bytes > 0; i++ {
		bytes -= args[i].Bytes(rows)
	}
	return max(bytes, 0)
}

func (p *pacer) single(args []*types.Column, rows types.Selection, out *types.Column) (err error) {
	row := int(rows[0])
	if p.apart.suits(weight(args, row)) {
		err = p.apart.run(p.env, args, row, out)
	} else {
		err = p.kernel(args, rows, out)
	}
	if err != nil {
		return err
	}
	return p.settle(out, row)
}

// settle counts one result if it is large, and polls.
func (p *pacer) settle(out *types.Column, row int) error {
	if bytes := size(out, row); bytes >= memory.Large {
		return cmp.Or(types.CheckLength(bytes), p.env.Pass(bytes), p.env.Interrupted())
	}
	return p.env.Interrupted()
}

// manyArguments is how many operands or arms are evaluated between two polls.
const manyArguments = 256

// Poll panics with the reason why the statement must stop, if there is one. A huge plan takes long to compile, and
// there is no other way out of that.
func (s *Scope) Poll() {
	if err := s.Env.Interrupted(); err != nil {
		panic(pgerr.From(err))
	}
}

// pollAmong makes some of the operands of a long list poll for cancellation.
func (s *Scope) pollAmong(args []*Expr) {
	env := s.Env
	for i := manyArguments; i < len(args); i += manyArguments {
		for _, arg := range args[i-1 : i+1] { // one of two is a condition of CASE
			step := arg.step
			arg.step = func(columns []*types.Column, rows types.Selection) (*types.Column, error) {
				if err := env.Interrupted(); err != nil {
					return nil, err
				}
				return step(columns, rows)
			}
		}
	}
}
