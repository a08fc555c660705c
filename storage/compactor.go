package storage

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/disk"
)

// compactor rewrites the segments and index runs of a database beside its commits. It takes no lock that they wait for.
type compactor struct {
	rewriting sync.Mutex // held during one rewrite, so that no two replace the same parts or runs

	mu      sync.Mutex  // guards the rest
	waiting []types.OID // tables
	resting []types.OID // those whose work is not due yet, and that wait again from waking on
	waking  time.Time
	running bool
	failed  map[types.OID]time.Time // when each table's last failure was
}

func (db *Database) rewrites(table *catalog.Table, parts Parts) []Parts {
	return parts.rewrites(table, db.store.durable != nil && lasts(table))
}

func (db *Database) needsCompaction(table *catalog.Table, c *contents) bool {
	parts := c.parts.all()
	_, uninverted := parts.uninverted(table)
	return uninverted || parts.borrow() || len(db.rewrites(table, parts)) > 0 || slices.ContainsFunc(c.builtIndexes(), entries.needsUpkeep)
}

// review has the tables compacted that need it, without waiting for a commit to them.
func (db *Database) review(needs func(*catalog.Table, *contents) bool) {
	r := db.root.Load()
	for _, object := range r.catalog.Objects() {
		if table, ok := object.(*catalog.Table); ok && needs(table, r.stored(table.Storage)) {
			db.compactLater(table.OID)
		}
	}
}

// inheritLoans ends those that a copy of a database has taken over. The template's other work is not worth repeating.
func (db *Database) inheritLoans() {
	db.store.background.Go(func() { db.review(func(_ *catalog.Table, c *contents) bool { return c.parts.all().borrow() }) })
}

func (db *Database) compactLater(oid types.OID) {
	c := &db.compactor
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.resting, oid) || slices.Contains(c.waiting, oid) || time.Since(c.failed[oid]) <= keepingPeriod {
		return
	}
	if c.waiting = append(c.waiting, oid); !c.running {
		c.running = true
		db.store.background.Go(db.compactWaiting)
	}
}

// compactWaiting gives tables one rewrite each in turn, so that a busy one does not starve the rest.
// After a failure, which is likely to repeat itself, a table waits a while and for its next commit.
func (db *Database) compactWaiting() {
	for oid, ok := db.compactor.next(); ok && !db.store.closing.Load(); oid, ok = db.compactor.next() {
		again, later := false, false
		succeeded := db.store.attempt("compaction", func() (err error) {
			again, later, err = db.compact(oid)
			return err
		})
		switch {
		case !succeeded:
			db.compactor.fail(oid)
		case again:
			db.compactLater(oid)
		case !db.dropped.Load() && (later || db.parts(oid).borrow()):
			db.compactor.rest(oid)
		}
	}
}

// compact takes a table one step further, and reports whether there may be more to do now, or else later.
func (db *Database) compact(oid types.OID) (again, later bool, err error) {
	term := db.store.loanTerm
	if err := db.sealDueTail(oid, term); err != nil {
		return false, false, err
	}
	again, err = db.rewrite(oid, func(table *catalog.Table, parts Parts) []Parts {
		all := db.rewrites(table, parts)
		due := slices.DeleteFunc(all, func(group Parts) bool {
			return group.mayKeepLoans(term) || group.mayGrow(table, term/growthsPerTerm)
		})
		later = len(due) < len(all)
		return due[max(0, slices.IndexFunc(due, Parts.borrow)):] // searches wait for their sketches
	})
	for _, step := range []func(types.OID) (bool, error){db.keepUpIndex, db.invertNext} {
		if !again && err == nil {
			again, err = step(oid)
		}
	}
	return again, later, err
}

// sealDueTail lets compaction reach the loans of a table's tail.
func (db *Database) sealDueTail(oid types.OID, term time.Duration) error {
	if tail := db.parts(oid).tail(); tail == nil || !tail.isDue(term) {
		return nil
	}
	_, _, err := db.advance(func(latest *root) (*root, error) {
		next := latest.successor()
		if table, ok := latest.catalog.ByOID(oid).(*catalog.Table); ok {
			next.sealTail(table)
		}
		return next, nil
	})
	return err
}

func (c *compactor) fail(oid types.OID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failed == nil {
		c.failed = map[types.OID]time.Time{}
	}
	c.failed[oid] = time.Now()
}

// rest has a table looked at again soon, as a search may make its loans due at any time.
func (c *compactor) rest(oid types.OID) {
	const pause = 20 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.resting) == 0 {
		c.waking = time.Now().Add(pause)
	}
	c.resting, c.waiting = append(c.resting, oid), slices.DeleteFunc(c.waiting, func(other types.OID) bool { return other == oid })
}

