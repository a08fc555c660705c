package view

import (
	"net/netip"
	"time"

	"github.com/pgflat/pgflat/exec/config"
	"github.com/pgflat/pgflat/exec/notify"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/inspect"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Session is a functions.Session, with what the families system and inspect ask of one besides.
type Session struct {
	*facts
	system *System
	config *config.Config
	env    *functions.Env
}

// NewSession returns the view for a session's built-in functions.
func NewSession(system *System, c *config.Config, env *functions.Env) *Session {
	return &Session{&system.facts, system, c, env}
}

func (s *Session) Text() string                 { return s.backend.Text }
func (s *Session) PID() int32                   { return s.backend.PID }
func (s *Session) Database() string             { return s.backend.Database }
func (s *Session) SystemUser() string           { return s.backend.SystemUser }
func (s *Session) Addresses() [2]netip.AddrPort { return s.backend.Addresses }
func (s *Session) ServerStart() time.Time       { return s.backend.Roster.Start }
func (s *Session) Channels() []string           { return s.backend.Mailbox.Channels() }
func (s *Session) Wants(severity string) bool   { return s.backend.Settings.Current().Wants(severity) }
func (s *Session) Notify(notice *pgerr.Error)   { s.backend.Notify(notice) }

func (s *Session) User() *acl.User         { return s.scope.User() }
func (s *Session) SessionUser() *acl.User  { return s.scope.SessionUser() }
func (s *Session) SearchPath() []string    { return s.scope.SearchPath() }
func (s *Session) TemporarySchema() string { return s.scope.TemporarySchema }

func (s *Session) Catalog() *catalog.Catalog { return s.tx.Catalog() }
func (s *Session) Locks() *lock.Holder       { return s.tx.Locks }
func (s *Session) TransactionID() int64      { return s.tx.Store.ID() }
func (s *Session) System() inspect.System    { return s.system.Reader() }

func (s *Session) Blocking(pid int32) []int32 { return s.backend.DB.Locks().Blocking(pid) }

func (s *Session) DatabaseOID(name string) types.OID { return s.backend.Roster.Store.DatabaseOID(name) }

func (s *Session) DatabaseSize(oid types.OID) (int64, bool) { return s.backend.Roster.Store.Bytes(oid) }

func (s *Session) Setting(name string) (string, error) {
	setting, err := s.config.Get(name)
	return setting.Value, err
}

func (s *Session) Set(name string, value *string, local bool) error {
	return s.config.Set(name, value, local)
}

func (s *Session) Send(channel, payload string) error {
	return s.tx.Request(notify.Request{Verb: notify.Notify, Notification: notify.Notification{Channel: channel, Payload: payload}})
}

func (s *Session) Signal(pid int32, terminate bool, patience time.Duration) (exists bool, err error) {
	if exists, err = s.backend.Roster.Signal(s.env.Ctx, s.User(), pid, terminate, patience); exists && err == nil {
		err = s.env.Interrupted()
	}
	return exists, err
}
