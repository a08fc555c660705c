// Package ddl runs the statements that change the catalog.
//
// A statement edits a private copy of an object and stores it, as often as it likes. Storing works
// out what the object needs, and passes a change to its type on to whatever holds that type.
//
// Invariants:
//   - A statement claims each name that it gives and each object that it changes, and uses each
//     object that the result needs. If one has changed meanwhile, the statement is rolled back and
//     starts again. So concurrent changes commute.
//   - A statement checks the user's rights on what it names. What follows from that needs none.
//   - Stored trees refer to objects by OID and to columns by Number, never by name or position.
//   - Within one catalog, a type's OID stands for one definition.
//   - A clause that would change a result or a constraint is built or refused, never skipped.
package ddl

import (
	"errors"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/foreign"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage"
)

// Env is the session in which a statement runs.
type Env struct {
	Store     *storage.Store
	Tx        *storage.Tx
	Bind      bind.Env
	Functions *functions.Env
	Bodies    Bodies
	Keys      foreign.Session
	// Source is the bound form of what QueryIn returns for the statement.
	Source *expr.Query
	// Query runs a query whose objects are locked.
	Query func(q *expr.Query, each func(*types.Batch) error) error

	// OuterRole is the current user outside any function.
	OuterRole types.OID
	// ActFor makes queries and functions run as an object's owner, Restricted in what they may leave behind.
	ActFor     func(owner types.OID) (restore func())
	Restricted bool
}

// statement is one attempt to run a statement.
type statement struct {
	Env
	binder  *bind.Binder
	notices []*pgerr.Error
	tag     string
}

// Handles returns the name of a statement that Run runs.
func Handles(node *pg.Node) (tag string, ok bool) {
	tag, run := dispatch(node)
	return tag, run != nil
}

func handler[N any](tag string, run func(*statement, N) error, n N) (string, func(*statement) error) {
	return tag, func(s *statement) error { return run(s, n) }
}

