package exec

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
)

// aftermath turns the changes of one statement into events, and runs them when it ends. It is an
// operator.Observer, and the foreign.Session in which those events run their queries.
type aftermath struct {
	triggers
	keys foreign.Collector
	// queue is its own, unless an event runs the statement and leaves the rest to the queue it is in.
	queue *after.Queue
	own   after.Queue
}

func (s *Session) newAftermath(b *binding) *aftermath {
	a := &aftermath{triggers: triggers{s: s, binding: b}}
	a.keys.Session, a.queue = a, &a.own
	return a
}

func (a *aftermath) Observe(change after.Change) error {
	if !a.isReplica() { // in PostgreSQL triggers enforce foreign keys
		a.keys.Observe(change)
	}
	return a.observe(change)
}

func (a *aftermath) Finish() error {
	if a.queue.Add(append(a.keys.Events(), a.ending()...)...); a.queue != &a.own {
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
	rows := cursor{plan: p, runtime: runtime}
	defer rows.close()
	_, err = rows.forward(allRows, func(batch *types.Batch) error {
		if emit != nil {
			emit(batch)
		}
		return nil
	})
	return err
}

// runEvents fires the events of a queue and checks the deferrable keys, as far as they are due.
func (s *Session) runEvents(queue *after.Queue) error {
	if err := queue.Run(&s.tx.deferred); err != nil {
		return err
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

func (s *Session) setConstraints(stmt *pg.ConstraintsSetStmt) error {
	s.warnOutsideBlock("SET CONSTRAINTS")
	if stmt.Constraints == nil {
		s.tx.deferred.Set(after.All, stmt.Deferred)
	}
	for _, node := range stmt.Constraints {
		name := node.GetRangeVar()
		timings, err := s.constraintsNamed(name)
		if err != nil {
			return err
		}
		for _, timing := range timings {
			if stmt.Deferred && !timing.Deferrable {
				return pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, name.Relname)
			}
			s.tx.deferred.Set(timing.Constraint, stmt.Deferred)
		}
	}
	if stmt.Deferred {
		return nil
	}
	return s.runDeferred()
}

// constraintsNamed returns every constraint with a name in the first schema that has one.
func (s *Session) constraintsNamed(name *pg.RangeVar) (timings []after.Timing, err error) {
	c, schemas := s.tx.Catalog(), s.bindEnv().SearchPath
	if name.Schemaname != "" {
		if schemas = []string{name.Schemaname}; !c.HasSchema(name.Schemaname) {
			return nil, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname)
		}
	}
	for _, schema := range schemas {
		for _, object := range c.Constrained(catalog.Name{Schema: schema, Name: name.Relname}) {
			timings = append(timings, timingOf(object, name.Relname))
		}
		if timings != nil {
			return timings, nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Relname)
}

// timingOf returns the timing of a constraint that a table or domain has.
func timingOf(object catalog.Object, name string) after.Timing {
	if table, ok := object.(*catalog.Table); ok {
		for _, key := range table.ForeignKeys {
			if key.Name == name {
				return after.Timing{Constraint: key.OID, Deferrable: key.Deferrable}
			}
		}
		for _, trigger := range table.Triggers {
			if trigger.Constraint.Name == name {
				return after.Timing{Constraint: trigger.Constraint.OID, Deferrable: trigger.Deferrable}
			}
		}
		for _, index := range table.Indexes {
			if index.Name.Name == name && index.Constraint != 0 {
				return after.Timing{Constraint: index.Constraint, Deferrable: index.Deferrable}
			}
		}
	}
	return after.Timing{Constraint: object.Identity().OID} // any that names no deferrable one
}
