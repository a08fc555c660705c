package catalog

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// RowSecurity says which rows of a table each role may read and write.
type RowSecurity struct {
	// Enabled makes Policies count, and Forced makes them count for the table's owner too.
	Enabled, Forced bool
	Policies        []Policy // in order of name
}

// Policy admits rows or, if it is Restrictive, holds back some that others admit.
type Policy struct {
	OID         types.OID
	Name        string
	Comment     string
	Command     Command
	Restrictive bool
	Roles       []types.OID // may be acl.Public alone

	// Using is a condition on the rows that are there, and Check one on new rows; either may be nil.
	// They are on the table's Vars, and on Row for all of them.
	Using, Check, Row *expr.Expr
}

// Conditions returns Using and Check.
func (p *Policy) Conditions() []*expr.Expr { return []*expr.Expr{p.Using, p.Check} }

// Command is the statement that a policy is for, in the letters of pg_policy.
type Command byte

// The commands.
const (
	ForAll    Command = '*'
	ForSelect Command = 'r'
	ForInsert Command = 'a'
	ForUpdate Command = 'w'
	ForDelete Command = 'd'
)

// Restricts reports whether a user is subject to the table's policies.
func (t *Table) Restricts(user *acl.User) bool {
	return t.Security.Enabled && !user.Unrestricted() && !user.BypassRLS && (t.Security.Forced || !user.Inherits(t.Owner))
}

// PoliciesFor returns the policies that concern a user in a command.
func (t *Table) PoliciesFor(user *acl.User, command Command) (policies []Policy) {
	for _, p := range t.Security.Policies {
		if (p.Command == ForAll || p.Command == command) && slices.ContainsFunc(p.Roles, user.Inherits) {
			policies = append(policies, p)
		}
	}
	return policies
}

// Actor returns the user as whom the view reads the relations beneath it.
func (v *View) Actor(current *acl.User) *acl.User {
	if v.switchedOn("security_invoker") {
		return current
	}
	return current.As(v.Owner)
}

// IsBarrier reports whether the rows that the view leaves out are secret.
func (v *View) IsBarrier() bool { return v.switchedOn("security_barrier") }

func (v *View) switchedOn(name string) bool {
	return slices.ContainsFunc(v.Options, func(option string) bool {
		value, found := strings.CutPrefix(option, name+"=")
		on, _ := types.Bool.Def().ParseText(nil, []byte(value)) // it was checked when it was set
		return found && on
	})
}

// Discloses reports whether an error may show a user the values that some columns, given by Number,
// have in any row. A 0 stands for all of them.
func (t *Table) Discloses(user *acl.User, columns ...int16) bool {
	return !t.Restricts(user) && RequireColumns(user, acl.Select, t, columns) == nil
}
