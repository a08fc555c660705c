package bind

import (
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Demands returns the privileges that the statement needs, for the package access.
func (b *resolver) Demands() []*expr.Demand { return b.demands }

// demand notes a privilege that the statement needs on an object, or else on the given columns.
func (b *resolver) demand(oid types.OID, privilege acl.Privileges, columns ...int16) {
	i := slices.IndexFunc(b.demands, func(d *expr.Demand) bool { return d.OID == oid && d.Privilege == privilege })
	if i < 0 {
		i, b.demands = len(b.demands), append(b.demands, &expr.Demand{OID: oid, Privilege: privilege})
	}
	for _, number := range columns {
		if d := b.demands[i]; !slices.Contains(d.Columns, number) {
			d.Columns = append(d.Columns, number)
		}
	}
}

// CheckUsage fails unless the user may look up names in a schema, if that exists.
func (env Env) CheckUsage(qualifier string) error {
	name := env.SchemaOf(qualifier)
	if schema := env.Catalog.Schema(name); schema != nil && name != env.TemporarySchema && !env.Settled {
		return catalog.Require(env.User, acl.Usage, schema)
	}
	return nil
}

func (b *resolver) checkUsage(qualifier string, at int32) {
	if err := b.env.CheckUsage(qualifier); err != nil {
		panic(pgerr.From(err).At(at))
	}
}
