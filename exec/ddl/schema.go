package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

func createSchema(ed *edit.Editor, n *pg.CreateSchemaStmt) error {
	owner, err := ed.Role(cmp.Or(n.Authrole, &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CURRENT_USER}))
	if err == nil {
		err = cmp.Or(ed.MayCreateInDatabase(), edit.MustBecome(ed.Bind.User, owner))
	}
	if err != nil {
		return err
	}
	name := cmp.Or(n.Schemaname, owner.Name)
	switch taken, err := ed.ReserveSchema(name); {
	case err != nil:
		return err
	case taken != nil:
		return ed.Present(taken, n.IfNotExists)
	}
	ed.Bind.SearchPath, ed.Bind.User = append([]string{name}, ed.Bind.SearchPath...), ed.Bind.User.As(owner.OID)
	if err := ed.Store(&catalog.Schema{Ident: catalog.Ident{OID: ed.Tx.NewOID(), Name: catalog.Name{Name: name}}}); err != nil {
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
		if err := run(ed); err != nil {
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
func renameSchema(ed *edit.Editor, schema *catalog.Schema, name string) error {
	if schema.Name.Name == catalog.SystemSchema || schema.Name.Name == catalog.InformationSchema || schema.IsTemporary() {
		return pgerr.Unsupported("renaming a system schema")
	}
	switch taken, err := ed.ReserveSchema(name); {
	case err != nil:
		return err
	case taken != nil:
		return taken
	}
	if err := ed.MayCreateInDatabase(); err != nil {
		return err
	}
	if err := edit.Modify(ed, schema, func(private *catalog.Schema) error { private.Name.Name = name; return nil }); err != nil {
		return err
	}
	for _, member := range ed.Bind.Catalog.Members(schema.Name.Name) {
		if err := moveAlone(ed, member, name); err != nil {
			return err
		}
	}
	return nil
}
