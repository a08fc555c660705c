package backend

import (
	"context"
	"slices"
	"time"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// ErrShutdown is what a client is told when its session is ended from outside.
var ErrShutdown = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")

// Signal is pg_cancel_backend and pg_terminate_backend. It reports whether the backend exists.
func (r *Roster) Signal(ctx context.Context, user *acl.User, pid int32, terminate bool, patience time.Duration) (bool, error) {
	all := r.all()
	i := slices.IndexFunc(all, func(b *Backend) bool { return b.PID == pid })
	switch {
	case i < 0:
		return false, nil
	case terminate:
		return true, Terminate(ctx, user, all[i:i+1], patience)
	}
	err := all[i].checkSignal(user, false)
	if err == nil {
		all[i].Cancel()
	}
	return true, err
}

// Terminate tells backends to end and awaits them, if the user may do that to every one.
func Terminate(ctx context.Context, user *acl.User, backends []*Backend, patience time.Duration) error {
	for _, b := range backends {
		if err := b.checkSignal(user, true); err != nil {
			return err
		}
	}
	for _, b := range backends {
		b.client.Terminate(ErrShutdown)
	}
	Await(ctx, backends, patience)
	return nil
}

// Await gives backends some time to leave.
func Await(ctx context.Context, backends []*Backend, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, b := range backends {
		select {
		case <-b.left:
		case <-ctx.Done():
		}
	}
}

func (b *Backend) checkSignal(user *acl.User, terminate bool) error {
	target := user.As(b.Login.OID)
	if user.Superuser || !target.Superuser && (user.Inherits(target.OID) || user.Inherits(acl.SignalBackend)) {
		return nil
	}
	verb, noun, participle, objects := "cancel", "query", "canceled", "queries"
	if terminate {
		verb, noun, participle, objects = "terminate", "process", "terminated", "processes"
	}
	e := pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s %s", verb, noun)
	if target.Superuser {
		return e.WithDetail("Only roles with the SUPERUSER attribute may %s %s of roles with the SUPERUSER attribute.", verb, objects)
	}
	return e.WithDetail(`Only roles with privileges of the role whose %s is being %s or with privileges of the "pg_signal_backend" role may %s this %[1]s.`,
		noun, participle, verb)
}
