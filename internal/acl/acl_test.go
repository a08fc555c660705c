package acl

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

const firstRole, roleCount OID = 20000, 6

func registryWithRoles() *Registry {
	r := NewRegistry()
	for i := range roleCount {
		r = r.With(Change{Record: &Role{OID: firstRole + i, Name: string('a' + rune(i))}})
	}
	return r
}

// sourced returns, by a search of its own, what each role may grant through a chain from the owner.
func sourced(g Guard) map[OID]Privileges {
	options := map[OID]Privileges{g.Owner: g.Class.All()}
	for range g.Items() {
		for _, item := range g.Items() {
			options[item.Grantee] |= item.Grantable & options[item.Grantor]
		}
	}
	return options
}

func TestEveryPrivilegeLeadsBackToTheOwner(t *testing.T) {
	r := registryWithRoles()
	for seed := range uint64(300) {
		random, g := rand.New(rand.NewPCG(seed, 1)), Guard{Class: SequenceClass, Owner: firstRole}
		for range 25 {
			// Grants run from older roles to newer, so that they form no ring.
			from := random.Uint32N(roleCount - 1)
			user, item := r.User(firstRole+from, 0), Item{Grantee: firstRole + from + 1 + random.Uint32N(roleCount-from-1)}
			item.Grantor, item.Privileges = user.Grantor(Privileges(random.Uint32())&g.Class.All(), g)
			item.Grantable = item.Privileges & Privileges(random.Uint32())
			var err error
			if random.IntN(4) > 0 {
				g.ACL, err = user.Grant(g, item)
			} else {
				g.ACL, err = user.Revoke(g, item, true)
			}
			require.NoError(t, err)
			for _, item := range g.ACL {
				require.Zero(t, item.Privileges&^sourced(g)[item.Grantor], "seed %d: %v", seed, g.ACL)
			}
		}
		for i := OID(1); i < roleCount; i++ {
			g.ACL, _ = r.User(g.Owner, 0).Revoke(g, Item{Grantee: firstRole + i, Grantor: g.Owner, Privileges: g.Class.All()}, true)
		}
		require.Equal(t, g.Class.Default(g.Owner), g.ACL)
	}
}

func TestMergeRefusesWhatNoLongerFits(t *testing.T) {
	const a, b = firstRole, firstRole + 1
	base := registryWithRoles()
	join := func(role, member OID) Change {
		return Change{Record: &Membership{Role: role, Member: member, Grantor: Bootstrap}}
	}
	drop, rename := Change{base.Role(a), true}, Change{Record: &Role{OID: a, Name: "z"}}
	for _, pair := range [][2]Change{
		{join(a, b), join(b, a)}, {join(a, b), drop}, {rename, drop}, {rename, {Record: &Role{OID: b, Name: "z"}}},
	} {
		for i := range pair {
			later := pair[1-i]
			_, err := base.Merge([]Change{later}, []Record{base.Current(later.Record)})
			require.NoError(t, err)
			_, err = base.With(pair[i]).Merge([]Change{later}, []Record{base.Current(later.Record)})
			require.Error(t, err)
		}
	}
}
