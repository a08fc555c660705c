// Package ddl runs the statements that change the catalog. It sends each to the package for its kind
// of object, and runs those itself that can name any kind: DROP, RENAME, COMMENT and their like.
//
// All of them work through an edit.Editor, which is the place to start reading.
//
// Invariants:
//   - A statement checks the user's rights on what it names. What follows from that needs none.
//   - A clause that would change a result or a constraint is built or refused, never skipped.
package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/alter"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/owners"
	"github.com/pgflat/pgflat/exec/ddl/policies"
	"github.com/pgflat/pgflat/exec/ddl/routines"
	"github.com/pgflat/pgflat/exec/ddl/sequences"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/exec/ddl/triggers"
	"github.com/pgflat/pgflat/exec/ddl/usertypes"
	"github.com/pgflat/pgflat/exec/ddl/views"
	"github.com/pgflat/pgflat/sql/parse"
)

// Handles returns the name of a statement that Run runs.
func Handles(node *pg.Node) (tag string, ok bool) {
	tag, run := dispatch(node)
	return tag, run != nil
}

func dispatch(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	if tag, run = routines.Dispatch(node); run != nil {
		return tag, run
	}
	if tag, run = triggers.Dispatch(node); run != nil {
		return tag, run
	}
	if tag, run = policies.Dispatch(node); run != nil {
		return tag, run
	}
	if tag, run = dispatchAccess(node); run != nil {
		return tag, run
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateSchemaStmt:
		return edit.Handler("CREATE SCHEMA", createSchema, n.CreateSchemaStmt)
	case *pg.Node_CreateStmt:
		return edit.Handler("CREATE TABLE", tables.Create, n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return edit.Handler("CREATE MATERIALIZED VIEW", views.CreateMaterialized, n.CreateTableAsStmt)
		}
		return edit.Handler("CREATE TABLE AS", views.CreateTableAs, n.CreateTableAsStmt)
	case *pg.Node_SelectStmt:
		if into := parse.IntoClause(n.SelectStmt); into != nil {
			return edit.Handler("SELECT INTO", views.CreateTableAs, &pg.CreateTableAsStmt{Into: into})
		}
	case *pg.Node_IndexStmt:
		return edit.Handler("CREATE INDEX", indexes.Create, n.IndexStmt)
	case *pg.Node_ReindexStmt:
		return edit.Handler("REINDEX", indexes.Reindex, n.ReindexStmt)
	case *pg.Node_CreateFunctionStmt:
		if n.CreateFunctionStmt.IsProcedure {
			return edit.Handler("CREATE PROCEDURE", routines.Create, n.CreateFunctionStmt)
		}
		return edit.Handler("CREATE FUNCTION", routines.Create, n.CreateFunctionStmt)
	case *pg.Node_RefreshMatViewStmt:
		return edit.Handler("REFRESH MATERIALIZED VIEW", views.Refresh, n.RefreshMatViewStmt)
	case *pg.Node_ViewStmt:
		return edit.Handler("CREATE VIEW", views.Create, n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		return edit.Handler("CREATE SEQUENCE", sequences.Create, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return edit.Handler("ALTER SEQUENCE", sequences.Alter, n.AlterSeqStmt)
	case *pg.Node_CreateEnumStmt:
		return edit.Handler("CREATE TYPE", usertypes.CreateEnum, n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return edit.Handler("ALTER TYPE", usertypes.AlterEnum, n.AlterEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		return edit.Handler("CREATE TYPE", usertypes.CreateComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateDomainStmt:
		return edit.Handler("CREATE DOMAIN", usertypes.CreateDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return edit.Handler("ALTER DOMAIN", usertypes.AlterDomain, n.AlterDomainStmt)
	case *pg.Node_CreateExtensionStmt:
		return edit.Handler("CREATE EXTENSION", createExtension, n.CreateExtensionStmt)
	case *pg.Node_AlterExtensionStmt:
		return edit.Handler("ALTER EXTENSION", updateExtension, n.AlterExtensionStmt)
	case *pg.Node_TruncateStmt:
		return edit.Handler("TRUNCATE TABLE", truncate, n.TruncateStmt)
	case *pg.Node_CommentStmt:
		return edit.Handler("COMMENT", comment, n.CommentStmt)
	case *pg.Node_AlterTableStmt:
		return handlerFor("ALTER", n.AlterTableStmt.Objtype, alter.Relation, n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return handlerFor("ALTER", renamedWithin(n.RenameStmt), rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return handlerFor("ALTER", n.AlterObjectSchemaStmt.ObjectType, setSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		return handlerFor("ALTER", n.AlterOwnerStmt.ObjectType, owners.Set, n.AlterOwnerStmt)
	case *pg.Node_DropStmt:
		return handlerFor("DROP", n.DropStmt.RemoveType, drop, n.DropStmt)
	}
	return "", nil
}

// handlerFor is edit.Handler for a statement that has a form for each kind of object.
func handlerFor[N any](verb string, objectType pg.ObjectType, run func(*edit.Editor, N) error, n N) (string, func(*edit.Editor) error) {
	kind, ok := edit.Kinds[objectType]
	if !ok {
		return "", nil
	}
	return edit.Handler(verb+" "+edit.Keyword(kind), run, n)
}

// Run runs a statement that Handles accepts, and returns its command tag.
func Run(env edit.Env, node *pg.Node) (tag string, err error) { return env.Attempt(dispatch(node)) }
