// Package backend is the part of a session that the rest of the server can reach: who is connected,
// what each is doing, and the means to cancel, end or notify one. It knows no SQL.
//
// Invariants:
//   - A backend is on the Roster exactly while it is connected to its database, so the limits on
//     connections count what storage counts.
//   - Another session touches a backend only through its constant fields, its locked activity and
//     mailbox, Cancel, and the client's Wake and Terminate.
//   - A cancellation stops the message that is being answered, and none that comes later.
package backend

import (
	"context"
	"net/netip"
	"time"

	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage"
)

// Client is what a backend needs of its connection.
type Client interface {
	Notice(notice *pgerr.Error)
	// Wake tells the client of notifications, and Terminate drops it. Any goroutine may call them.
	Wake()
	Terminate(reason *pgerr.Error)
}

// Backend is one session among those of a server.
type Backend struct {
	Roster     *Roster
	PID        int32
	Login      *acl.Role // as it was authenticated
	SystemUser string
	Addresses  [2]netip.AddrPort
	Database   string
	DB         *storage.Database
	Mailbox    notify.Mailbox

	// Settings, Text and Interrupter belong to the session's own goroutine.
	Settings    *settings.Settings
	Text        string // what is being parsed or run
	Interrupter Interrupter

	client   Client
	left     chan struct{}
	activity activity
	alarms   struct{ idle, transaction alarm }
}

// Status is the letter by which the protocol tells the state of a transaction block.
type Status byte

// The client has not asked for a transaction with BEGIN, or has, or has and it has failed.
const (
	NoBlock     Status = 'I'
	OpenBlock   Status = 'T'
	FailedBlock Status = 'E' // takes nothing but its end, or a rollback to a savepoint
)

// Idle notes that the session waits for its client, which then has only so long to go on.
func (b *Backend) Idle(status Status) {
	values := b.Settings.Current()
	b.Text = ""
	b.activity.wait(status, values)
	if status == NoBlock {
		b.alarms.idle.set(values.Timeouts.Idle, b.client, errIdleTimeout)
	} else {
		b.alarms.idle.set(values.Timeouts.IdleInTransaction, b.client, errIdleInTransaction)
	}
}

// Wake returns the context for a client's message.
func (b *Backend) Wake() context.Context {
	b.alarms.idle.stop()
	return b.Interrupter.begin()
}

// Active notes that the session works on Text.
func (b *Backend) Active(statementStart, transactionStart time.Time) {
	b.activity.run(b.Text, statementStart, transactionStart, b.Settings.Current())
}

// LimitTransaction drops the client after a time, unless a limit is running already. Zero lifts it.
func (b *Backend) LimitTransaction(limit time.Duration) {
	b.alarms.transaction.set(limit, b.client, errTransactionTimeout)
}

// Cancel stops the running statement, if there is one.
func (b *Backend) Cancel() { b.Interrupter.Interrupt(context.Canceled) }

// Notify sends the client a notice, if it wants it.
func (b *Backend) Notify(notice *pgerr.Error) {
	if b.Settings.Current().Wants(notice.Severity) {
		b.client.Notice(notice)
	}
}

// Warn sends an error as a warning.
func (b *Backend) Warn(e *pgerr.Error) {
	warning := *e
	warning.Severity = "WARNING"
	b.Notify(&warning)
}

var errTooManyUnread = pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")

// Broadcast carries out what a transaction that has committed asked of LISTEN and NOTIFY.
func (b *Backend) Broadcast(requests []notify.Request) {
	if len(requests) == 0 {
		return
	}
	outgoing := b.Mailbox.Commit(requests)
	for _, listener := range b.Roster.In(b.Database) {
		switch unreadBytes := listener.Mailbox.Receive(outgoing); {
		case unreadBytes > b.Roster.Defaults.Server.MaxUnreadKilobytes<<10:
			listener.client.Terminate(errTooManyUnread)
		case unreadBytes > 0 && listener != b:
			listener.client.Wake()
		}
	}
}
