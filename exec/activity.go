package exec

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/lock"
)

// activity is what other sessions may know of one.
type activity struct {
	mu       sync.Mutex
	backend  pgcatalog.Backend
	settings *settings.Values
}

var idleStates = map[block]string{noBlock: "idle", openBlock: "idle in transaction", failedBlock: "idle in transaction (aborted)"}

func (a *activity) run(text string, now, transactionStart time.Time, values *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	b := &a.backend
	b.State, b.Query, b.QueryStart, b.StateChange, b.TransactionStart, a.settings = "active", text, now, now, transactionStart, values
}

func (a *activity) wait(in block, values *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.backend.State, a.backend.StateChange, a.settings = idleStates[in], time.Now(), values
	if in != openBlock {
		a.backend.TransactionStart = time.Time{}
	}
}

func (a *activity) read() (pgcatalog.Backend, *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.backend, a.settings
}

// Encryption describes a client's TLS.
type Encryption = pgcatalog.Encryption

// SetEncryption tells pg_stat_ssl how the client is connected.
func (s *Session) SetEncryption(e Encryption) {
	s.activity.mu.Lock()
	defer s.activity.mu.Unlock()
	s.activity.backend.Encryption = e
}

// backend may be called from any goroutine.
func (s *Session) backend() pgcatalog.Backend {
	b, values := s.activity.read()
	b.PID, b.Client, b.User, b.Application = s.pid, s.addresses[0], s.identity.login.OID, values.Text("application_name")
	b.Query = withoutPassword(b.Query)
	b.Database = pgcatalog.Database{Name: s.database, Database: acl.Database{OID: s.db.OID}}
	b.WaitsForLock = len(s.db.Locks().Blocking(s.pid)) > 0
	return b
}

// allSessions returns the sessions, oldest first.
func (e *Engine) allSessions() []*Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.SortedFunc(maps.Keys(e.sessions), func(a, b *Session) int { return cmp.Compare(a.pid, b.pid) })
}

func (v sessionView) ServerStart() time.Time       { return v.s.engine.start }
func (v sessionView) Addresses() [2]netip.AddrPort { return v.s.addresses }

func (v sessionView) Backends() (all []pgcatalog.Backend) {
	for _, s := range v.s.engine.allSessions() {
		all = append(all, s.backend())
	}
	return all
}

func (v sessionView) AllLocks() (all []pgcatalog.Lock) {
	listed := map[*storage.Database]bool{}
	for _, s := range v.s.engine.allSessions() {
		var entries []lock.Entry
		if !listed[s.db] {
			listed[s.db], entries = true, s.db.Locks().Entries()
		}
		for _, entry := range entries {
			all = append(all, pgcatalog.Lock{Database: s.db.OID, Entry: entry})
		}
	}
	return all
}
