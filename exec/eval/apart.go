package eval

import (
	"time"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// numericWeight allows for arithmetic that takes more than linear time in the number of digits.
const numericWeight = 1 << 10

// apart runs one call on huge arguments beside the session, which can then be cancelled at once. So
// no function has to poll within work that is linear in its arguments.
type apart struct {
	newKernel func(*functions.Env) functions.Kernel
	// quick is a weight of arguments that has proved to take no time, as for the length of an array.
	quick int
	twin  *twin // nil while at work, and so after it has been abandoned
}

// twin is a kernel with an Env of its own, whose session only collects notices.
type twin struct {
	functions.Session
	env     functions.Env
	codec   types.Context
	kernel  functions.Kernel
	notices []*pgerr.Error
}

func (t *twin) Notify(notice *pgerr.Error) { t.notices = append(t.notices, notice) }

func weight(args []*types.Column, row int) (bytes int) {
	for _, arg := range args {
		if arg.Type.OID == types.Numeric.OID {
			bytes += numericWeight * size(arg, row)
		} else if arg.Type.Varies() {
			bytes += arg.LeastBytes(row)
		}
	}
	return bytes
}

// size is LeastBytes, but for the fixed part of a numeric value, which is all of most.
func size(c *types.Column, row int) int {
	if c.Type.OID == types.Numeric.OID && !c.IsNull(row) {
		return types.Values[decimal.Decimal](c)[row].Size()
	}
	return c.LeastBytes(row)
}

func (a *apart) suits(weight int) bool {
	return a.newKernel != nil && weight >= max(memory.Large, 2*a.quick)
}

func (a *apart) run(env *functions.Env, args []*types.Column, row int, out *types.Column) error {
	t := a.twin
	if t == nil {
		t = new(twin)
	}
	a.twin, t.env, t.codec = nil, *env, *env.Context
	t.env.Context, t.env.Session, t.env.Routines, t.env.Sequences, t.env.Random = &t.codec, t, nil, nil, nil
	if t.codec.Types, t.codec.Statement = nil, &t.env; t.kernel == nil {
		t.kernel = a.newKernel(&t.env)
	}
	own, result := make([]*types.Column, len(args)), out.Type.NewColumn(1)
	for i, arg := range args {
		own[i] = arg.Clone(row, row+1)
	}
	result.Reset(1)
	took, err := detach.Run(env.Ctx, func() (time.Duration, error) {
		start := time.Now()
		err := t.kernel(own, types.FirstRows(1), result)
		return time.Since(start), err
	})
	if err != nil {
		return err
	}
	if took < time.Millisecond {
		a.quick = weight(args, row)
	}
	for _, notice := range t.notices {
		env.Session.Notify(notice)
	}
	a.twin, t.notices = t, nil
	out.Set(row, result, 0)
	return nil
}

// printsAlone reports whether the text form of a type is free of the names in the catalog.
func printsAlone(t *types.Type) bool {
	if t = t.Underlying(); t.Elem != nil {
		return printsAlone(t.Elem)
	}
	switch t.OID {
	case types.Int2.OID, types.Int4.OID, types.Int8.OID, types.Float4.OID, types.Float8.OID, types.Bool.OID, types.UUID.OID:
		return true
	}
	return t.Varies() && t.Category != types.CompositeCategory && t.Category != types.PseudoCategory
}
