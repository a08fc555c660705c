package inspect

import (
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// This file works out what a user holds on each kind of object.

// guarded is for the kinds of object of which a superuser is not told that one is missing.
func guarded(guardOf func(functions.Row, types.OID) (acl.Guard, bool)) func(functions.Row, *acl.User, types.OID) (grants, error) {
	return func(r functions.Row, user *acl.User, oid types.OID) (grants, error) {
		if user.Superuser {
			return grants{}, nil
		}
		guard, exists := guardOf(r, oid)
		_, err := orNull(exists)
		return grants{}.with(user.Held(guard)), err
	}
}

func schemaGuard(r functions.Row, oid types.OID) (acl.Guard, bool) {
	if schema, ok := session(r).Catalog().ByOID(oid).(*catalog.Schema); ok {
		return catalog.GuardOf(schema), true
	}
	return acl.Guard{}, false
}

func databaseGuard(r functions.Row, oid types.OID) (acl.Guard, bool) {
	if db := r.Session.User().Registry.Database(oid); db != nil {
		return db.Guard(), true
	}
	return acl.Guard{}, false
}

func functionGuard(r functions.Row, oid types.OID) (acl.Guard, bool) {
	if f := session(r).System().Function(oid); f != nil {
		return catalog.GuardOf(f), true
	}
	return acl.Guard{}, false
}

func typeGuard(r functions.Row, oid types.OID) (acl.Guard, bool) {
	guard := acl.Guard{Class: acl.TypeClass, Owner: acl.Bootstrap}
	switch object := session(r).Catalog().ByOID(oid).(type) {
	case nil:
	case *catalog.Type:
		guard = catalog.GuardOf(object)
	default:
		guard.Owner = object.Identity().Owner
	}
	return guard, r.Types.TypeByOID(oid) != nil
}

// fixed is for a kind of object of which there is one set, with the same privileges for everybody.
func fixed(kind string, all, public acl.Privileges, names ...string) securable {
	find := func(_ functions.Row, name string) (types.OID, error) {
		if !slices.Contains(names, name) {
			return 0, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kind, name)
		}
		return 0, nil
	}
	return securable{all, find, guarded(func(_ functions.Row, oid types.OID) (acl.Guard, bool) {
		return acl.Guard{Owner: acl.Bootstrap, ACL: acl.List{{Privileges: public}}}, names != nil && oid < types.FirstUserOID
	})}
}

func onRelation(r functions.Row, user *acl.User, oid types.OID) (grants, error) {
	object := relation(r, oid)
	if object == nil {
		return grants{}, functions.ErrNull
	}
	guard := catalog.GuardOf(object)
	if guard.Class != acl.TableClass && guard.Class != acl.SequenceClass {
		guard = acl.Guard{Class: acl.TableClass, Owner: session(r).Catalog().Owner(object)}
	}
	return grants{}.with(user.Held(guard)), nil
}

func onSequence(r functions.Row, user *acl.User, oid types.OID) (grants, error) {
	if object := relation(r, oid); object != nil && catalog.KindOf(object) != catalog.SequenceKind {
		return grants{}, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, object.Identity().Name.Name)
	}
	return onRelation(r, user, oid)
}

func onAnyColumn(r functions.Row, user *acl.User, oid types.OID) (grants, error) {
	held, err := onRelation(r, user, oid)
	object := relation(r, oid)
	for i, all := 0, catalog.ColumnsOf(object); i < len(all); i++ {
		if all[i].ACL != nil {
			held = held.with(user.Held(all[i].Guard(object)))
		}
	}
	return held, err
}

func onColumn(r functions.Row, user *acl.User, oid types.OID) (grants, error) {
	held, err := onRelation(r, user, oid)
	if err != nil {
		return held, err
	}
	object, at := relation(r, oid), len(r.Args)-2
	all, position := catalog.ColumnsOf(object), -1
	if r.Args[at].Is(types.Int2) {
		number := functions.Arg[int16](r, at)
		if position = catalog.ColumnNumbered(all, number); position < 0 && number >= 0 {
			return held, functions.ErrNull
		}
	} else if name := functions.Arg[string](r, at); catalog.SystemColumn(name) == nil {
		if position = catalog.ColumnNamed(all, name); position < 0 {
			return held, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, object.Identity().Name.Name)
		}
	}
	if position >= 0 {
		held = held.with(user.Held(all[position].Guard(object)))
	}
	return held, nil
}
