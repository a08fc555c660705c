package exec

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// statement is a parsed statement with its latest binding.
type statement struct {
	text string   // the whole message in which it came
	node *pg.Node // nil if it is empty
	// declared holds the types given for its parameters; 0 leaves one to be inferred. It is nil for
	// a statement of the simple protocol, which may have none.
	declared []types.OID
	// prepared is set once a client has been promised the types of its parameters and results.
	prepared bool
	// created and fromSQL are for pg_prepared_statements.
	created time.Time
	fromSQL bool
	*binding
}

// binding is what a statement means under one catalog and search path, to one user.
type binding struct {
	catalog    *catalog.Catalog
	user       *acl.User
	searchPath []string
	dialect    uint64
	readsClock bool // through a literal such as 'now'

	query    *expr.Query // nil for a utility statement without one
	params   []*types.Type
	columns  []Column
	assigned []catalog.Ref // by SET

	demands  []*expr.Demand // nil once the user is known to meet them
	intents  []bind.Intent
	lockedAt int // the session's lockEpoch when those were last locked
	planned

	triedMerging bool
	mergedForm   *binding
}

// queryIn returns the query that a statement is or wraps, or nil.
func queryIn(node *pg.Node) *pg.Node {
	switch n := node.GetNode().(type) {
	case *pg.Node_SelectStmt:
		if _, createsTable := ddl.Handles(node); !createsTable {
			return node
		}
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt, *pg.Node_CallStmt:
		return node
	case *pg.Node_DeclareCursorStmt:
		return n.DeclareCursorStmt.Query
	case *pg.Node_ExplainStmt:
		if ddl.QueryIn(n.ExplainStmt.Query) == nil {
			return queryIn(n.ExplainStmt.Query)
		}
	}
	return ddl.QueryIn(node)
}

// bindQuery binds what queryIn has returned.
func bindQuery(binder *bind.Binder, node *pg.Node) (*expr.Query, error) {
	switch {
	case node == nil:
		return nil, nil
	case node.GetCallStmt() != nil:
		return binder.Call(node.GetCallStmt())
	}
	return binder.Query(node)
}

// analyze gives st a binding that holds now, and locks what that needs.
func (s *Session) analyze(st *statement) error {
	if s.stillHolds(st) {
		if err := s.lock(st.binding); err != nil || s.stillHolds(st) {
			return err
		}
	}
	query := queryIn(st.node)
	b, err := s.bind(st.declared, func(binder *bind.Binder) (*expr.Query, error) {
		return bindQuery(binder, query)
	})
	if err != nil {
		return err
	}
	if st.prepared && query == st.node && !slices.EqualFunc(b.columns, st.columns, sameField) {
		return pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	}
	st.binding = b
	return nil
}

func sameField(a, b Column) bool {
	return a.Name == b.Name && a.Type.Is(b.Type) && a.Typmod == b.Typmod
}

// stillHolds lets a prepared statement keep the literals that it has read, as PostgreSQL does. Any
// other must behave as if it were bound anew.
func (s *Session) stillHolds(st *statement) bool {
	values := s.settings.Current()
	switch {
	case st.binding == nil || st.catalog != s.tx.Catalog() || st.user != s.user():
		return false
	case st.prepared:
		return slices.Equal(st.searchPath, values.SearchPath)
	}
	return st.dialect == values.Dialect && !st.readsClock
}

// bind applies a binder until the objects that it has used are locked and unchanged. That goes for a
// failure too, as the change that it waits for may be the cure.
func (s *Session) bind(declared []types.OID, apply func(*bind.Binder) (*expr.Query, error)) (*binding, error) {
	for {
		b, failure := s.bindOnce(declared, apply)
		if err := s.lock(b); err != nil {
			return nil, err
		}
		if !s.changedSince(b.catalog, b.intents) {
			return b, failure
		}
	}
}

func (s *Session) bindOnce(declared []types.OID, apply func(*bind.Binder) (*expr.Query, error)) (_ *binding, err error) {
	env, values := s.bindEnv(), s.settings.Current()
	b := &binding{catalog: env.Catalog, user: env.User, searchPath: values.SearchPath, dialect: values.Dialect, lockedAt: -1}
	if b.params, err = declaredTypes(env.Catalog, declared); err != nil {
		return b, err
	}
	s.codec.ClockRead = &b.readsClock
	defer func() { s.codec.ClockRead = nil }()
	binder := bind.New(env, b.params)
	if declared == nil {
		binder = binder.WithoutParams()
	}
	b.query, err = apply(binder)
	if b.intents = binder.Intents(); err != nil {
		return b, err
	}
	if b.query != nil {
		b.columns, b.assigned, b.demands = resultColumns(b.query), binder.Assigned(), binder.Demands()
	}
	b.params, err = binder.ParamTypes()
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

func (s *Session) bindEnv() bind.Env {
	return bind.Env{
		Catalog: s.tx.Catalog(), SearchPath: s.searchPath(), TemporarySchema: s.temporarySchema, Database: s.database, Context: &s.codec,
		User: s.user(), Variables: s.calls.variables, Settled: s.calls.settled, RestrictViews: s.settings.Current().RestrictViews,
	}
}

// searchPath returns the schemas of the setting that exist, and that the user may use.
func (s *Session) searchPath() (schemas []string) {
	for _, name := range s.settings.Current().SearchPath {
		switch name {
		case "$user":
			name = s.user().Name
		case catalog.TemporaryAlias:
			name = s.temporarySchema
		}
		schema := s.tx.Catalog().Schema(name)
		if (name == s.temporarySchema || schema != nil && s.user().May(acl.Usage, catalog.GuardOf(schema))) && !slices.Contains(schemas, name) {
			schemas = append(schemas, name)
		}
	}
	return schemas
}

// prepare returns a copy of st whose types are settled.
func (s *Session) prepare(st *statement) (*statement, error) {
	if err := s.analyze(st); err != nil {
		return nil, err
	}
	prepared := *st
	prepared.prepared, prepared.declared = true, make([]types.OID, len(st.params))
	for i, t := range st.params {
		prepared.declared[i] = t.OID
	}
	return &prepared, nil
}
