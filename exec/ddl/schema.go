package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The letters by which the grammar says how long a relation's rows last.
const (
	temporary = "t"
	unlogged  = "u"
)

// creationSchema returns, and locks, the schema in which a name with the given qualifier is created.
func (s *statement) creationSchema(qualifier, persistence string) (string, error) {
	name, err := s.targetSchema(qualifier, persistence)
	if err != nil {
		return "", err
	}
	return name, s.mayCreateIn(s.Bind.User, name)
}

// targetSchema is creationSchema whatever the user's privileges.
func (s *statement) targetSchema(qualifier, persistence string) (string, error) {
	name, own := s.Bind.SchemaOf(qualifier), s.Bind.TemporarySchema
	switch {
	case name == "" && persistence == temporary:
		name = own
	case name == "" && len(s.Bind.SearchPath) == 0:
		return "", pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in")
	case name == "":
		name = s.Bind.SearchPath[0]
	}
	schema := s.Bind.Catalog.Schema(name)
	switch {
	case name == own && persistence == unlogged:
		return "", pgerr.New(pgerr.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	case name == own && schema == nil:
		return name, s.store(&catalog.Schema{Ident: catalog.Ident{OID: s.Tx.NewOID(), Name: catalog.Name{Name: name}, Owner: acl.Bootstrap}})
	case schema == nil:
		return "", undefinedSchema(name)
	case name != own && schema.IsTemporary():
		return "", pgerr.New(pgerr.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions")
	case name != own && persistence == temporary:
		return "", pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	return name, s.use(schema.OID)
}

// reserveSchema keeps others from giving a schema that name, and returns the error if one has it.
func (s *statement) reserveSchema(name string) (taken *pgerr.Error, err error) {
	if strings.HasPrefix(name, "pg_") {
		return nil, pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	if err := s.Tx.ClaimName(s.Functions.Ctx, catalog.Name{Schema: name}); err != nil || !s.Tx.Catalog().HasSchema(name) {
		return nil, err
	}
	return pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name), nil
}

func (s *statement) createSchema(n *pg.CreateSchemaStmt) error {
	owner, err := s.role(cmp.Or(n.Authrole, &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CURRENT_USER}))
	if err == nil {
		err = cmp.Or(s.mayCreateInDatabase(), MustBecome(s.Bind.User, owner))
	}
	if err != nil {
		return err
	}
	name := cmp.Or(n.Schemaname, owner.Name)
	switch taken, err := s.reserveSchema(name); {
	case err != nil:
		return err
	case taken != nil:
		return s.present(taken, n.IfNotExists)
	}
	s.Bind.SearchPath, s.Bind.User = append([]string{name}, s.Bind.SearchPath...), s.Bind.User.As(owner.OID)
	if err := s.store(&catalog.Schema{Ident: catalog.Ident{OID: s.Tx.NewOID(), Name: catalog.Name{Name: name}}}); err != nil {
		return err
	}
	elements := slices.Clone(n.SchemaElts)
	slices.SortStableFunc(elements, func(a, b *pg.Node) int { return elementOf(a).turn - elementOf(b).turn })
	for _, node := range elements {
		qualifier := elementOf(node).name.GetSchemaname()
		_, run := dispatch(node)
		switch {
		case run == nil:
			return pgerr.Unsupported("this element of CREATE SCHEMA")
		case cmp.Or(qualifier, name) != name:
			return pgerr.New(pgerr.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", qualifier, name)
		}
		if err := run(s); err != nil {
			return err
		}
	}
	return nil
}

// element is a statement within CREATE SCHEMA. Those of an earlier turn cannot need those of a later.
type element struct {
	turn int
	name *pg.RangeVar
}

func elementOf(node *pg.Node) element {
	switch n := node.Node.(type) {
	case *pg.Node_CreateSeqStmt:
		return element{0, n.CreateSeqStmt.Sequence}
	case *pg.Node_CreateStmt:
		return element{1, n.CreateStmt.Relation}
	case *pg.Node_ViewStmt:
		return element{2, n.ViewStmt.View}
	}
	return element{3, node.GetIndexStmt().GetRelation()}
}

// renameSchema also moves the members, which know their schema by its name.
func (s *statement) renameSchema(schema *catalog.Schema, name string) error {
	if schema.Name.Name == catalog.SystemSchema || schema.Name.Name == catalog.InformationSchema || schema.IsTemporary() {
		return pgerr.Unsupported("renaming a system schema")
	}
	switch taken, err := s.reserveSchema(name); {
	case err != nil:
		return err
	case taken != nil:
		return taken
	}
	if err := s.mayCreateInDatabase(); err != nil {
		return err
	}
	if err := modify(s, schema, func(private *catalog.Schema) error { private.Name.Name = name; return nil }); err != nil {
		return err
	}
	for _, member := range s.Bind.Catalog.Members(schema.Name.Name) {
		if err := s.moveAlone(member, name); err != nil {
			return err
		}
	}
	return nil
}
