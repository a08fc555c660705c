// Package resolve finds the relations, types and schemas that names stand for, and notes the locks and
// privileges that a statement needs on them. It knows no expressions and no levels of query.
//
// Invariants:
//   - Whatever a Resolver has returned is among its Needs, unless it is part of the system.
//   - A Resolver fails by a panic of *pgerr.Error; an Env returns errors.
package resolve

import (
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Resolver looks up the names of one statement.
type Resolver struct {
	Env Env
	Uses

	recentTypes [8]foundType
	typesFound  int
}

// Env is what names and literals mean to a session.
type Env struct {
	Catalog    *catalog.Catalog
	User       *acl.User
	SearchPath []string
	// TemporarySchema is the session's own, which may not exist yet.
	TemporarySchema string
	Database        string
	Context         *types.Context
	Variables       Variables // nil outside the body of a function
	// Settled marks text that was printed from a bound tree, whose names need no USAGE on their schemas.
	Settled       bool
	RestrictViews bool // to those of the system
}
