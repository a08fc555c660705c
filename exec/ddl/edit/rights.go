package edit

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Denied is the error for an action that the user may not take.
func Denied(action string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s", action)
}

// MustOwnDatabase fails unless a user has the privileges of a database's owner.
func MustOwnDatabase(user *acl.User, db *acl.Database, name string) error {
	if user.Inherits(db.Owner) {
		return nil
	}
	return acl.NotOwner("database", name)
}

// MustOwn fails unless the user has the privileges of an object's owner.
func (ed *Editor) MustOwn(object catalog.Object) error {
	return ed.MustOwnAs(catalog.Noun(object), object)
}

func (ed *Editor) MustOwnRelation(object catalog.Object) error {
	return ed.MustOwnAs("relation", object)
}

// MustOwnAs is MustOwn for a message that calls the object something else.
func (ed *Editor) MustOwnAs(noun catalog.Kind, object catalog.Object) error {
	if ed.Bind.User.Inherits(ed.Bind.Catalog.Owner(object)) {
		return nil
	}
	return acl.NotOwner(noun, object.Identity().Name.Name)
}

// MayDrop also lets the owner of a schema drop what is in it.
func (ed *Editor) MayDrop(object catalog.Object) error {
	schema := ed.Bind.Catalog.Schema(object.Identity().Name.Schema)
	if schema != nil && catalog.KindOf(object) != catalog.ExtensionKind && ed.Bind.User.Inherits(schema.Owner) {
		return nil
	}
	return ed.MustOwn(object)
}

// MayCreateIn fails unless a user may put objects into a schema.
func (ed *Editor) MayCreateIn(user *acl.User, schema string) error {
	switch db := ed.Registry().Database(user.Database); {
	case schema != ed.Bind.TemporarySchema:
		return catalog.Require(user, acl.Create, ed.Bind.Catalog.Schema(schema))
	case ed.Restricted:
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot create temporary table within security-restricted operation")
	case !user.May(acl.Temporary, db.Guard()):
		return Denied(`create temporary tables in database "` + ed.Bind.Database + `"`)
	}
	return nil
}

// MayCreateInDatabase fails unless the user may add schemas and trusted extensions.
func (ed *Editor) MayCreateInDatabase() error {
	if user := ed.Bind.User; !user.May(acl.Create, ed.Registry().Database(user.Database).Guard()) {
		return acl.Denied("database", ed.Bind.Database)
	}
	return nil
}

// mayUseTypes fails unless the user may use each type that an object has and its old version lacks.
func (ed *Editor) mayUseTypes(object, old catalog.Object) error {
	if ed.Bind.User.Superuser {
		return nil
	}
	had := typesIn(old)
	for _, t := range typesIn(object) {
		if definition, ok := ed.Bind.Catalog.ByOID(t.OID).(*catalog.Type); ok && !slices.ContainsFunc(had, func(other *types.Type) bool { return other.Is(t) }) {
			if err := catalog.Require(ed.Bind.User, acl.Usage, definition); err != nil {
				return err
			}
		}
	}
	return nil
}

func typesIn(object catalog.Object) []*types.Type {
	all := lists.Map(catalog.ColumnsOf(object), func(c catalog.Column) *types.Type { return c.Type })
	if f, ok := object.(*catalog.Function); ok {
		return append(lists.Map(f.Params, func(p catalog.Param) *types.Type { return p.Type }), f.Routine.Result)
	}
	if domain, ok := object.(*catalog.Type); ok && domain.Value != nil {
		return append(all, domain.Value.Type)
	}
	return all
}

// MustBecome fails unless a user may give objects to a role.
func MustBecome(user *acl.User, role *acl.Role) error {
	if user.CanSet(role.OID) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name)
}

// RefuseIfForeign keeps even a superuser from changing another session's temporary table.
func (ed *Editor) RefuseIfForeign(object catalog.Object, verb string) error {
	if id := object.Identity(); id.IsTemporary() && id.Name.Schema != ed.Bind.TemporarySchema {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot %s temporary tables of other sessions", verb)
	}
	return nil
}