func dispatch(node *pg.Node) (tag string, run func(*statement) error) {
	if tag, run = dispatchFunction(node); run != nil {
		return tag, run
	}
	if tag, run = dispatchTrigger(node); run != nil {
		return tag, run
	}
	if tag, run = dispatchPolicy(node); run != nil {
		return tag, run
	}
	if tag, run = dispatchAccess(node); run != nil {
		return tag, run
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateSchemaStmt:
		return handler("CREATE SCHEMA", (*statement).createSchema, n.CreateSchemaStmt)
	case *pg.Node_CreateStmt:
		return handler("CREATE TABLE", (*statement).createTable, n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return handler("CREATE MATERIALIZED VIEW", (*statement).createMaterializedView, n.CreateTableAsStmt)
		}
		return handler("CREATE TABLE AS", (*statement).createTableAs, n.CreateTableAsStmt)
	case *pg.Node_SelectStmt:
		if into := intoClause(n.SelectStmt); into != nil {
			return handler("SELECT INTO", (*statement).createTableAs, &pg.CreateTableAsStmt{Into: into})
		}
	case *pg.Node_IndexStmt:
		return handler("CREATE INDEX", (*statement).createIndex, n.IndexStmt)
	case *pg.Node_ReindexStmt:
		return handler("REINDEX", (*statement).reindex, n.ReindexStmt)
	case *pg.Node_CreateFunctionStmt:
		if n.CreateFunctionStmt.IsProcedure {
			return handler("CREATE PROCEDURE", (*statement).createFunction, n.CreateFunctionStmt)
		}
		return handler("CREATE FUNCTION", (*statement).createFunction, n.CreateFunctionStmt)
	case *pg.Node_RefreshMatViewStmt:
		return handler("REFRESH MATERIALIZED VIEW", (*statement).refresh, n.RefreshMatViewStmt)
	case *pg.Node_ViewStmt:
		return handler("CREATE VIEW", (*statement).createView, n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		return handler("CREATE SEQUENCE", (*statement).createSequence, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return handler("ALTER SEQUENCE", (*statement).alterSequence, n.AlterSeqStmt)
	case *pg.Node_CreateEnumStmt:
		return handler("CREATE TYPE", (*statement).createEnum, n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return handler("ALTER TYPE", (*statement).alterEnum, n.AlterEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		return handler("CREATE TYPE", (*statement).createComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateDomainStmt:
		return handler("CREATE DOMAIN", (*statement).createDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return handler("ALTER DOMAIN", (*statement).alterDomain, n.AlterDomainStmt)
	case *pg.Node_CreateExtensionStmt:
		return handler("CREATE EXTENSION", (*statement).createExtension, n.CreateExtensionStmt)
	case *pg.Node_AlterExtensionStmt:
		return handler("ALTER EXTENSION", (*statement).updateExtension, n.AlterExtensionStmt)
	case *pg.Node_TruncateStmt:
		return handler("TRUNCATE TABLE", (*statement).truncate, n.TruncateStmt)
	case *pg.Node_CommentStmt:
		return handler("COMMENT", (*statement).comment, n.CommentStmt)
	case *pg.Node_AlterTableStmt:
		return handlerFor("ALTER", n.AlterTableStmt.Objtype, (*statement).alterRelation, n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return handlerFor("ALTER", renamedWithin(n.RenameStmt), (*statement).rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return handlerFor("ALTER", n.AlterObjectSchemaStmt.ObjectType, (*statement).setSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		return handlerFor("ALTER", n.AlterOwnerStmt.ObjectType, (*statement).setOwner, n.AlterOwnerStmt)
	case *pg.Node_DropStmt:
		return handlerFor("DROP", n.DropStmt.RemoveType, (*statement).drop, n.DropStmt)
	}
	return "", nil
}

// handlerFor is handler for a statement that has a form for each kind of object.
func handlerFor[N any](verb string, objectType pg.ObjectType, run func(*statement, N) error, n N) (string, func(*statement) error) {
	kind, ok := kinds[objectType]
	if !ok {
		return "", nil
	}
	return handler(verb+" "+keyword(kind), run, n)
}

// errStale says that an object changed while the statement waited to lock it.
var errStale = errors.New("catalog changed")

// Run runs a statement that Handles accepts, and returns its command tag.
func Run(env Env, node *pg.Node) (tag string, err error) { return env.attempt(dispatch(node)) }

func (env Env) attempt(tag string, run func(*statement) error) (string, error) {
	start := env.Tx.Savepoint()
	for {
		s := &statement{Env: env, tag: tag}
		s.rebase()
		if err := run(s); !errors.Is(err, errStale) {
			for _, notice := range s.notices {
				env.Functions.Session.Notify(notice)
			}
			return s.tag, err
		}
		env.Tx.RollbackTo(start)
	}
}

// rebase lets the statement see the newest catalog and roles.
func (s *statement) rebase() {
	s.Bind.Catalog, s.Bind.User = s.Tx.Catalog(), s.Tx.Registry().User(s.Bind.User.OID, s.Bind.User.Database)
	s.binder = bind.New(s.Bind, nil).WithoutParams()
}

func (s *statement) notify(notice *pgerr.Error) { s.notices = append(s.notices, notice) }

// skip reports, as IF EXISTS and IF NOT EXISTS do, what would otherwise be an error.
func (s *statement) skip(e *pgerr.Error, code pgerr.Code) {
	s.notify(pgerr.Notice(code, "%s, skipping", e.Message))
}

// absent returns e, which says that something does not exist, unless IF EXISTS was written.
func (s *statement) absent(e *pgerr.Error, ifExists bool) error {
	if !ifExists {
		return e
	}
	s.skip(e, pgerr.SuccessfulCompletion)
	return nil
}

// present returns e, which says that something exists already, unless IF NOT EXISTS was written.
func (s *statement) present(e *pgerr.Error, ifNotExists bool) error {
	if !ifNotExists {
		return e
	}
	s.skip(e, e.Code)
	return nil
}

func word(node *pg.Node) string { return node.GetString_().GetSval() }

// rangeVar returns a dotted name in the form that relations' names have.
func rangeVar(parts []*pg.Node) *pg.RangeVar {
	name := &pg.RangeVar{Location: -1}
	for _, part := range parts {
		name.Catalogname, name.Schemaname, name.Relname = name.Schemaname, name.Relname, word(part)
	}
	return name
}