// next sleeps if all tables rest.
func (c *compactor) next() (oid types.OID, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if left := time.Until(c.waking); len(c.resting) > 0 && (left <= 0 || len(c.waiting) == 0) {
		c.mu.Unlock()
		time.Sleep(left)
		c.mu.Lock()
		c.waiting, c.resting = append(c.waiting, c.resting...), nil
	}
	if c.running = len(c.waiting) > 0; c.running {
		oid, c.waiting = c.waiting[0], c.waiting[1:]
	}
	return oid, c.running
}

// attempt runs work whose failure no client is there to be told of.
func (s *Store) attempt(name string, work func() error) (succeeded bool) {
	defer func() {
		if cause := recover(); cause != nil {
			s.logger.Error(name+" failed", "error", fmt.Sprint(cause), "stack", string(debug.Stack()))
		}
	}()
	err := disk.Reading(work)
	if err != nil {
		s.logger.Error(name+" failed", "error", err)
	}
	return err == nil
}

// Vacuum rewrites the segments of a table that have deleted rows, loans or waste, and compacts it. Their files go at
// the next checkpoint.
func (db *Database) Vacuum(ctx context.Context, table types.OID) error {
	if err := db.sealDueTail(table, 0); err != nil {
		return err
	}
	var done RowID // one pass is enough, however fast others delete
	untidy := func(_ *catalog.Table, parts Parts) []Parts {
		i := slices.IndexFunc(parts, func(p Part) bool { return p.first >= done && !p.isTail() && p.isUntidy() })
		if i < 0 {
			return nil
		}
		done = parts[i].first + 1
		return []Parts{parts[i : i+1]}
	}
	for _, choose := range []func(*catalog.Table, Parts) []Parts{untidy, db.rewrites} {
		for limit, again := len(db.parts(table)), true; again && limit > 0; limit-- {
			var err error
			if again, err = db.rewrite(table, choose); err != nil {
				return err
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	return nil
}

// parts returns those of a table, of which no rows may be read outside a transaction.
func (db *Database) parts(oid types.OID) Parts {
	r := db.root.Load()
	if table, ok := r.catalog.ByOID(oid).(*catalog.Table); ok {
		return r.stored(table.Storage).parts.all()
	}
	return nil
}

var errRedefined = errors.New("the table has been redefined")

// rewrite replaces the first group of parts that choose returns, and reports whether there was one.
func (db *Database) rewrite(oid types.OID, choose func(*catalog.Table, Parts) []Parts) (bool, error) {
	db.compactor.rewriting.Lock()
	defer db.compactor.rewriting.Unlock()
	tx := db.Begin()
	defer tx.Rollback()
	r := db.root.Load()
	table, ok := r.catalog.ByOID(oid).(*catalog.Table)
	if !ok || db.dropped.Load() {
		return false, nil
	}
	groups := choose(table, r.table(table).parts.all())
	if len(groups) == 0 {
		return false, nil
	}
	segment, err := tx.rewritten(table, groups[0])
	if err != nil {
		return false, err
	}
	_, _, err = db.advance(func(latest *root) (*root, error) {
		now, ok := latest.catalog.ByOID(oid).(*catalog.Table)
		if !ok || now.Storage != table.Storage || !layoutOf(table).suits(now) {
			return nil, errRedefined
		}
		next, c := latest.successor(), *latest.table(now)
		c.setParts(c.parts.all().replaced(groups[0], segment))
		next.tables = next.tables.with(now.Storage, &c)
		return next, nil
	})
	if errors.Is(err, errRedefined) {
		return true, nil
	}
	return err == nil, err
}

// rewritten returns one segment for a group of parts, in a file if it is large; nil if no row is live.
func (tx *Tx) rewritten(table *catalog.Table, group Parts) (segment *Segment, err error) {
	if group.Live() == 0 {
		return nil, nil
	}
	if segment = group[0].Segment; len(group) > 1 || group[0].isUntidy() {
		segment = group.merged(table)
	} else if segment.borrows {
		segment = segment.repaid()
	}
	if tx.files.era == nil || !lasts(table) || !segment.needsFile() {
		return segment, nil
	}
	saved, err := tx.startSave(segment).wait()
	if err != nil {
		return nil, err
	}
	if len(group) > 1 && slices.ContainsFunc(group, Part.isUntidy) { // new rows that have been updated will be again
		for i, c := range saved.chunks {
			keepAtHand(c, segment.chunks[i])
		}
	}
	return saved, tx.syncFiles()
}
