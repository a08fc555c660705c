// Package ddl runs the statements that change the catalog.
//
// Invariants:
//   - A statement claims each name that it gives and each object that it changes, and uses each
//     object that the result depends on, before it looks at them. So concurrent changes commute.
//   - A clause that would change a result or a constraint is built or refused, never skipped.
package ddl

import (
	"cmp"
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Env is the session in which a statement runs.
type Env struct {
	Tx        *storage.Tx
	Bind      bind.Env
	Functions *functions.Env
	Bodies    Bodies
}

// statement is one attempt to run a statement.
type statement struct {
	Env
	binder *bind.Binder
}

// Handles returns the command tag of a statement that Run runs.
func Handles(node *pg.Node) (tag string, ok bool) {
	tag, run := dispatch(node)
	return tag, run != nil
}

func dispatch(node *pg.Node) (tag string, run func(*statement) error) {
	switch n := node.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return "CREATE TABLE", func(s *statement) error { return s.createTable(n.CreateStmt) }
	case *pg.Node_CreateFunctionStmt:
		if n.CreateFunctionStmt.IsProcedure {
			return "CREATE PROCEDURE", func(s *statement) error { return s.createFunction(n.CreateFunctionStmt) }
		}
		return "CREATE FUNCTION", func(s *statement) error { return s.createFunction(n.CreateFunctionStmt) }
	case *pg.Node_ViewStmt:
		return "CREATE VIEW", func(s *statement) error { return s.createView(n.ViewStmt) }
	case *pg.Node_CreateEnumStmt:
		return "CREATE TYPE", func(s *statement) error { return s.createEnum(n.CreateEnumStmt) }
	case *pg.Node_CompositeTypeStmt:
		return "CREATE TYPE", func(s *statement) error { return s.createComposite(n.CompositeTypeStmt) }
	case *pg.Node_CreateDomainStmt:
		return "CREATE DOMAIN", func(s *statement) error { return s.createDomain(n.CreateDomainStmt) }
	case *pg.Node_CreateExtensionStmt:
		return "CREATE EXTENSION", func(s *statement) error { return s.createExtension(n.CreateExtensionStmt) }
	case *pg.Node_DropStmt:
		if kind, ok := droppable[n.DropStmt.RemoveType]; ok {
			return kind.dropTag(), func(s *statement) error { return s.drop(kind, n.DropStmt) }
		}
	}
	return "", nil
}

// errStale says that an object changed while the statement waited to lock it.
var errStale = errors.New("catalog changed")

// Run runs a statement that Handles accepts.
func Run(env Env, node *pg.Node) error {
	_, run := dispatch(node)
	for {
		env.Bind.Catalog = env.Tx.Catalog()
		if err := run(&statement{env, bind.New(env.Bind, nil).WithoutParams()}); !errors.Is(err, errStale) {
			return err
		}
	}
}

func (s *statement) notify(notice *pgerr.Error) { s.Functions.Session.Notify(notice) }

// unchanged returns errStale if any of the objects differs from what the statement has seen.
func (s *statement) unchanged(oids ...types.OID) error {
	newest := s.Tx.Catalog()
	if slices.ContainsFunc(oids, func(oid types.OID) bool { return newest.ByOID(oid) != s.Bind.Catalog.ByOID(oid) }) {
		return errStale
	}
	return nil
}

// store puts an object into the catalog, as dependent on all that the statement has bound.
func (s *statement) store(object catalog.Object) error {
	id := object.Identity()
	id.Needs = s.binder.Needs()
	if err := s.Tx.Use(s.Functions.Ctx, id.Needs); err != nil {
		return err
	}
	if err := s.unchanged(id.Needs...); err != nil {
		return err
	}
	s.Tx.Change(catalog.Change{Object: object})
	return nil
}

// creationSchema returns the schema in which a name with the given qualifier is created.
func (s *statement) creationSchema(qualifier string) (string, error) {
	switch {
	case qualifier == "" && len(s.Bind.SearchPath) == 0:
		return "", pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in")
	case qualifier == "":
		return s.Bind.SearchPath[0], nil
	case !s.Bind.Catalog.HasSchema(qualifier):
		return "", undefinedSchema(qualifier)
	}
	return qualifier, nil
}

func undefinedSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// claimName reserves the name of a new object, and returns the object that has it already, if any.
func (s *statement) claimName(written *pg.RangeVar) (id catalog.Ident, existing catalog.Object, err error) {
	if cmp.Or(written.Relpersistence, "p") == "t" {
		return id, nil, pgerr.Unsupported("TEMPORARY")
	}
	if cmp.Or(written.Catalogname, s.Bind.Database) != s.Bind.Database {
		return id, nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s.%s"`,
			written.Catalogname, written.Schemaname, written.Relname)
	}
	id = catalog.Ident{OID: s.Tx.NewOID(), Name: catalog.Name{Name: written.Relname}}
	if id.Name.Schema, err = s.creationSchema(written.Schemaname); err != nil {
		return id, nil, pgerr.From(err).At(written.Location)
	}
	if id.Name.Schema == catalog.SystemSchema {
		return id, nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, id.Name.Schema, id.Name.Name)
	}
	if err := s.Tx.ClaimName(s.Functions.Ctx, id.Name); err != nil {
		return id, nil, err
	}
	if t := types.ByName(id.Name.Name); t != nil && s.Tx.Catalog().Extension(t.Extension) != nil {
		return id, nil, duplicateType(id.Name)
	}
	return id, s.Tx.Catalog().ByName(id.Name), nil
}

// nameTaken is the error for a relation whose name an existing object has.
func nameTaken(existing catalog.Object) *pgerr.Error {
	if t := catalog.TypeOf(existing); t.Base != nil || t.Category != types.CompositeCategory {
		return duplicateType(existing.Identity().Name)
	}
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, existing.Identity().Name.Name)
}

func duplicateType(name catalog.Name) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name.Name)
}

// skip reports, as IF EXISTS and IF NOT EXISTS do, what would otherwise be an error.
func (s *statement) skip(e *pgerr.Error, code pgerr.Code) {
	s.notify(pgerr.Notice(code, "%s, skipping", e.Message))
}

func (s *statement) rowType(id catalog.Ident, fields []types.Field) *types.Type {
	return types.NewComposite(s.Tx.NewOID(), s.Tx.NewOID(), id.Name.Name, ident.Quote(id.Name.Name), fields)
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
