package storage

import (
	"context"
	"slices"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// registration is a transaction's changes to the registry. The later of two commits that collide fails.
type registration struct {
	changes []acl.Change
	seen    []acl.Record // what each change has replaced
	// result caches changes applied to base.
	result, base *acl.Registry
	turns        *lock.Holder // nil until AwaitTurn
}

// turnPatience bounds AwaitTurn. Each database has a lock table of its own, so nothing would find a
// deadlock between such a wait and one there.
const turnPatience = 5 * time.Second

// AwaitTurn waits a while for other transactions that have named the same role or database here, and
// makes later ones wait. It only spares most commits a collision.
func (tx *Tx) AwaitTurn(ctx context.Context, subject string) {
	r := &tx.registration
	if r.turns == nil {
		r.turns = tx.db.store.turns.NewHolder(0)
		r.turns.Timeout = turnPatience
	}
	_ = r.turns.Lock(ctx, tokenOf(subject), lock.Exclusive, lock.Wait)
}

type registrationMark struct {
	changes int
	turns   lock.Mark
}

func (r *registration) mark() (m registrationMark) {
	if m.changes = len(r.changes); r.turns != nil {
		m.turns = r.turns.Mark()
	}
	return m
}

// Registry returns the committed roles.
func (s *Store) Registry() *acl.Registry { return s.registry.Load() }

func (s *Store) setRegistry(r *acl.Registry) {
	s.latestRegistry.Store(r)
	s.registry.Store(r)
}

// Register commits records at once, on the strength of what the caller has read in seen.
func (s *Store) Register(seen *acl.Registry, records ...acl.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes := lists.Map(records, func(record acl.Record) acl.Change { return acl.Change{Record: record} })
	if _, err := s.Registry().Merge(changes, lists.Map(records, seen.Current)); err != nil {
		return err
	}
	return s.administer(&entry{Registered: changes}, nil)
}

// Registry returns the newest committed roles with the transaction's own changes.
func (tx *Tx) Registry() *acl.Registry {
	base, r := tx.db.store.Registry(), &tx.registration
	if len(r.changes) == 0 {
		return base
	}
	if r.base != base {
		r.result, r.base = base.With(r.changes...), base
	}
	return r.result
}

// Register alters the registry, on the strength of what the caller has read in seen.
func (tx *Tx) Register(seen *acl.Registry, change acl.Change) {
	r := &tx.registration
	r.changes, r.seen = append(r.changes, change), append(r.seen, seen.Current(change.Record))
	if r.base != nil {
		r.result = r.result.With(change)
	}
}

func (r *registration) rollbackTo(m registrationMark) {
	if m.changes < len(r.changes) {
		r.changes, r.seen, r.base = r.changes[:m.changes], r.seen[:m.changes], nil
	}
	if r.turns != nil {
		r.turns.ReleaseTo(m.turns)
	}
}

// publishWithRegistry is Database.advance for a transaction that changes the registry. It excludes
// all other commits while it checks that their objects name no role that goes.
func (tx *Tx) publishWithRegistry() (before, after *root, err error) {
	s, db := tx.db.store, tx.db
	s.mu.Lock()
	defer s.mu.Unlock()
	if before, after, err = tx.extendWithRegistry(); err == nil {
		err = s.sync(after.awaited)
	}
	if err == nil {
		s.registry.Store(s.latestRegistry.Load())
		db.publish(after)
	}
	return before, after, err
}

func (tx *Tx) extendWithRegistry() (before, after *root, err error) {
	s, db := tx.db.store, tx.db
	s.logging.Lock()
	defer s.logging.Unlock()
	db.committing.Lock()
	defer db.committing.Unlock()
	registry, err := s.latestRegistry.Load().Merge(tx.registration.changes, tx.registration.seen)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range tx.registration.changes {
		if role, ok := change.Record.(*acl.Role); ok && change.Drop && len(tx.mentions(role.OID, (*Database).latestCatalog)) > 0 {
			return nil, nil, acl.ErrConcurrent
		}
	}
	before = db.latest
	if after, err = tx.logged(before, registry); err == nil {
		db.latest = after
		s.latestRegistry.Store(registry)
	}
	return before, after, err
}

func (db *Database) latestCatalog() *catalog.Catalog { return db.latest.catalog }

// Mention is the objects of one database that name a role.
type Mention struct {
	Database DatabaseInfo
	Objects  []catalog.Object
}

// Mentions returns the objects that name a role in each database that has any, oldest first.
func (tx *Tx) Mentions(role types.OID) []Mention {
	tx.db.store.mu.Lock()
	defer tx.db.store.mu.Unlock()
	return tx.mentions(role, func(db *Database) *catalog.Catalog { return db.root.Load().catalog })
}

func (tx *Tx) mentions(role types.OID, catalogOf func(*Database) *catalog.Catalog) (all []Mention) {
	for _, db := range tx.db.store.sorted() {
		c := catalogOf(db)
		if db == tx.db {
			c = tx.catalogOver(c)
		}
		if objects := c.Mentions(role); objects != nil {
			all = append(all, Mention{db.DatabaseInfo, objects})
		}
	}
	return all
}

// checkRoles fails if an object that the transaction has changed names a role that is gone.
func (tx *Tx) checkRoles(c *catalog.Catalog, registry *acl.Registry) error {
	for _, change := range tx.changes {
		object := c.ByOID(change.Object.Identity().OID)
		if object != nil && slices.ContainsFunc(catalog.RolesOf(object), func(role types.OID) bool { return registry.Role(role) == nil }) {
			return acl.ErrConcurrent
		}
	}
	return nil
}
