package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) alterDefaults(n *pg.AlterDefaultPrivilegesStmt) error {
	options, err := readRoleOptions(n.Options)
	if err != nil {
		return err
	}
	g, err := s.readGrant(n.Action)
	switch {
	case err != nil:
		return err
	case g.onColumns != nil:
		return pgerr.New(pgerr.InvalidGrantOperation, "default privileges cannot be set for columns")
	case g.privileges&^g.class.All() != 0:
		return invalidPrivilege(g.privileges&^g.class.All(), g.noun)
	case g.class == acl.SchemaClass && options.has("schemas"):
		return pgerr.New(pgerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	roles, schemas := []*acl.Role{&s.Bind.User.Role}, []string{catalog.SystemSchema}
	if options.has("roles") {
		if roles, err = s.roles(options.list("roles")); err != nil {
			return err
		}
	}
	if options.has("schemas") {
		schemas = lists.Map(options.list("schemas"), word)
	}
	for _, role := range roles {
		if !s.Bind.User.Inherits(role.OID) {
			return denied("change default privileges")
		}
		for _, schema := range schemas {
			if err := g.onDefaults(schema, catalog.DefaultPrivileges{Role: role.OID, Class: g.class, Everywhere: !options.has("schemas")}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *granting) onDefaults(name string, d catalog.DefaultPrivileges) error {
	schema := g.Bind.Catalog.Schema(name)
	if schema == nil {
		return undefinedSchema(name)
	}
	if kept := defaultsIn(schema, d); kept != nil {
		d = *kept
	} else {
		d.OID, d.ACL = g.Tx.NewOID(), neutral(d)
	}
	return g.regrant(schema, func(private catalog.Object) (err error) {
		d.ACL, err = g.apply(acl.Guard{Class: d.Class, Owner: d.Role, ACL: d.ACL}, d.Role, g.onWhole(d.Class))
		putDefaults(private.(*catalog.Schema), d)
		return err
	})
}

// defaultsIn returns the defaults that a schema keeps for the same purpose as like, or nil.
func defaultsIn(schema *catalog.Schema, like catalog.DefaultPrivileges) *catalog.DefaultPrivileges {
	for i, d := range schema.Defaults {
		if d.Role == like.Role && d.Class == like.Class && d.Everywhere == like.Everywhere {
			return &schema.Defaults[i]
		}
	}
	return nil
}

// neutral returns the list with which defaults change nothing.
func neutral(d catalog.DefaultPrivileges) acl.List {
	if d.Everywhere {
		return d.Class.Default(d.Role)
	}
	return acl.List{}
}

// putDefaults adds or replaces defaults in a private schema, which keeps none that are neutral.
func putDefaults(schema *catalog.Schema, d catalog.DefaultPrivileges) {
	schema.Defaults = slices.DeleteFunc(schema.Defaults, func(other catalog.DefaultPrivileges) bool { return other.OID == d.OID })
	if d.ACL = d.ACL.Sorted(); !slices.Equal(d.ACL, neutral(d)) {
		schema.Defaults = append(schema.Defaults, d)
		slices.SortFunc(schema.Defaults, func(a, b catalog.DefaultPrivileges) int { return cmp.Compare(a.OID, b.OID) })
	}
}

// adopt gives a new object its owner, unless it has one, and that role's default privileges.
func (s *statement) adopt(object catalog.Object) {
	id, class, c := object.Identity(), catalog.ClassOf(object), s.Bind.Catalog
	if id.Owner = cmp.Or(id.Owner, s.Bind.User.OID); class == 0 || class == acl.SchemaClass && id.IsTemporary() {
		return
	}
	list := class.Default(id.Owner)
	if d := defaultsIn(c.Schema(catalog.SystemSchema), catalog.DefaultPrivileges{Role: id.Owner, Class: class, Everywhere: true}); d != nil {
		list = d.ACL
	}
	if schema := c.Schema(id.Name.Schema); schema != nil {
		if d := defaultsIn(schema, catalog.DefaultPrivileges{Role: id.Owner, Class: class}); d != nil {
			for _, item := range d.ACL {
				list = list.With(item)
			}
		}
	}
	if list = list.Sorted(); !slices.Equal(list, class.Default(id.Owner)) {
		id.ACL = list
	}
}
