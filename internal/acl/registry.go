package acl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Registry is what the databases of a server share: roles, their memberships and settings, and who
// may use each database.
type Registry struct {
	records btree.Map[string, Record]
	users   sync.Map // a *User for each [2]OID of a role and a database that has been asked for
}

// NewRegistry returns the roles of a new server.
func NewRegistry() *Registry {
	changes := []Change{{Record: &Role{
		OID: Bootstrap, Name: "postgres", ConnectionLimit: NoLimit,
		Superuser: true, Inherit: true, CreateRole: true, CreateDB: true, Login: true, Replication: true, BypassRLS: true,
	}}}
	for oid, name := range predefined {
		changes = append(changes, Change{Record: &Role{OID: oid, Name: name, Inherit: true, ConnectionLimit: NoLimit}})
	}
	for i, role := range []OID{ReadAllSettings, ReadAllStats, StatScanTables} {
		m := &Membership{OID: 10226 + OID(i), Role: role, Member: Monitor, Grantor: Bootstrap, Inherit: true, Set: true}
		changes = append(changes, Change{Record: m})
	}
	return new(Registry).With(changes...)
}

func lookup[T Record](r *Registry, key string) T {
	record, _ := r.records.Get(key)
	found, _ := record.(T)
	return found
}

func under[T Record](r *Registry, prefix string) (records []T) {
	r.records.Ascend(prefix, func(key string, record Record) bool {
		within := strings.HasPrefix(key, prefix)
		if found, ok := record.(T); ok && within {
			records = append(records, found)
		}
		return within
	})
	return records
}

// Role returns a role, or nil.
func (r *Registry) Role(oid OID) *Role { return lookup[*Role](r, key(roleKey, oid)) }

// RoleNamed returns a role, or nil.
func (r *Registry) RoleNamed(name string) *Role { return lookup[*Role](r, nameKey+name) }

// Find is RoleNamed that fails rather than return nil.
func (r *Registry) Find(name string) (*Role, error) {
	if role := r.RoleNamed(name); role != nil {
		return role, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

// Name returns what to call a role, even one that has been dropped.
func (r *Registry) Name(oid OID) string {
	if role := r.Role(oid); role != nil {
		return role.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", oid)
}

// Roles returns every role, in order of OID.
func (r *Registry) Roles() []*Role { return under[*Role](r, roleKey) }

// Memberships returns every membership.
func (r *Registry) Memberships() []*Membership { return under[*Membership](r, membershipKey) }

// grantedTo returns the direct memberships of a member.
func (r *Registry) grantedTo(member OID) []*Membership {
	return under[*Membership](r, key(membershipKey, member))
}

// Mentions returns the records that name a role, other than its own.
func (r *Registry) Mentions(role OID) []Record {
	return under[Record](r, neederKey+key(roleKey, role))
}

// Database returns the record of a database, or nil.
func (r *Registry) Database(oid OID) *Database { return lookup[*Database](r, key(databaseKey, oid)) }

// Server returns the server's record, which is empty at first.
func (r *Registry) Server() *Server { return cmp.Or(lookup[*Server](r, serverKey), &Server{}) }

// AllSettings returns every Settings.
func (r *Registry) AllSettings() []*Settings { return under[*Settings](r, settingsKey) }

// Settings returns the Values for exactly that role and database.
func (r *Registry) Settings(role, database OID) []string {
	if s := lookup[*Settings](r, key(settingsKey, database, role)); s != nil {
		return s.Values
	}
	return nil
}

// Records returns everything that the registry holds.
func (r *Registry) Records() (all []Record) {
	for _, prefix := range []string{serverKey, roleKey, membershipKey, databaseKey, settingsKey} {
		all = append(all, under[Record](r, prefix)...)
	}
	return all
}

// Change adds a record, replaces the one with its identity, or drops it.
type Change struct {
	Record Record
	Drop   bool
}

// Current returns the registry's version of a record, or nil.
func (r *Registry) Current(record Record) Record { return lookup[Record](r, record.keys()[0]) }

// copying is held while a tree is copied, which writes to a part of the source that no look-up reads.
var copying sync.Mutex

// With returns the registry that results from changes.
func (r *Registry) With(changes ...Change) *Registry {
	copying.Lock()
	next := &Registry{records: *r.records.Copy()}
	copying.Unlock()
	for _, change := range changes {
		if old := next.Current(change.Record); old != nil {
			for _, k := range allKeys(old) {
				next.records.Delete(k)
			}
		}
		if !change.Drop {
			for _, k := range allKeys(change.Record) {
				next.records.Set(k, change.Record)
			}
		}
	}
	return next
}

func allKeys(record Record) []string {
	keys := record.keys()
	for _, needed := range record.needs() {
		keys = append(keys, neederKey+needed+keys[0])
	}
	return keys
}

// WithoutDatabase returns the registry without the records about a database.
func (r *Registry) WithoutDatabase(oid OID) *Registry {
	drops := []Change{{&Database{OID: oid}, true}}
	for _, record := range under[Record](r, neederKey+key(databaseKey, oid)) {
		drops = append(drops, Change{record, true})
	}
	return r.With(drops...)
}

// ErrConcurrent says that changes no longer fit the registry, because others have been committed.
var ErrConcurrent = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent change of roles")

// Merge is With for changes that were made to an earlier registry, in which their records had the
// versions seen. It fails if they collide with what has happened since.
func (r *Registry) Merge(changes []Change, seen []Record) (*Registry, error) {
	for i, change := range changes {
		if r.Current(change.Record) != seen[i] {
			return nil, ErrConcurrent
		}
		if role, ok := change.Record.(*Role); ok {
			if other := r.RoleNamed(role.Name); other != nil && other.OID != role.OID {
				return nil, pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, role.Name)
			}
		}
		r = r.With(change)
	}
	if slices.ContainsFunc(changes, func(change Change) bool { return !r.isSound(change.Record) }) {
		return nil, ErrConcurrent
	}
	return r, nil
}

// isSound reports whether the present version of a record, or its absence, fits the others.
func (r *Registry) isSound(record Record) bool {
	now := r.Current(record)
	if now == nil {
		return under[Record](r, neederKey+record.keys()[0]) == nil
	}
	if m, ok := now.(*Membership); ok && r.IsMember(m.Role, m.Member) {
		return false
	}
	return !slices.ContainsFunc(now.needs(), func(k string) bool { return lookup[Record](r, k) == nil })
}

// IsMember reports whether grants lead from one role to another, or they are the same.
func (r *Registry) IsMember(member, role OID) bool {
	return slices.Contains(r.reach(member, 0, anyMembership), role)
}

func anyMembership(*Membership) bool { return true }

// reach returns a role and, nearest first, those to which memberships of some kind lead from it. The
// role that owns the database is a member of pg_database_owner.
func (r *Registry) reach(from, databaseOwner OID, follows func(*Membership) bool) []OID {
	roles, seen := []OID{from}, map[OID]bool{from: true}
	for i := 0; i < len(roles); i++ {
		for _, m := range r.grantedTo(roles[i]) {
			if follows(m) && !seen[m.Role] {
				roles, seen[m.Role] = append(roles, m.Role), true
			}
		}
		if roles[i] == databaseOwner && !seen[DatabaseOwner] {
			roles = append(roles, DatabaseOwner)
		}
	}
	return roles
}
