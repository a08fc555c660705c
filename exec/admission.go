package exec

import (
	"github.com/pgflat/pgflat/internal/pgerr"
)

// ErrTooManyClients is what a client is told when the server has no room for it.
var ErrTooManyClients = pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")

// admit checks that there is room for another session. The caller holds e.mu.
func (e *Engine) admit(superuser bool) error {
	switch free := e.defaults.Server.MaxConnections - len(e.sessions); {
	case free <= 0:
		return ErrTooManyClients
	case free <= e.defaults.Server.ReservedForSuperusers && !superuser:
		return pgerr.New(pgerr.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	}
	return nil
}

// checkRoom refuses to add a named object to count others of its kind, if that would pass the limit.
func checkRoom(name string, count, limit int, kind, setting string) error {
	if name == "" || count < limit {
		return nil
	}
	return pgerr.New(pgerr.ProgramLimitExceeded, "too many %s", kind).WithHint(`A session may have %d; see "%s".`, limit, setting)
}
