package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/sequences"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/exec/ddl/triggers"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// renamedWithin returns the kind of object that a RENAME alters.
func renamedWithin(n *pg.RenameStmt) pg.ObjectType {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		return n.RelationType
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return pg.ObjectType_OBJECT_TABLE
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return pg.ObjectType_OBJECT_DOMAIN
	}
	return n.RenameType
}

func rename(ed *edit.Editor, n *pg.RenameStmt) error {
	kind, name := edit.Kinds[renamedWithin(n)], cmp.Or(n.Relation, edit.NameIn(n.Object))
	switch kind {
	case catalog.SchemaKind:
		name.Relname = n.Subname
	case catalog.IndexKind: // for this, the two are the same statement
		kind = catalog.TableKind
	}
	object, err := ed.Find(kind, name, n.MissingOk)
	if object == nil {
		return err
	}
	switch n.RenameType {
	case pg.ObjectType_OBJECT_SCHEMA:
		return renameSchema(ed, object.(*catalog.Schema), n.Newname)
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		return edit.Modify(ed, object, func(private catalog.Object) error { return renameColumn(private, n.Subname, n.Newname) })
	case pg.ObjectType_OBJECT_TABCONSTRAINT, pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return edit.Modify(ed, object, func(private catalog.Object) error { return renameConstraint(ed, private, n.Subname, n.Newname) })
	}
	if catalog.KindOf(object).IsRelation() {
		if err := ed.MayCreateIn(ed.Bind.User, object.Identity().Name.Schema); err != nil {
			return err
		}
	}
	if index, ok := object.(*catalog.Index); ok {
		return edit.Modify(ed, ed.Table(index.Table), func(table *catalog.Table) error { return indexes.Rename(ed, table, index, n.Newname) })
	}
	return edit.Modify(ed, object, func(private catalog.Object) error {
		id := private.Identity()
		id.Name.Name = n.Newname
		switch existing, err := ed.Reserve(id.Name); {
		case existing == nil:
			return err
		case catalog.KindOf(object).IsRelation() && catalog.KindOf(existing).IsRelation():
			return edit.NameTaken(existing)
		}
		return edit.DuplicateType(id.Name)
	})
}

func renameColumn(owner catalog.Object, from, to string) error {
	if catalog.ColumnsOf(owner) == nil && catalog.KindOf(owner) != catalog.TableKind {
		return edit.NotFor(pgerr.New(pgerr.WrongObjectType, `cannot rename columns of relation "%s"`, owner.Identity().Name.Name), owner)
	}
	tree.Detach(owner) // its expressions have the name too
	column, err := depend.ColumnOf(owner, from)
	if err != nil {
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from)
	}
	if taken := tables.ColumnTaken(owner, to); taken != nil {
		return taken
	}
	column.Name = to
	renamed := *column.Var
	renamed.Name = to
	tree.Substitute(owner, map[expr.VarID]*expr.Expr{renamed.ID: &renamed})
	if table, isTable := owner.(*catalog.Table); isTable {
		triggers.FollowRename(table.Triggers, from, to)
		return tables.CheckNotSystemColumn(to)
	}
	return nil
}

func renameConstraint(ed *edit.Editor, owner catalog.Object, from, to string) error {
	c, index := tables.ConstraintNamed(owner, from)
	table, isTable := owner.(*catalog.Table)
	switch {
	case index != nil:
		return indexes.Rename(ed, table, index, to)
	case c == nil:
		return noSuchConstraint(owner, from)
	case slices.Contains(catalog.ConstraintNames(owner), to):
		return edit.DuplicateConstraint(owner, to)
	}
	if c.Name = to; isTable {
		tables.SortedChecks(table.Checks)
	}
	return nil
}

// noSuchConstraint is tables.UndefinedConstraint in the words of RENAME and COMMENT.
func noSuchConstraint(owner catalog.Object, name string) error {
	if domain, ok := owner.(*catalog.Type); ok {
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, name, domain.Type)
	}
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, owner.Identity().Name.Name)
}

func setSchema(ed *edit.Editor, n *pg.AlterObjectSchemaStmt) error {
	object, err := ed.Find(edit.Kinds[n.ObjectType], cmp.Or(n.Relation, edit.NameIn(n.Object)), n.MissingOk)
	if object == nil {
		return err
	}
	id := object.Identity()
	schema, err := ed.CreationSchema(n.Newschema, "")
	switch sequence, _ := object.(*catalog.Sequence); {
	case err != nil:
		return err
	case catalog.KindOf(object) == catalog.IndexKind:
		return pgerr.New(pgerr.WrongObjectType, `cannot change schema of index "%s"`, id.Name.Name).WithHint("Change the schema of the table instead.")
	case sequence != nil && sequence.OwnedBy.OID != 0:
		return sequences.Linked(ed, sequence, "cannot move an owned sequence into another schema")
	case id.IsTemporary() || catalog.IsTemporarySchema(schema):
		return pgerr.New(pgerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	case schema == id.Name.Schema:
		return nil
	case catalog.KindOf(object) == catalog.ExtensionKind && id.Name.Name == language:
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" does not support SET SCHEMA`, language)
	}
	if err := move(ed, object, schema); err != nil {
		return err
	}
	for _, sequence := range ed.Bind.Catalog.OwnedSequences(id.OID) {
		if err := move(ed, sequence, schema); err != nil {
			return err
		}
	}
	return nil
}

// move is moveAlone into a schema where the names may be taken.
func move(ed *edit.Editor, object catalog.Object, schema string) error {
	var names []string
	if catalog.KindOf(object) != catalog.ExtensionKind {
		names = append(names, object.Identity().Name.Name)
	}
	if table, ok := object.(*catalog.Table); ok {
		for _, index := range table.Indexes {
			names = append(names, index.Name.Name)
		}
	}
	for _, name := range names {
		switch existing, err := ed.Reserve(catalog.Name{Schema: schema, Name: name}); {
		case err != nil:
			return err
		case existing != nil && catalog.KindOf(existing).IsRelation() && catalog.KindOf(object).IsRelation():
			return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists in schema "%s"`, name, schema)
		case existing != nil:
			return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists in schema "%s"`, name, schema)
		}
	}
	return moveAlone(ed, object, schema)
}

// moveAlone puts an object, with its indexes, into another schema.
func moveAlone(ed *edit.Editor, object catalog.Object, schema string) error {
	return edit.Modify(ed, object, func(private catalog.Object) error {
		tree.Each(private, func(id *catalog.Ident) bool {
			id.Name.Schema = schema
			return true
		})
		return nil
	})
}
