// Package owners hands objects from one role to another.
//
// Invariants:
//   - Unless a superuser gives it, an object goes only to a role that the user may become, and that could
//     have created it.
//   - An object's grants and the sequences of its columns go with it.
package owners

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/sequences"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Set runs ALTER ... OWNER TO.
func Set(ed *edit.Editor, n *pg.AlterOwnerStmt) error {
	object, err := ed.Find(edit.Kinds[n.ObjectType], edit.NameIn(n.Object), false)
	if err != nil {
		return err
	}
	role, err := ed.Role(n.Newowner)
	if err != nil {
		return err
	}
	return Give(ed, object, role)
}

// SetForRelation is Set as a subcommand of ALTER TABLE.
func SetForRelation(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	role, err := ed.Role(cmd.Newowner)
	switch sequence, _ := relation.(*catalog.Sequence); {
	case err != nil || role.OID == ed.Bind.Catalog.Owner(relation):
		return err
	case sequence != nil && sequence.OwnedBy.OID != 0:
		return sequences.Linked(ed, sequence, `cannot change owner of sequence "`+sequence.Name.Name+`"`)
	case catalog.KindOf(relation) == catalog.IndexKind:
		ed.Notify(pgerr.Warning(pgerr.WrongObjectType, `cannot change owner of index "%s"`, relation.Identity().Name.Name).
			WithHint("Change the ownership of the index's table instead."))
		return nil
	}
	return Give(ed, relation, role)
}

// MayGive fails unless the user may hand an object of theirs to a role, which could have created it.
func MayGive(ed *edit.Editor, object catalog.Object, role *acl.Role) error {
	switch id, user := object.Identity(), ed.Bind.User; {
	case id.Owner == role.OID || user.Superuser:
		return nil
	case id.Name.Schema == "":
		return cmp.Or(edit.MustBecome(user, role), ed.MayCreateInDatabase())
	default:
		return cmp.Or(edit.MustBecome(user, role), ed.MayCreateIn(user.As(role.OID), id.Name.Schema))
	}
}

// Give hands one of the user's objects to a role, with the sequences of its columns.
func Give(ed *edit.Editor, object catalog.Object, role *acl.Role) error {
	change := func(private catalog.Object) error { HandOver(private, role.OID); return nil }
	if err := MayGive(ed, object, role); err != nil {
		return err
	}
	if err := edit.Modify(ed, object, change); err != nil {
		return err
	}
	for _, sequence := range ed.Bind.Catalog.OwnedSequences(object.Identity().OID) {
		if err := edit.Modify[catalog.Object](ed, sequence, change); err != nil {
			return err
		}
	}
	return nil
}

// HandOver changes the owner of a private object, and the grants that name the owner.
func HandOver(private catalog.Object, to types.OID) {
	id, columns := private.Identity(), catalog.ColumnsOf(private)
	for i := range columns {
		columns[i].ACL = columns[i].ACL.Reassigned(id.Owner, to)
	}
	id.Owner, id.ACL = to, id.ACL.Reassigned(id.Owner, to)
}
