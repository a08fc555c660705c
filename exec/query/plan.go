package query

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Plan returns a plan for b, and what it needs to run now.
func (r *Runner) Plan(b *statement.Binding, params []*types.Column) (*plan.Plan, *operator.Runtime, error) {
	return r.planFor(plan.Security{User: r.scope.User(), Refuses: r.tx.Settings().RowSecurity == "off"}, b, params)
}

func (r *Runner) planFor(security plan.Security, b *statement.Binding, params []*types.Column) (*plan.Plan, *operator.Runtime, error) {
	if err := access.Check(b.User, b.Catalog, b.Demands); err != nil {
		return nil, nil, err
	}
	b.Demands = nil
	snapshot := r.tx.Snapshot()
	for _, intent := range b.Intents {
		if err := snapshot.CheckReadable(intent.OID); err != nil {
			return nil, nil, err
		}
	}
	suits := func(p *statement.Planned) bool {
		return p.Security == security && p.Suits(snapshot) && (!p.Plan.Assumes() || p.Plan.Suits(r.statistics(snapshot, params)))
	}
	if !suits(&b.Planned) && !b.Recall(suits) {
		if err := r.Replan(security, b, snapshot, params); err != nil {
			return nil, nil, err
		}
	} else if b.Spare == nil { // a plan that runs twice is likely to run again
		b.Spare = new(operator.Spare)
	}
	runtime := &operator.Runtime{Env: r.env, Params: params, Tx: r.tx.Store, Snapshot: snapshot, System: r.system, Spare: b.Spare}
	runtime.Intents, runtime.Active = b.Intents, &r.portals.Active
	if statement.Writes(b.Query) {
		runtime.Observer = r.newAftermath(b)
	}
	return b.Plan, runtime, nil
}

// Replan gives b a new plan, for the values of its parameters if they are given.
func (r *Runner) Replan(security plan.Security, b *statement.Binding, snapshot *storage.Snapshot, params []*types.Column) (err error) {
	made := statement.Planned{Security: security}
	made.Plan, err = plan.Build(b.Query, plan.Env{
		Interrupted: r.env.Interrupted,
		Catalog:     b.Catalog,
		Security:    security,
		Statistics:  r.statistics(snapshot, params),
		Body:        func(call *expr.Expr) (*expr.Query, error) { return r.inlineBody(b, call, snapshot) },
		Rows: func(table types.OID) int {
			if catalog.IsSystem(table) {
				return r.system.Reader().Rows(table)
			}
			made.Sizes = append(made.Sizes, statement.TableSize{Table: table, Rows: snapshot.Rows(table)})
			return snapshot.Rows(table)
		},
	})
	if err == nil {
		b.Replace(made)
	}
	return err
}

func (r *Runner) statistics(snapshot *storage.Snapshot, params []*types.Column) plan.Statistics {
	return plan.Statistics{
		Params:   params,
		Evaluate: func(e *expr.Expr) (*types.Column, error) { return eval.Constant(r.env, e) },
		Sample:   snapshot.Sample,
		Select: func(condition *expr.Expr, layout []*expr.Expr, batch *types.Batch) (types.Selection, error) {
			return (&eval.Scope{Env: r.env}).Compile(condition, layout).Select(batch)
		},
		Bulky:        snapshot.Bulky,
		RowsPerValue: func(index *catalog.Index) (float64, error) { return snapshot.RowsPerValue(r.env.Ctx, index) },
		RowsComparing: func(index *catalog.Index, value *types.Column, outcomes expr.Comparison) (int, error) {
			return snapshot.RowsComparing(r.env.Ctx, index, value, outcomes)
		},
	}
}
