package operator

import (
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	// minRecalledRows is the smallest batch for which a recall is set up.
	minRecalledRows = 32
	// A recall ends if, from trialRows on, fewer than one row in rarestRepeat has been a repeat.
	trialRows, rarestRepeat = 1 << 14, 256
	// It also ends at maxRecalledBytes, or at a like share of a lower limit on the statement's memory.
	maxRecalledBytes, recalledShare = 64 << 20, 16
)

// recall runs a correlated subplan once for each value of its parameters, as many rows usually refer to
// the same parent.
type recall struct {
	builder
	subplan functions.Kernel
	params  []*expr.Expr
	watch   eval.Watch // of what else the subplan depends on

	seen    *keyset.Set
	answers *types.Column // by id in seen
	found   *types.Column // the answers for one batch
	memory  account       // of answers
	byID    types.Selection
	rows    int
	ended   bool
}

// identicalIfEqual lists the usual types of keys, whose equal values no function can tell apart.
var identicalIfEqual = functions.Args(types.Int2, types.Int4, types.Int8, types.OIDType, types.Bool, types.Text, types.Varchar,
	types.UUID, types.Date, types.Timestamp, types.TimestampTZ)

func recallable(params []*expr.Expr, watch eval.Watch) bool {
	return !watch.Volatile && !slices.ContainsFunc(params, func(e *expr.Expr) bool { return !slices.Contains(identicalIfEqual, e.Type.Underlying()) })
}

// recalling returns a kernel with the results of subplan, which takes only params.
func (b builder) recalling(subplan functions.Kernel, params []*expr.Expr, watch eval.Watch) functions.Kernel {
	if !recallable(params, watch) {
		return subplan
	}
	return (&recall{builder: b, subplan: subplan, params: params, watch: watch, memory: account{env: b.Env}}).run
}

func (r *recall) run(args []*types.Column, rows types.Selection, out *types.Column) error {
	if r.watch.Stale() {
		r.forget()
		r.watch.Refresh()
		r.rows, r.ended = 0, false
	}
	if r.ended || r.rows == 0 && len(rows) < minRecalledRows {
		return r.subplan(args, rows, out)
	}
	if r.seen == nil {
		r.seen, r.answers, r.found = r.newSet(r.params), out.Type.NewColumn(0), out.Type.NewColumn(0)
	}
	ids, added, err := r.seen.Add(args, rows)
	if err == nil && len(added) > 0 {
		err = r.learn(args, added, ids, out)
	}
	if err != nil {
		r.forget()
		return err
	}
	r.byID = resized(r.byID, len(rows))
	for k, i := range rows {
		r.byID[k] = ids[i]
	}
	r.found.Reset(0)
	r.found.AppendRows(r.answers, r.byID) // together, as they are scattered
	for k, i := range rows {
		out.Set(int(i), r.found, k)
	}
	if r.rows += len(rows); !recallPays(r.Env, r.seen, r.memory.bytes, r.rows) {
		r.forget()
		r.ended = true
	}
	return nil
}

func recallRoom(env *functions.Env) int {
	if env.MemoryLimit > 0 {
		return min(maxRecalledBytes, env.MemoryLimit/recalledShare)
	}
	return maxRecalledBytes
}

// recallPays takes the values seen in so many rows, and the size of what is kept for them.
func recallPays(env *functions.Env, seen *keyset.Set, bytes, rows int) bool {
	return seen.Bytes()+bytes <= recallRoom(env) && (rows < trialRows || rows-seen.Len() >= rows/rarestRepeat)
}

func (r *recall) forget() {
	if r.seen != nil {
		r.seen.Clear()
		r.memory.release()
		r.seen, r.answers = nil, nil
	}
}

// learn runs the subplan for the rows whose parameters are new.
func (r *recall) learn(args []*types.Column, rows types.Selection, ids []int32, out *types.Column) error {
	if err := r.subplan(args, rows, out); err != nil {
		return err
	}
	r.byID = resized(r.byID, len(rows))
	for _, i := range rows {
		r.byID[int(ids[i])-r.answers.Len()] = i
	}
	r.answers.AppendRows(out, r.byID)
	return r.memory.reserve(out.Bytes(rows))
}
