// Package after orders the work that a statement's changes call for once it has ended, or once its
// transaction does. It knows when an event is due, and not what it does.
//
// Invariants:
//   - Events fire in the order in which they were added, so a chain of them takes no stack.
//   - A copy of a Deferred is a savepoint: nothing that the original does later shows in it.
package after

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Change is some rows that a statement stores or deletes. It is valid only while it is reported.
type Change struct {
	Table *catalog.Table
	Kind  expr.WriteKind
	// New is the rows that an insert or update stores.
	New types.Batch
	// Old returns a column of the rows that an update or delete removes. Its k-th row goes with the
	// k-th that New selects.
	Old func(position int) *types.Column
}

// Timing says when a constraint is checked, unless SET CONSTRAINTS says otherwise.
type Timing struct {
	Constraint                    types.OID
	Deferrable, InitiallyDeferred bool
}

// Event is work that changes to a table call for.
type Event struct {
	Table types.OID
	Timing
	Fire func() error
}

// Queue is the events of one statement, and of those that its events run in turn.
type Queue struct{ events []Event }

// Add appends events. An event may call it while it fires.
func (q *Queue) Add(events ...Event) { q.events = append(q.events, events...) }

// Run empties the queue: it fires the events that are due, and leaves the others to d.
func (q *Queue) Run(d *Deferred) error {
	for len(q.events) > 0 {
		event := q.events[0]
		q.events[0], q.events = Event{}, q.events[1:]
		if !d.Due(event.Timing) {
			d.events = append(d.events, event)
		} else if err := event.Fire(); err != nil {
			return err
		}
	}
	return nil
}

// Deferred is the events that a transaction has put off, and what SET CONSTRAINTS has said in it.
type Deferred struct {
	events   []Event
	settings []setting // oldest first
	ended    bool
}

// All stands for every constraint in Set.
const All types.OID = 0

type setting struct {
	constraint types.OID
	deferred   bool
}

// Set makes a constraint, or All, deferred or immediate.
func (d *Deferred) Set(constraint types.OID, deferred bool) {
	overridden := func(s setting) bool { return constraint == All || s.constraint == constraint }
	d.settings = append(slices.DeleteFunc(slices.Clone(d.settings), overridden), setting{constraint, deferred})
}

// End makes everything due, for the commit.
func (d *Deferred) End() { d.ended = true }

// Due reports whether a constraint is checked at the end of each statement.
func (d *Deferred) Due(t Timing) bool {
	if d.ended || !t.Deferrable {
		return true
	}
	for _, s := range slices.Backward(d.settings) {
		if s.constraint == t.Constraint || s.constraint == All {
			return !s.deferred
		}
	}
	return !t.InitiallyDeferred
}

// Take returns a queue of the events that were put off, and forgets them.
func (d *Deferred) Take() Queue {
	q := Queue{slices.Clone(d.events)}
	d.events = nil
	return q
}

// Len returns how many events have been put off.
func (d *Deferred) Len() int { return len(d.events) }

// Tables returns the tables that have events.
func (d *Deferred) Tables() (tables []types.OID) {
	for _, event := range d.events {
		if !slices.Contains(tables, event.Table) {
			tables = append(tables, event.Table)
		}
	}
	return tables
}
