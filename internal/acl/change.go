package acl

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// DependentPrivileges is the error for a REVOKE without CASCADE that would leave grants without a source.
func DependentPrivileges() error {
	return pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
}

// With returns the list with an item's privileges added.
func (l List) With(added Item) List {
	next := append(List{}, l...)
	i := slices.IndexFunc(next, added.isBetweenSameRoles)
	switch {
	case i >= 0:
		next[i].Privileges |= added.Privileges
		next[i].Grantable |= added.Grantable
	case added.Privileges != 0:
		next = append(next, added)
	}
	return next
}

func (i Item) isBetweenSameRoles(other Item) bool {
	return i.Grantee == other.Grantee && i.Grantor == other.Grantor
}

// Without returns the list less an item's privileges and grant options, whatever depends on those.
func (l List) Without(removed Item) List {
	next := List{}
	for _, item := range l {
		if item.isBetweenSameRoles(removed) {
			item.Privileges &^= removed.Privileges
			item.Grantable &^= removed.Privileges | removed.Grantable
		}
		if item.Privileges != 0 {
			next = append(next, item)
		}
	}
	return next
}

// Sorted returns the list in order of grantee and grantor.
func (l List) Sorted() List {
	next := append(List{}, l...)
	slices.SortFunc(next, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Grantee, b.Grantee), cmp.Compare(a.Grantor, b.Grantor))
	})
	return next
}

// Reassigned returns the list of an object that passes from one owner to another.
func (l List) Reassigned(from, to OID) List {
	if len(l) == 0 {
		return l
	}
	var next List
	for _, item := range l {
		if item.Grantee == from {
			item.Grantee = to
		}
		if item.Grantor == from {
			item.Grantor = to
		}
		next = next.With(item)
	}
	return next
}

// Grantor returns the role in whose name the user grants or revokes privileges on an object, and which
// of them that role may grant. It is the owner if possible, else the one that may grant the most.
func (u *User) Grantor(wanted Privileges, g Guard) (grantor OID, grantable Privileges) {
	if u.Superuser || u.OID == g.Owner {
		return g.Owner, wanted
	}
	grantor = u.OID
	for _, role := range u.inherited {
		var options Privileges
		for _, item := range g.Items() {
			if item.Grantee == role {
				options |= item.Grantable & wanted
			}
		}
		if role == g.Owner {
			options = wanted
		}
		if bits.OnesCount16(uint16(options)) > bits.OnesCount16(uint16(grantable)) {
			grantor, grantable = role, options
		}
	}
	return grantor, grantable
}

// options returns the grant options that a role has on an object, not counting those of a superuser.
func (u *User) options(role OID, g Guard) (grantable Privileges) {
	inherits := u.As(role).inherits
	if inherits[g.Owner] {
		return ^grantable
	}
	for _, item := range g.Items() {
		if inherits[item.Grantee] {
			grantable |= item.Grantable
		}
	}
	return grantable
}

// Grant returns an object's list with an item added. Grant options must not come to rest on themselves.
func (u *User) Grant(g Guard, added Item) (List, error) {
	if added.Grantable != 0 && added.Grantor != g.Owner {
		rest := g
		for _, item := range g.Items() {
			if item.Grantee == added.Grantee && item.Grantable != 0 {
				rest.ACL, _ = u.Revoke(rest, item, true)
			}
		}
		if added.Grantable&^u.options(added.Grantor, rest) != 0 {
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
		}
	}
	return g.Items().With(added), nil
}

// Revoke returns an object's list without an item, and without what was granted on the strength of it.
func (u *User) Revoke(g Guard, removed Item, cascades bool) (List, error) {
	for pending := []Item{removed}; len(pending) > 0; pending = pending[1:] {
		role := pending[0].Grantee
		before := u.options(role, g)
		g.ACL = g.Items().Without(pending[0])
		lost := before &^ u.options(role, g)
		for _, item := range g.ACL {
			if item.Grantor != role || item.Privileges&lost == 0 {
				continue
			}
			if !cascades {
				return nil, DependentPrivileges()
			}
			pending = append(pending, Item{Grantee: item.Grantee, Grantor: role, Privileges: lost})
		}
	}
	return g.ACL, nil
}

// administrators returns the roles whose ADMIN option on a role leads back to Bootstrap, other than by
// way of one member, and the grants of that role.
func (r *Registry) administrators(role, except OID) (map[OID]bool, []*Membership) {
	grants := slices.DeleteFunc(under[*Membership](r, neederKey+key(roleKey, role)), func(m *Membership) bool { return m.Role != role })
	admins := map[OID]bool{Bootstrap: true}
	for known := 0; known < len(admins); {
		known = len(admins)
		for _, m := range grants {
			if m.Admin && admins[m.Grantor] && m.Member != except {
				admins[m.Member] = true
			}
		}
	}
	return admins, grants
}

// AdministersWithout reports whether admin would have the ADMIN option on a role if other did not.
func (r *Registry) AdministersWithout(admin, role, other OID) bool {
	admins, _ := r.administrators(role, other)
	return admins[admin]
}

// Abandoned returns the grants of a role whose grantors no longer have the ADMIN option.
func (r *Registry) Abandoned(role OID) []*Membership {
	admins, grants := r.administrators(role, Public)
	return slices.DeleteFunc(grants, func(m *Membership) bool { return admins[m.Grantor] })
}
