package exec

import (
	"time"

	"github.com/xdg-go/scram"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/internal/verifier"
)

// Superuser returns the name of the role with which the server began.
func (e *Engine) Superuser() string { return e.roster.Store.Registry().Name(acl.Bootstrap) }

// OfferPassword gives that role a password, unless it is the one that was offered last: so a change by
// ALTER ROLE outlasts a restart. It reports whether the role now has this password.
func (e *Engine) OfferPassword(password string) (inForce bool, err error) {
	registry := e.roster.Store.Registry()
	server, role := *registry.Server(), *registry.Role(acl.Bootstrap)
	if verifier.Matches(server.Offered, password) {
		return role.Verifier == server.Offered || verifier.Matches(role.Verifier, password), nil
	}
	if server.Offered, err = verifier.New(password, verifier.DefaultIterations); err != nil {
		return false, err
	}
	role.Verifier, role.ValidUntil = server.Offered, nil
	return true, e.roster.Store.Register(registry, &server, &role)
}

// Verifier returns what a client must prove to log in under a name. For a role that is unknown, or has
// no password or an expired one, it is one that no client can prove or tell from another.
func (e *Engine) Verifier(user string) scram.StoredCredentials {
	registry, name := e.roster.Store.Registry(), types.TruncateName(user)
	v, role := verifier.Mock(registry.Server().Secret, name), registry.RoleNamed(name)
	if role == nil || role.ValidUntil != nil && *role.ValidUntil < int64(datetime.FromGo(time.Now())) {
		return v
	}
	if kept, ok := verifier.Parse(role.Verifier); ok {
		return kept
	}
	return v
}
