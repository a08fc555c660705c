package resolve

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// Uses is what a statement needs of the catalog's objects.
type Uses struct {
	needs   []types.OID
	demands []*expr.Demand
	// intents has the objects that need more than the weakest lock.
	intents map[types.OID]lock.Mode
}

// Needs returns the catalog objects that have been used, with those beneath each view.
func (u *Uses) Needs() []types.OID { return u.needs }

// Demands returns the privileges that the statement needs, for the package access.
func (u *Uses) Demands() []*expr.Demand { return u.demands }

// Demand notes a privilege that the statement needs on an object, or else on the given columns.
func (r *Resolver) Demand(oid types.OID, privilege acl.Privileges, columns ...int16) {
	i := slices.IndexFunc(r.demands, func(d *expr.Demand) bool { return d.OID == oid && d.Privilege == privilege })
	if i < 0 {
		i, r.demands = len(r.demands), append(r.demands, &expr.Demand{OID: oid, Privilege: privilege})
	}
	for _, number := range columns {
		if d := r.demands[i]; !slices.Contains(d.Columns, number) {
			d.Columns = append(d.Columns, number)
		}
	}
}

// Intent is a lock that a statement must hold on an object.
type Intent struct {
	OID  types.OID
	Mode lock.Mode
}

// Intents returns the lock for each of Needs.
func (u *Uses) Intents() []Intent {
	return lists.Map(u.needs, func(oid types.OID) Intent { return Intent{oid, max(lock.AccessShare, u.intents[oid])} })
}

// Intend raises the lock on a table, or on a view and the relations beneath it. Each mode that a
// query takes covers those before it.
func (r *Resolver) Intend(oid types.OID, mode lock.Mode) {
	if err := catalog.CheckNotSystem(oid); err != nil && mode != lock.AccessShare {
		panic(pgerr.From(cmp.Or(catalog.Require(r.Env.User, acl.Update, r.Env.Catalog.ByOID(oid)), err)))
	}
	if r.intents[oid] >= mode {
		return
	}
	switch object := r.Env.Catalog.ByOID(oid).(type) {
	case *catalog.Table:
		r.IntendAlone(oid, mode)
	case *catalog.View:
		r.IntendAlone(oid, mode)
		for _, beneath := range object.Needs {
			r.Intend(beneath, mode)
		}
	}
}

// IntendAlone is Intend without the relations beneath a view.
func (r *Resolver) IntendAlone(oid types.OID, mode lock.Mode) {
	if r.intents == nil {
		r.intents = map[types.OID]lock.Mode{}
	}
	r.intents[oid] = max(r.intents[oid], mode)
}

// Need notes an object and, for a view or a table with policies, those that it needs.
func (r *Resolver) Need(object catalog.Object) {
	id := object.Identity()
	if slices.Contains(r.needs, id.OID) || catalog.IsSystem(id.OID) {
		return
	}
	r.needs = append(r.needs, id.OID)
	_, isView := object.(*catalog.View)
	if table, isTable := object.(*catalog.Table); isView || isTable && table.Security.Enabled {
		for _, oid := range id.Needs {
			r.Need(r.Env.Catalog.ByOID(oid))
		}
	}
}

// NeedExtension is Need for an extension, if that is installed.
func (r *Resolver) NeedExtension(name string) {
	if installed := r.Env.Catalog.Extension(name); installed != nil {
		r.Need(installed)
	}
}
