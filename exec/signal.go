package exec

import (
	"slices"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Signal is pg_cancel_backend and pg_terminate_backend. It reports whether the session exists.
func (v sessionView) Signal(pid int32, terminate bool, patience time.Duration) (bool, error) {
	sessions := v.s.engine.allSessions()
	i := slices.IndexFunc(sessions, func(s *Session) bool { return s.pid == pid })
	switch {
	case i < 0:
		return false, nil
	case !v.s.maySignal(sessions[i]):
		return true, v.s.signalDenied(sessions[i], terminate)
	case terminate:
		return true, v.s.awaitDeparture(sessions[i:i+1], true, patience)
	}
	sessions[i].Cancel()
	return true, v.s.env.Interrupted()
}

func (s *Session) maySignal(other *Session) bool {
	user := s.user()
	target := user.As(other.identity.login.OID)
	return user.Superuser || !target.Superuser && (user.Inherits(target.OID) || user.Inherits(acl.SignalBackend))
}

func (s *Session) signalDenied(other *Session, terminate bool) error {
	verb, noun, participle, objects := "cancel", "query", "canceled", "queries"
	if terminate {
		verb, noun, participle, objects = "terminate", "process", "terminated", "processes"
	}
	e := pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s %s", verb, noun)
	if s.user().As(other.identity.login.OID).Superuser {
		return e.WithDetail("Only roles with the SUPERUSER attribute may %s %s of roles with the SUPERUSER attribute.", verb, objects)
	}
	return e.WithDetail(`Only roles with privileges of the role whose %s is being %s or with privileges of the "pg_signal_backend" role may %s this %[1]s.`,
		noun, participle, verb)
}
