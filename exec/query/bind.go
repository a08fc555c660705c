// Package query takes SELECT, INSERT and their kin from a parse tree to running operators: it binds,
// locks, plans and starts them, and fires what their writes call for.
//
// Invariants:
//   - A statement runs only against the catalog that it was bound to, with its objects locked.
//   - Privileges are checked before a binding first runs. Another user, or a change of rights, binds anew.
//   - A statement that writes runs to its end at once, however few of its rows are fetched.
package query

import (
	"slices"

	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/exec/trigger"
	"github.com/pgflat/pgflat/exec/view"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Runner runs the queries of one session.
type Runner struct {
	// Routines runs users' functions, whose statements come back here.
	Routines trigger.Session
	// Cache has the statements of the client, and those of foreign keys.
	Cache statement.Cache

	triggers trigger.Cache
	keys     foreign.Cache
	tx       *transaction.Transaction
	scope    *scope.Scope
	env      *functions.Env
	portals  *portal.Set
	system   *view.System
}

// New returns a runner that lacks only its Routines.
func New(tx *transaction.Transaction, s *scope.Scope, env *functions.Env, portals *portal.Set, system *view.System) *Runner {
	return &Runner{tx: tx, scope: s, env: env, portals: portals, system: system}
}

// Forget drops what is cached.
func (r *Runner) Forget() {
	r.Cache, r.triggers, r.keys = statement.Cache{}, trigger.Cache{}, foreign.Cache{}
}

// Analyze gives st a binding that holds now, and locks what that needs.
func (r *Runner) Analyze(st *statement.Statement) error {
	if r.StillHolds(st) {
		if err := r.tx.Lock(st.Binding); err != nil || r.StillHolds(st) {
			return err
		}
	}
	query := statement.QueryIn(st.Node)
	b, err := r.Bind(st.Declared, func(binder *bind.Binder) (*expr.Query, error) {
		return statement.BindQuery(binder, query)
	})
	if err != nil {
		return err
	}
	if st.Prepared && query == st.Node && !slices.EqualFunc(b.Columns, st.Columns, sameField) {
		return pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	}
	st.Binding = b
	return nil
}

func sameField(a, b statement.Column) bool {
	return a.Name == b.Name && a.Type.Is(b.Type) && a.Typmod == b.Typmod
}

// StillHolds lets a prepared statement keep the literals that it has read, as PostgreSQL does. Any
// other must behave as if it were bound anew.
func (r *Runner) StillHolds(st *statement.Statement) bool {
	values := r.tx.Settings()
	switch {
	case st.Binding == nil || st.Catalog != r.tx.Catalog() || st.User != r.scope.User():
		return false
	case st.Prepared:
		return slices.Equal(st.SearchPath, values.SearchPath)
	}
	return st.Dialect == values.Dialect && !st.ReadsClock
}

// Bind applies a binder until the objects that it has used are locked and unchanged. That goes for a
// failure too, as the change that it waits for may be the cure.
func (r *Runner) Bind(declared []types.OID, apply func(*bind.Binder) (*expr.Query, error)) (*statement.Binding, error) {
	for {
		b, failure := r.BindUnlocked(declared, apply)
		if err := r.tx.Lock(b); err != nil {
			return nil, err
		}
		if !r.tx.ChangedSince(b.Catalog, b.Intents) {
			return b, failure
		}
	}
}

// BindUnlocked applies a binder once. It returns a binding even if it fails, for the objects used so far.
func (r *Runner) BindUnlocked(declared []types.OID, apply func(*bind.Binder) (*expr.Query, error)) (_ *statement.Binding, err error) {
	env, values := r.scope.BindEnv(), r.tx.Settings()
	b := &statement.Binding{Catalog: env.Catalog, User: env.User, SearchPath: values.SearchPath, Dialect: values.Dialect}
	if b.Params, err = declaredTypes(env.Catalog, declared); err != nil {
		return b, err
	}
	r.env.ClockRead = &b.ReadsClock
	defer func() { r.env.ClockRead = nil }()
	binder := bind.New(env, b.Params)
	if declared == nil {
		binder = binder.WithoutParams()
	}
	b.Query, err = apply(binder)
	if b.Intents = binder.Intents(); err != nil {
		return b, err
	}
	if b.Query != nil {
		b.Columns, b.Assigned, b.Demands = statement.ColumnsOf(b.Query), binder.Assigned(), binder.Demands()
		b.RowTriggersOnly = !trigger.OnStatement(b.Query, b.Catalog)
	}
	b.Params, err = binder.ParamTypes()
	return b, err
}

func declaredTypes(c *catalog.Catalog, oids []types.OID) ([]*types.Type, error) {
	declared := make([]*types.Type, len(oids))
	for i, oid := range oids {
		if oid == 0 || oid == types.Unknown.OID {
			continue
		}
		if declared[i] = c.TypeByOID(oid); declared[i] == nil {
			return nil, pgerr.New(pgerr.UndefinedObject, "type with OID %d does not exist", oid)
		}
	}
	return declared, nil
}

// Prepare returns a copy of st whose types are settled.
func (r *Runner) Prepare(st *statement.Statement) (*statement.Statement, error) {
	if err := r.Analyze(st); err != nil {
		return nil, err
	}
	prepared := *st
	prepared.Prepared, prepared.Declared = true, make([]types.OID, len(st.Params))
	for i, t := range st.Params {
		prepared.Declared[i] = t.OID
	}
	return &prepared, nil
}
