package operator

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/keyset"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
)

type distinct struct {
	env   *functions.Env
	input operator
	keys  *eval.List
	seen  *keyset.Set
	out   types.Batch
}

func (b builder) newSet(keys []*expr.Expr) *keyset.Set { return keyset.New(b.Env, eval.Types(keys)) }

func (b builder) distinct(node *plan.Distinct) operator {
	return &distinct{env: b.Env, input: b.build(node.Input), keys: b.compileList(node.Keys, node.Input), seen: b.newSet(node.Keys)}
}

func (d *distinct) Open() error {
	d.seen.Clear()
	return d.input.Open()
}

func (d *distinct) Next() (*types.Batch, error) {
	return narrow(d.env, d.input, &d.out, func(batch *types.Batch) (types.Selection, error) {
		keys, err := d.keys.Eval(batch)
		if err != nil {
			return nil, err
		}
		_, added, err := d.seen.Add(keys, batch.Rows)
		return added, err
	})
}
