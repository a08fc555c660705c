// Package foreign enforces foreign keys. It collects the keys that a statement has stored or removed,
// and deals with all those of one constraint by one query, which the planner runs by an index or, if
// there is none, by one scan.
//
// A check asks about values, not rows: a key is at fault if the referenced table lacks it and the
// referencing table has it. So a deferred check needs to know nothing of what happened since.
//
// Invariants:
//   - Whoever stores a reference holds the referenced row FOR KEY SHARE before it commits.
//   - Whoever removes a key has that row locked against this, and then looks for references among
//     the newest rows. So of two such transactions, the later sees the earlier.
package foreign

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Session is where the queries run.
type Session interface {
	Env() *functions.Env
	Catalog() *catalog.Catalog
	// Known returns the same Cache throughout a session.
	Known() *Cache
	// Use keeps others from changing or dropping tables. They may have done so while it waited.
	Use(tables ...types.OID) error
	// Run runs a statement, and gives emit its rows. The events of its changes join the queue that is
	// being run.
	Run(q Query, emit func(*types.Batch)) error
}

// Query is a statement with a value for each of its parameters.
type Query struct {
	Text   string
	Params []*types.Column
	Role   types.OID // as which it runs
	// Newest makes it see the latest committed rows, whatever the isolation level.
	Newest bool
}

// Collector gathers the keys that one statement changes.
type Collector struct {
	Session Session
	sets    []*keySet
}

// cause says what has happened to some keys.
type cause uint8

const (
	deleted cause = iota // from the referenced table
	updated              // in the referenced table
	stored               // in the referencing table
)

// keySet is the keys of one constraint to which the same has happened.
type keySet struct {
	catalog.Reference
	cause cause
	keys  []*types.Column
	// replacements has the new value of each updated key.
	replacements []*types.Column
	// partlyNull says that a stored key was NULL in some columns only, which MATCH FULL forbids.
	partlyNull bool
}

// Observe notes a change, before which the old rows can still be read.
func (c *Collector) Observe(change after.Change) {
	if change.Kind != expr.Insert {
		for _, reference := range cacheOf(c.Session).referencesTo(change.Table) {
			if !slices.Contains(change.Table.DisabledKeys, reference.OID) {
				c.observeReferenced(change, reference)
			}
		}
	}
	if change.Kind != expr.Delete {
		for i := range change.Table.ForeignKeys {
			if key := &change.Table.ForeignKeys[i]; !slices.Contains(change.Table.DisabledKeys, key.OID) {
				c.observeReferencing(change, catalog.Reference{From: change.Table, ForeignKey: key})
			}
		}
	}
}

func (c *Collector) observeReferenced(change after.Change, reference catalog.Reference) {
	positions := referencedPositions(change.Table, reference.ForeignKey)
	old, why := lists.Map(positions, change.Old), deleted
	var fresh []*types.Column
	if change.Kind == expr.Update {
		fresh, why = columnsAt(change.New, positions), updated
	}
	var oldRows, newRows types.Selection
	for k := range old[0].Len() {
		switch {
		case countNulls(old, k) > 0:
		case why == deleted:
			oldRows = append(oldRows, int32(k))
		case differ(old, k, fresh, int(change.New.Rows[k])):
			oldRows, newRows = append(oldRows, int32(k)), append(newRows, change.New.Rows[k])
		}
	}
	if len(oldRows) > 0 {
		set := c.set(reference, why)
		set.keys, set.replacements = appendRows(set.keys, old, oldRows), appendRows(set.replacements, fresh, newRows)
	}
}

func (c *Collector) observeReferencing(change after.Change, reference catalog.Reference) {
	positions := lists.Map(reference.Columns, change.Table.Position)
	fresh := columnsAt(change.New, positions)
	var old []*types.Column
	if change.Kind == expr.Update {
		old = lists.Map(positions, change.Old)
	}
	rows := make(types.Selection, 0, len(change.New.Rows))
	for k, i := range change.New.Rows {
		switch nulls := countNulls(fresh, int(i)); {
		case nulls == 0 && (old == nil || differ(old, k, fresh, int(i))):
			rows = append(rows, i)
		case nulls > 0 && nulls < len(fresh) && reference.MatchFull:
			c.set(reference, stored).partlyNull = true
		}
	}
	if len(rows) > 0 {
		set := c.set(reference, stored)
		set.keys = appendRows(set.keys, fresh, rows)
	}
}

func (c *Collector) set(reference catalog.Reference, why cause) *keySet {
	i := slices.IndexFunc(c.sets, func(s *keySet) bool { return s.OID == reference.OID && s.cause == why })
	if i < 0 {
		i, c.sets = len(c.sets), append(c.sets, &keySet{Reference: reference, cause: why})
	}
	return c.sets[i]
}

// Events returns the work that the changes call for. As in PostgreSQL, a row's actions come before
// its checks, and older constraints before newer.
func (c *Collector) Events() []after.Event {
	slices.SortFunc(c.sets, func(a, b *keySet) int {
		return cmp.Or(cmp.Compare(max(a.cause, updated), max(b.cause, updated)), cmp.Compare(a.OID, b.OID), cmp.Compare(a.cause, b.cause))
	})
	session := c.Session
	return lists.Map(c.sets, func(set *keySet) after.Event {
		event := after.Event{Table: set.Target(), Fire: func() error { return set.fire(session) }}
		if set.cause == stored {
			event.Table = set.From.OID
		}
		if set.action() == catalog.NoAction {
			event.Timing = after.Timing{Constraint: set.OID, Deferrable: set.Deferrable, InitiallyDeferred: set.InitiallyDeferred}
		}
		return event
	})
}

func (set *keySet) action() catalog.Action {
	return [...]catalog.Action{deleted: set.OnDelete, updated: set.OnUpdate, stored: catalog.NoAction}[set.cause]
}

func referencedPositions(table *catalog.Table, key *catalog.ForeignKey) []int {
	return lists.Map(key.Referenced, func(ref catalog.Ref) int { return table.Position(ref.Column) })
}

func columnsAt(batch types.Batch, positions []int) []*types.Column {
	return lists.Map(positions, func(position int) *types.Column { return batch.Columns[position] })
}

func countNulls(columns []*types.Column, row int) (n int) {
	for _, column := range columns {
		if column.IsNull(row) {
			n++
		}
	}
	return n
}

func differ(a []*types.Column, i int, b []*types.Column, j int) bool {
	for k, column := range a {
		if column.Compare(i, b[k], j) != 0 {
			return true
		}
	}
	return false
}

// appendRows adds rows of src to dst, which may be nil yet. The copies are of no domain, as they need
// no checking.
func appendRows(dst, src []*types.Column, rows types.Selection) []*types.Column {
	for i, column := range src {
		if i == len(dst) {
			dst = append(dst, column.Type.Underlying().NewColumn(len(rows)))
		}
		dst[i].AppendRows(column, rows)
	}
	return dst
}
