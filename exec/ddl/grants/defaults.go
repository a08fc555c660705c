package grants

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/roles"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// AlterDefaults runs ALTER DEFAULT PRIVILEGES.
func AlterDefaults(ed *edit.Editor, n *pg.AlterDefaultPrivilegesStmt) error {
	options, err := roles.ReadOptions(n.Options)
	if err != nil {
		return err
	}
	g, err := readGrant(ed, n.Action)
	switch {
	case err != nil:
		return err
	case g.onColumns != nil:
		return pgerr.New(pgerr.InvalidGrantOperation, "default privileges cannot be set for columns")
	case g.privileges&^g.class.All() != 0:
		return invalidPrivilege(g.privileges&^g.class.All(), g.noun)
	case g.class == acl.SchemaClass && options.Has("schemas"):
		return pgerr.New(pgerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	owners, schemas := []*acl.Role{&ed.Bind.User.Role}, []string{catalog.SystemSchema}
	if options.Has("roles") {
		if owners, err = ed.Roles(options.List("roles")); err != nil {
			return err
		}
	}
	if options.Has("schemas") {
		schemas = lists.Map(options.List("schemas"), parse.Word)
	}
	for _, role := range owners {
		if !ed.Bind.User.Inherits(role.OID) {
			return edit.Denied("change default privileges")
		}
		for _, schema := range schemas {
			if err := g.onDefaults(schema, catalog.DefaultPrivileges{Role: role.OID, Class: g.class, Everywhere: !options.Has("schemas")}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *granting) onDefaults(name string, d catalog.DefaultPrivileges) error {
	schema := g.Bind.Catalog.Schema(name)
	if schema == nil {
		return edit.UndefinedSchema(name)
	}
	if kept := edit.DefaultsIn(schema, d); kept != nil {
		d = *kept
	} else {
		d.OID, d.ACL = g.Tx.NewOID(), Neutral(d)
	}
	return Regrant(g.Editor, schema, func(private catalog.Object) (err error) {
		d.ACL, err = g.apply(acl.Guard{Class: d.Class, Owner: d.Role, ACL: d.ACL}, d.Role, g.onWhole(d.Class))
		PutDefaults(private.(*catalog.Schema), d)
		return err
	})
}

// Neutral returns the list with which defaults change nothing.
func Neutral(d catalog.DefaultPrivileges) acl.List {
	if d.Everywhere {
		return d.Class.Default(d.Role)
	}
	return acl.List{}
}

// PutDefaults adds or replaces defaults in a private schema, which keeps none that are neutral.
func PutDefaults(schema *catalog.Schema, d catalog.DefaultPrivileges) {
	schema.Defaults = slices.DeleteFunc(schema.Defaults, func(other catalog.DefaultPrivileges) bool { return other.OID == d.OID })
	if d.ACL = d.ACL.Sorted(); !slices.Equal(d.ACL, Neutral(d)) {
		schema.Defaults = append(schema.Defaults, d)
		slices.SortFunc(schema.Defaults, func(a, b catalog.DefaultPrivileges) int { return cmp.Compare(a.OID, b.OID) })
	}
}
