package exec

import (
	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/exec/indexing"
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
	s    *Session
	keys foreign.Collector
	// queue is its own, unless an event runs the statement and leaves the rest to the queue it is in.
	queue *after.Queue
	own   after.Queue
}

func (s *Session) newAftermath(b *binding) *aftermath {
	a := &aftermath{Statement: s.triggers(b), s: s}
	a.keys.Session, a.queue = a, &a.own
	return a
}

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
	return a.s.runEvents(a.queue)
}

func (a *aftermath) Env() *functions.Env       { return &a.s.env }
func (a *aftermath) Catalog() *catalog.Catalog { return a.s.tx.Catalog() }

func (a *aftermath) Use(tables ...types.OID) error { return a.s.tx.Use(a.s.env.Ctx, tables) }

func (a *aftermath) Run(q foreign.Query, emit func(*types.Batch)) error {
	s, declared := a.s, make([]types.OID, len(q.Params))
	defer s.actAs(q.Role)()
	for i, param := range q.Params {
		declared[i] = param.Type.OID
	}
	statements, err := s.cache.parse(q.Text, declared)
	if err != nil {
		return err
	}
	if err := s.analyze(statements[0]); err != nil {
		return err
	}
	p, runtime, err := s.planFor(plan.Security{}, statements[0].binding, q.Params) // keys hold for hidden rows too
	if err != nil {
		return err
	}
	if q.Newest {
		runtime.Snapshot = s.tx.Newest()
	}
	runtime.Snapshot.Guarded = true
	if nested, ok := runtime.Observer.(*aftermath); ok {
		nested.queue = a.queue
	}
	s.calls.triggerDepth++ // in PostgreSQL a trigger runs these queries
	defer func() { s.calls.triggerDepth-- }()
	return cursor.Run(p, runtime, func(batch *types.Batch) error {
		if emit != nil {
			emit(batch)
		}
		return nil
	})
}

// runEvents fires the events of a queue and checks the deferrable keys, as far as they are due.
func (s *Session) runEvents(queue *after.Queue) error {
	waiting := s.tx.deferred.Len()
	if err := queue.Run(&s.tx.deferred); err != nil {
		return err
	}
	if s.identity.restricted && s.tx.deferred.Len() > waiting { // it would fire without the restriction
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot fire deferred trigger within security-restricted operation")
	}
	return indexing.Explain(&s.env, s.tx.CheckDeferredKeys(s.env.Ctx, func(index *catalog.Index) bool {
		return s.tx.deferred.Due(after.Timing{Constraint: index.Constraint, Deferrable: true, InitiallyDeferred: index.InitiallyDeferred})
	}))
}

// runDeferred runs what has been put off and is now due.
func (s *Session) runDeferred() error {
	queue := s.tx.deferred.Take()
	return s.runEvents(&queue)
}
