package query

import (
	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/trigger"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
)

// aftermath turns the changes of one statement into events, and runs them when it ends. It is an
// operator.Observer, and the foreign.Session in which those events run their queries.
type aftermath struct {
	trigger.Statement
	runner *Runner
	keys   foreign.Collector
	// queue is its own, unless an event runs the statement and leaves the rest to the queue it is in.
	queue *after.Queue
	own   after.Queue
}

func (r *Runner) newAftermath(b *statement.Binding) *aftermath {
	a := &aftermath{Statement: r.Triggers(b), runner: r}
	a.keys.Session, a.queue = a, &a.own
	return a
}

// Triggers returns what fires the triggers of a statement. b is nil for one without a query.
func (r *Runner) Triggers(b *statement.Binding) trigger.Statement {
	t := trigger.Statement{Session: r.Routines, Cache: &r.triggers}
	if b != nil {
		t.Query, t.BoundTo, t.Assigned, t.RowsOnly = b.Query, b.Catalog, b.Assigned, b.RowTriggersOnly
	}
	return t
}

// Keys returns where a change of definitions runs the queries that check a foreign key.
func (r *Runner) Keys() foreign.Session { return r.newAftermath(nil) }

func (a *aftermath) Observe(change after.Change) error {
	if !a.Session.IsReplica() { // in PostgreSQL triggers enforce foreign keys
		a.keys.Observe(change)
	}
	return a.Statement.Observe(change)
}

func (a *aftermath) Finish() error {
	if a.queue.Add(append(a.keys.Events(), a.Ending()...)...); a.queue != &a.own {
		return nil
	}
	return a.runner.runEvents(a.queue)
}

func (a *aftermath) Env() *functions.Env { return a.runner.env }

func (a *aftermath) Catalog() *catalog.Catalog { return a.runner.tx.Catalog() }

func (a *aftermath) Known() *foreign.Cache { return &a.runner.keys }

func (a *aftermath) Use(tables ...types.OID) error {
	return a.runner.tx.Store.Use(a.runner.env.Ctx, tables)
}

func (a *aftermath) Run(q foreign.Query, emit func(*types.Batch)) error {
	r, declared := a.runner, make([]types.OID, len(q.Params))
	defer r.scope.ActAs(q.Role)()
	for i, param := range q.Params {
		declared[i] = param.Type.OID
	}
	statements, err := r.Cache.Parse(q.Text, declared)
	if err != nil {
		return err
	}
	if err := r.Analyze(statements[0]); err != nil {
		return err
	}
	p, runtime, err := r.planFor(plan.Security{}, statements[0].Binding, q.Params) // keys hold for hidden rows too
	if err != nil {
		return err
	}
	if q.Newest {
		runtime.Snapshot = r.tx.Store.Newest()
	}
	runtime.Snapshot.Guarded = true
	if nested, ok := runtime.Observer.(*aftermath); ok {
		nested.queue = a.queue
	}
	r.tx.TriggerDepth++ // in PostgreSQL a trigger runs these queries
	defer func() { r.tx.TriggerDepth-- }()
	return cursor.Run(p, runtime, func(batch *types.Batch) error {
		if emit != nil {
			emit(batch)
		}
		return nil
	})
}

// runEvents fires the events of a queue and checks the deferrable keys, as far as they are due.
func (r *Runner) runEvents(queue *after.Queue) error {
	waiting := r.tx.Deferred.Len()
	if err := queue.Run(&r.tx.Deferred); err != nil {
		return err
	}
	if r.scope.Restricted() && r.tx.Deferred.Len() > waiting { // it would fire without the restriction
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot fire deferred trigger within security-restricted operation")
	}
	return indexing.Explain(r.env, r.tx.Store.CheckDeferredKeys(r.env.Ctx, func(index *catalog.Index) bool {
		return r.tx.Deferred.Due(after.Timing{Constraint: index.Constraint, Deferrable: true, InitiallyDeferred: index.InitiallyDeferred})
	}))
}

// RunDeferred runs what has been put off and is now due.
func (r *Runner) RunDeferred() error {
	queue := r.tx.Deferred.Take()
	return r.runEvents(&queue)
}
