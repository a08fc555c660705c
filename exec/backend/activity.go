package backend

import (
	"regexp"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage"
)

// activity is what other sessions may know of one.
type activity struct {
	mu       sync.Mutex
	backend  pgcatalog.Backend
	settings *settings.Values
}

var idleStates = map[Status]string{NoBlock: "idle", OpenBlock: "idle in transaction", FailedBlock: "idle in transaction (aborted)"}

func (a *activity) run(text string, now, transactionStart time.Time, values *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	b := &a.backend
	b.State, b.Query, b.QueryStart, b.StateChange, b.TransactionStart, a.settings = "active", text, now, now, transactionStart, values
}

func (a *activity) wait(in Status, values *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.backend.State, a.backend.StateChange, a.settings = idleStates[in], time.Now(), values
	if in != OpenBlock {
		a.backend.TransactionStart = time.Time{}
	}
}

func (a *activity) read() (pgcatalog.Backend, *settings.Values) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.backend, a.settings
}

// Activity returns the rows of pg_stat_activity.
func (r *Roster) Activity() (rows []pgcatalog.Backend) {
	for _, b := range r.all() {
		row, values := b.activity.read()
		row.PID, row.Client, row.User, row.Application = b.PID, b.Addresses[0], b.Login.OID, values.Text("application_name")
		row.Query = withoutPassword(row.Query)
		row.Database = pgcatalog.Database{Name: b.Database, Database: acl.Database{OID: b.DB.OID}}
		row.WaitsForLock = len(b.DB.Locks().Blocking(b.PID)) > 0
		rows = append(rows, row)
	}
	return rows
}

// Locks returns the rows of pg_locks.
func (r *Roster) Locks() (rows []pgcatalog.Lock) {
	listed := map[*storage.Database]bool{}
	for _, b := range r.all() {
		if listed[b.DB] {
			continue
		}
		listed[b.DB] = true
		for _, entry := range b.DB.Locks().Entries() {
			rows = append(rows, pgcatalog.Lock{Database: b.DB.OID, Entry: entry})
		}
	}
	return rows
}

// setsPassword errs on the side of hiding, as the statement may lie within a block or a string.
var setsPassword = regexp.MustCompile(`(?is)\b(?:create|alter)\b.*?\b(?:role|user|group)\b.*?\bpassword\b`)

// withoutPassword returns SQL text as others may see it.
func withoutPassword(text string) string {
	if at := setsPassword.FindStringIndex(text); at != nil {
		return text[:at[1]] + " <hidden>"
	}
	return text
}
