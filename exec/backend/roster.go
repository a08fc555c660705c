package backend

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pgflat/pgflat/exec/settings"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/pgcatalog"
	"github.com/pgflat/pgflat/storage"
)

// ErrTooManyClients is what a client is told when the server has no room for it.
var ErrTooManyClients = pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")

// Roster is the backends of a server.
type Roster struct {
	Store *storage.Store
	Start time.Time
	// Defaults is what sessions start from. It changes only while there are none.
	Defaults *settings.Values

	mu       sync.Mutex // guards the rest, and is held while a backend joins or leaves a database
	backends []*Backend // oldest first
	lastPID  int32
}

// Startup is what a client asks for when it connects.
type Startup struct {
	User, Database string
	Settings       []settings.Assignment
	// SystemUser is the method by which the client has authenticated and its name, or "" if it is trusted.
	SystemUser string
	// Addresses are the client's and the server's end of a TCP connection.
	Addresses  [2]netip.AddrPort
	Encryption pgcatalog.Encryption
}

// Join lets in a client that has been authenticated. Its statements are cancelled when ctx ends.
func (r *Roster) Join(ctx context.Context, startup Startup, client Client) (*Backend, error) {
	role, err := r.loginRole(startup.User)
	if err != nil {
		return nil, err
	}
	name := types.TruncateName(startup.Database)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.admit(role.Superuser); err != nil {
		return nil, err
	}
	db, err := r.Store.Connect(name)
	if err != nil {
		return nil, err
	}
	if err := r.checkEntry(r.Store.Registry().User(role.OID, db.OID), name); err != nil {
		db.Disconnect()
		return nil, err
	}
	r.lastPID++
	b := &Backend{
		Roster: r, PID: r.lastPID, Login: role, SystemUser: startup.SystemUser, Addresses: startup.Addresses, Database: name, DB: db,
		Settings: settings.New(r.Defaults, role), Interrupter: Interrupter{Connection: ctx}, client: client, left: make(chan struct{}),
	}
	b.Interrupter.renew()
	b.activity.backend = pgcatalog.Backend{Start: time.Now(), Encryption: startup.Encryption}
	b.activity.wait(NoBlock, b.Settings.Current())
	r.backends = append(r.backends, b)
	return b, nil
}

// Leave takes a backend off the roster.
func (r *Roster) Leave(b *Backend) {
	b.alarms.idle.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	b.DB.Disconnect()
	r.backends = slices.DeleteFunc(r.backends, func(other *Backend) bool { return other == b })
	close(b.left)
}

func (r *Roster) all() []*Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.backends)
}

// In returns the backends that are connected to a database.
func (r *Roster) In(database string) []*Backend {
	return slices.DeleteFunc(r.all(), func(b *Backend) bool { return b.Database != database })
}

// loginRole returns the role with a name, if it may log in.
func (r *Roster) loginRole(name string) (*acl.Role, error) {
	role := r.Store.Registry().RoleNamed(types.TruncateName(name))
	switch {
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, name)
	case !role.Login:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, name)
	}
	return role, nil
}

// admit checks that there is room for another session. The caller holds mu.
func (r *Roster) admit(superuser bool) error {
	switch free := r.Defaults.Server.MaxConnections - len(r.backends); {
	case free <= 0:
		return ErrTooManyClients
	case free <= r.Defaults.Server.ReservedForSuperusers && !superuser:
		return pgerr.New(pgerr.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	}
	return nil
}

// checkEntry fails unless a role may start one more session in a database. The caller holds mu.
func (r *Roster) checkEntry(user *acl.User, database string) error {
	db := user.Registry.Database(user.Database)
	switch {
	case r.isFull(user, user.ConnectionLimit, func(b *Backend) bool { return b.Login.OID == user.OID }):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, user.Name)
	case !db.TakesConnections:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, database)
	case !user.May(acl.Connect, db.Guard()):
		return acl.Denied("database", `"`+database+`"`).WithDetail("User does not have CONNECT privilege.")
	case r.isFull(user, db.ConnectionLimit, func(b *Backend) bool { return b.DB.OID == db.OID }):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for database "%s"`, database)
	}
	return nil
}

func (r *Roster) isFull(user *acl.User, limit int32, counts func(*Backend) bool) bool {
	if limit == acl.NoLimit || user.Superuser {
		return false
	}
	for _, b := range r.backends {
		if counts(b) {
			limit--
		}
	}
	return limit <= 0
}
