// Package scope says for whom a session's statements run, and what their names mean: the current
// user, the search path, and the variables of the running function.
//
// Invariants:
//   - User returns the same pointer until the user's rights may have changed, so a cache may compare it.
//   - While a function runs as its owner, or maintenance runs an owner's code, no SET changes the role.
//   - The search path has only schemas that the user may use, and the session's temporary one.
package scope

import (
	"slices"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/indexing"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Scope is the user and the names of one session.
type Scope struct {
	// TemporarySchema is the name of the session's own schema, whether or not that exists.
	TemporarySchema string
	Body            Body

	identity identity
	deriver  indexing.Deriver
	backend  *backend.Backend
	tx       *transaction.Transaction
	env      *functions.Env
}

// Body is what the statements of the running function are bound with, as in bind.Env.
type Body struct {
	Variables bind.Variables
	Settled   bool
}

// New returns the scope of a session.
func New(b *backend.Backend, tx *transaction.Transaction, env *functions.Env) *Scope {
	return &Scope{TemporarySchema: catalog.TemporarySchema(b.PID), backend: b, tx: tx, env: env}
}

// Seeing binds with variables until restore is called.
func (s *Scope) Seeing(variables bind.Variables) (restore func()) {
	outer := s.Body.Variables
	s.Body.Variables = variables
	return func() { s.Body.Variables = outer }
}

// BindEnv returns what a binder needs now.
func (s *Scope) BindEnv() bind.Env {
	return bind.Env{
		Catalog: s.tx.Catalog(), SearchPath: s.SearchPath(), TemporarySchema: s.TemporarySchema, Database: s.backend.Database, Context: s.env.Context,
		User: s.User(), Variables: s.Body.Variables, Settled: s.Body.Settled, RestrictViews: s.tx.Settings().RestrictViews,
	}
}

// SearchPath returns the schemas of the setting that exist, and that the user may use.
func (s *Scope) SearchPath() (schemas []string) {
	for _, name := range s.tx.Settings().SearchPath {
		switch name {
		case "$user":
			name = s.User().Name
		case catalog.TemporaryAlias:
			name = s.TemporarySchema
		}
		schema := s.tx.Catalog().Schema(name)
		if (name == s.TemporarySchema || schema != nil && s.User().May(acl.Usage, catalog.GuardOf(schema))) && !slices.Contains(schemas, name) {
			schemas = append(schemas, name)
		}
	}
	return schemas
}
