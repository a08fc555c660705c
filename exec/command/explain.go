package command

import (
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/explain"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func (d *Dispatcher) explain(n *pg.ExplainStmt, p *portal.Portal) (portal.Result, error) {
	options, err := explain.ParseOptions(n.Options)
	if err != nil {
		return portal.Result{}, err
	}
	st, params := p.Statement, p.Params
	if execute := n.Query.GetExecuteStmt(); execute != nil {
		if st, params, err = d.applyArguments(execute); err != nil {
			return portal.Result{}, err
		}
	}
	if st.Binding == nil || st.Query == nil {
		return portal.Result{}, pgerr.Unsupported("EXPLAIN of " + statement.Name(n.Query))
	}
	start := time.Now()
	planned, runtime, err := d.Runner.Plan(st.Binding, params)
	if err != nil {
		return portal.Result{}, err
	}
	subject := explain.Subject{Plan: planned, Snapshot: runtime.Snapshot, Context: d.Env.Context, Planning: time.Since(start)}
	if runtime.Analyze = options.Analyze; options.Analyze {
		if statement.Writes(st.Query) {
			if err := d.Tx.RefuseIfReadOnly(statement.Verb(st.Query)); err != nil {
				return portal.Result{}, err
			}
		}
		if subject.Execution, err = cursor.Complete(planned, runtime); err != nil {
			return portal.Result{}, err
		}
		subject.Running = time.Since(start) - subject.Planning
	}
	lines, err := options.Render(subject)
	if err != nil {
		return portal.Result{}, err
	}
	return portal.Result{Tag: "EXPLAIN", Rows: cursor.Over(d.Env, lines)}, nil
}
