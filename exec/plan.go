package exec

import (
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A plan is made anew once a table is sizeDrift times larger or smaller than it was planned for,
// counting sizeSlack more rows so that small tables do not matter.
const (
	sizeDrift = 3
	sizeSlack = 10
)

// planned is a plan, and the sizes of the tables by which it was chosen.
type planned struct {
	plan     *plan.Plan
	security plan.Security
	sizes    []tableSize
	spare    *operator.Spare
}

type tableSize struct {
	table types.OID
	rows  int
}

func (p *planned) suits(snapshot *storage.Snapshot) bool {
	for _, size := range p.sizes {
		then, now := size.rows+sizeSlack, snapshot.Rows(size.table)+sizeSlack
		if max(then, now) > sizeDrift*min(then, now) {
			return false
		}
	}
	return p.plan != nil
}

// plan returns a plan for b, and what it needs to run now.
func (s *Session) plan(b *binding, params []*types.Column) (*plan.Plan, *operator.Runtime, error) {
	return s.planFor(plan.Security{User: s.user(), Refuses: s.settings.Current().RowSecurity == "off"}, b, params)
}

func (s *Session) planFor(security plan.Security, b *binding, params []*types.Column) (*plan.Plan, *operator.Runtime, error) {
	if err := access.Check(b.user, b.catalog, b.demands); err != nil {
		return nil, nil, err
	}
	b.demands = nil
	snapshot := s.snapshot()
	for _, intent := range b.intents {
		if err := snapshot.CheckReadable(intent.OID); err != nil {
			return nil, nil, err
		}
	}
	if b.security != security || !b.suits(snapshot) {
		if err := s.replan(security, b, snapshot); err != nil {
			return nil, nil, err
		}
	} else if b.spare == nil { // a plan that runs twice is likely to run again
		b.spare = new(operator.Spare)
	}
	runtime := &operator.Runtime{Env: &s.env, Params: params, Tx: s.tx.Tx, Snapshot: snapshot, System: sessionView{s}, Spare: b.spare}
	runtime.Intents, runtime.Active = b.intents, &s.portals.active
	if writes(b.query) {
		runtime.Observer = s.newAftermath(b)
	}
	return b.plan, runtime, nil
}

func (s *Session) replan(security plan.Security, b *binding, snapshot *storage.Snapshot) (err error) {
	made := planned{security: security}
	made.plan, err = plan.Build(b.query, plan.Env{
		Interrupted: s.env.Interrupted,
		Catalog:     b.catalog,
		Security:    security,
		Evaluate:    func(e *expr.Expr) (*types.Column, error) { return eval.Constant(&s.env, e) },
		Sample:      snapshot.Sample,
		Body:        func(call *expr.Expr) (*expr.Query, error) { return s.inlineBody(b, call, snapshot) },
		Select: func(condition *expr.Expr, layout []*expr.Expr, batch *types.Batch) (types.Selection, error) {
			return (&eval.Scope{Env: &s.env}).Compile(condition, layout).Select(batch)
		},
		RowsPerValue: func(index *catalog.Index) (float64, error) { return snapshot.RowsPerValue(s.env.Ctx, index) },
		RowsComparing: func(index *catalog.Index, value *types.Column, outcomes expr.Comparison) (int, error) {
			return snapshot.RowsComparing(s.env.Ctx, index, value, outcomes)
		},
		Rows: func(table types.OID) int {
			if catalog.IsSystem(table) {
				return s.system().Rows(table)
			}
			made.sizes = append(made.sizes, tableSize{table, snapshot.Rows(table)})
			return snapshot.Rows(table)
		},
	})
	if err == nil {
		b.planned = made
	}
	return err
}
