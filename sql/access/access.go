// Package access decides whether a user may run a bound query. The binder has noted what the query
// demands; this package follows those demands through views.
//
// Invariants:
//   - What a view reads is checked for the view's owner, or for the current user under security_invoker,
//     whatever other view has led to it.
//   - A verdict depends only on the catalog and the *acl.User, and holds while both stay the same.
//   - The functions that a view or a stored expression calls are not checked by Check, but when they run;
//     those of extensions, when they are planned.
package access

import (
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// checker checks demands under one catalog for one current user.
type checker struct {
	catalog *catalog.Catalog
	current *acl.User
	// passed has the views whose queries have been checked, which many paths may reach.
	passed map[types.OID]bool
}

// Check fails unless a user may do what a statement demands.
func Check(user *acl.User, c *catalog.Catalog, demands []*expr.Demand) error {
	k := checker{catalog: c, current: user}
	for _, d := range demands {
		if err := k.check(user, *d); err != nil {
			return err
		}
	}
	return nil
}

// CheckSubqueries is Check for a stored expression whose relations are read as actor.
func CheckSubqueries(user, actor *acl.User, c *catalog.Catalog, e *expr.Expr) (err error) {
	k := checker{catalog: c, current: user}
	tree.Each(e, func(q *expr.Query) bool {
		if err == nil {
			err = k.reads(actor, q, 0)
		}
		return false
	})
	return err
}

// reads checks the demands of a stored query on relations, except for one.
func (k *checker) reads(actor *acl.User, q *expr.Query, except types.OID) error {
	for _, d := range q.Demands {
		if d.Privilege != acl.Execute && d.OID != except {
			if err := k.check(actor, *d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *checker) check(user *acl.User, d expr.Demand) error {
	object := k.catalog.ByOID(d.OID)
	if err := catalog.RequireColumns(user, d.Privilege, object, d.Columns); err != nil {
		return err
	}
	view, isView := object.(*catalog.View)
	switch {
	case !isView || catalog.IsSystem(d.OID):
		return nil
	case d.Privilege == acl.Insert && view.Replaces(expr.Insert):
		return nil
	case d.Privilege != acl.Select && !onlyReads(view, d):
		return k.writes(view, d)
	case k.passed[d.OID]:
		return nil
	case k.passed == nil:
		k.passed = map[types.OID]bool{}
	}
	k.passed[d.OID] = true
	return k.reads(view.Actor(k.current), view.Query, 0)
}

// onlyReads reports whether a demand is that of an UPDATE or DELETE which the view's triggers carry
// out. One to lock rows names no columns.
func onlyReads(view *catalog.View, d expr.Demand) bool {
	return d.Privilege == acl.Update && d.Columns != nil && view.Replaces(expr.Update) || d.Privilege == acl.Delete && view.Replaces(expr.Delete)
}

// writes passes on to the relations beneath a view the demand to change or lock its rows.
func (k *checker) writes(view *catalog.View, d expr.Demand) error {
	actor, base := view.Actor(k.current), types.OID(0)
	for _, base = range beneath(view.Query) {
		passed := expr.Demand{OID: base, Privilege: d.Privilege}
		for i, column := range view.Columns {
			if shown := view.Query.Outputs[i]; shown.Table == base && slices.Contains(d.Columns, column.Number) {
				passed.Columns = append(passed.Columns, shown.Column)
			}
		}
		if err := k.check(actor, passed); err != nil {
			return err
		}
	}
	return k.reads(actor, view.Query, base)
}

// beneath returns the tables and views from whose rows those of a query are made.
func beneath(q *expr.Query) (relations []types.OID) {
	for _, source := range q.Sources() {
		switch s := source.(type) {
		case *expr.Table:
			relations = append(relations, s.OID)
		case *expr.Derived:
			if s.View != 0 {
				relations = append(relations, s.View)
			} else {
				relations = append(relations, beneath(s.Query)...)
			}
		}
	}
	slices.Sort(relations)
	return slices.Compact(relations)
}

// CheckLock fails unless a user may lock a relation, and those beneath it if it is a view.
func CheckLock(user *acl.User, c *catalog.Catalog, relation types.OID, mode lock.Mode) error {
	enough := acl.Maintain | acl.Update | acl.Delete | acl.Truncate
	if mode <= lock.RowExclusive {
		enough |= acl.Insert
	}
	if mode == lock.AccessShare {
		enough |= acl.Select
	}
	type step struct {
		user *acl.User
		oid  types.OID
	}
	steps := []step{{user, relation}}
	for i := 0; i < len(steps); i++ {
		object := c.ByOID(steps[i].oid)
		if err := catalog.Require(steps[i].user, enough, object); err != nil {
			return err
		}
		for _, oid := range object.Identity().Needs {
			view, isView := object.(*catalog.View)
			if isView && catalog.ClassOf(c.ByOID(oid)) == acl.TableClass && !slices.Contains(steps, step{view.Actor(user), oid}) {
				steps = append(steps, step{view.Actor(user), oid})
			}
		}
	}
	return nil
}

// grantOn returns what has been granted on a built-in function, which only those of extensions allow.
func grantOn(c *catalog.Catalog, routine *expr.Routine) catalog.Grant {
	if routine == nil || builtin.Of(routine).Extension == "" {
		return catalog.Grant{}
	}
	return c.Extension(builtin.Of(routine).Extension).GrantOn(routine)
}

// CheckBuiltin fails if a routine, which may be nil, is built in and a user may not call it.
func CheckBuiltin(user *acl.User, c *catalog.Catalog, routine *expr.Routine) error {
	if user.Unrestricted() || user.May(acl.Execute, grantOn(c, routine).Guard()) {
		return nil
	}
	if routine.Class == expr.Aggregate {
		return acl.Denied("aggregate", routine.Name)
	}
	return acl.Denied(catalog.FunctionKind, routine.Name)
}

// IsRestricted reports whether CheckBuiltin fails for anybody.
func IsRestricted(c *catalog.Catalog, routine *expr.Routine) bool {
	list := grantOn(c, routine).ACL
	return list != nil && !slices.ContainsFunc(list, func(item acl.Item) bool { return item.Grantee == acl.Public })
}
