package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// mustOwn fails unless the user has the privileges of an object's owner.
func (s *statement) mustOwn(object catalog.Object) error {
	return s.mustOwnAs(catalog.Noun(object), object)
}

func (s *statement) mustOwnRelation(object catalog.Object) error {
	return s.mustOwnAs("relation", object)
}

// mustOwnAs is mustOwn for a message that calls the object something else.
func (s *statement) mustOwnAs(noun catalog.Kind, object catalog.Object) error {
	if s.Bind.User.Inherits(s.Bind.Catalog.Owner(object)) {
		return nil
	}
	return acl.NotOwner(noun, object.Identity().Name.Name)
}

// mayDrop also lets the owner of a schema drop what is in it.
func (s *statement) mayDrop(object catalog.Object) error {
	schema := s.Bind.Catalog.Schema(object.Identity().Name.Schema)
	if schema != nil && catalog.KindOf(object) != catalog.ExtensionKind && s.Bind.User.Inherits(schema.Owner) {
		return nil
	}
	return s.mustOwn(object)
}

// mayCreateIn fails unless a user may put objects into a schema.
func (s *statement) mayCreateIn(user *acl.User, schema string) error {
	switch db := s.registry().Database(user.Database); {
	case schema != s.Bind.TemporarySchema:
		return catalog.Require(user, acl.Create, s.Bind.Catalog.Schema(schema))
	case s.Restricted:
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot create temporary table within security-restricted operation")
	case !user.May(acl.Temporary, db.Guard()):
		return denied(`create temporary tables in database "` + s.Bind.Database + `"`)
	}
	return nil
}

// mayCreateInDatabase fails unless the user may add schemas and trusted extensions.
func (s *statement) mayCreateInDatabase() error {
	if user := s.Bind.User; !user.May(acl.Create, s.registry().Database(user.Database).Guard()) {
		return acl.Denied("database", s.Bind.Database)
	}
	return nil
}

// mayUseTypes fails unless the user may use each type that an object has and its old version lacks.
func (s *statement) mayUseTypes(object, old catalog.Object) error {
	if s.Bind.User.Superuser {
		return nil
	}
	had := typesIn(old)
	for _, t := range typesIn(object) {
		if definition, ok := s.Bind.Catalog.ByOID(t.OID).(*catalog.Type); ok && !slices.ContainsFunc(had, func(other *types.Type) bool { return other.Is(t) }) {
			if err := catalog.Require(s.Bind.User, acl.Usage, definition); err != nil {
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

func (s *statement) setOwner(n *pg.AlterOwnerStmt) error {
	object, err := s.find(kinds[n.ObjectType], nameIn(n.Object), false)
	if err != nil {
		return err
	}
	role, err := s.role(n.Newowner)
	if err != nil {
		return err
	}
	return s.give(object, role)
}

func (s *statement) setRelationOwner(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	role, err := s.role(cmd.Newowner)
	switch sequence, _ := relation.(*catalog.Sequence); {
	case err != nil || role.OID == s.Bind.Catalog.Owner(relation):
		return err
	case sequence != nil && sequence.OwnedBy.OID != 0:
		return s.linked(sequence, `cannot change owner of sequence "`+sequence.Name.Name+`"`)
	case catalog.KindOf(relation) == catalog.IndexKind:
		s.notify(pgerr.Warning(pgerr.WrongObjectType, `cannot change owner of index "%s"`, relation.Identity().Name.Name).
			WithHint("Change the ownership of the index's table instead."))
		return nil
	}
	return s.give(relation, role)
}

// mayGive fails unless the user may hand an object of theirs to a role, which could have created it.
func (s *statement) mayGive(object catalog.Object, role *acl.Role) error {
	switch id, user := object.Identity(), s.Bind.User; {
	case id.Owner == role.OID || user.Superuser:
		return nil
	case id.Name.Schema == "":
		return cmp.Or(MustBecome(user, role), s.mayCreateInDatabase())
	default:
		return cmp.Or(MustBecome(user, role), s.mayCreateIn(user.As(role.OID), id.Name.Schema))
	}
}

// give hands one of the user's objects to a role, with the sequences of its columns.
func (s *statement) give(object catalog.Object, role *acl.Role) error {
	change := func(private catalog.Object) error { handOver(private, role.OID); return nil }
	if err := s.mayGive(object, role); err != nil {
		return err
	}
	if err := modify(s, object, change); err != nil {
		return err
	}
	for _, sequence := range s.Bind.Catalog.OwnedSequences(object.Identity().OID) {
		if err := modify[catalog.Object](s, sequence, change); err != nil {
			return err
		}
	}
	return nil
}

func handOver(private catalog.Object, to types.OID) {
	id, columns := private.Identity(), catalog.ColumnsOf(private)
	for i := range columns {
		columns[i].ACL = columns[i].ACL.Reassigned(id.Owner, to)
	}
	id.Owner, id.ACL = to, id.ACL.Reassigned(id.Owner, to)
}
