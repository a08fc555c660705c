package pgcatalog

import (
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/storage/catalog"
)

type policy struct {
	catalog.Policy
	table *catalog.Table
}

func policies(r *Reader) (all []policy) {
	for _, table := range every[*catalog.Table](r) {
		for _, p := range table.Security.Policies {
			all = append(all, policy{p, table})
		}
	}
	return all
}

var pgPolicy = project(policies,
	col("oid", types.OIDType, func(p policy) types.OID { return p.OID }).found(byOID),
	col("polname", types.Name, func(p policy) string { return p.Name }),
	col("polrelid", types.OIDType, func(p policy) types.OID { return p.table.OID }).found(byOID),
	col("polcmd", types.Char, func(p policy) byte { return byte(p.Command) }),
	col("polpermissive", types.Bool, func(p policy) bool { return !p.Restrictive }),
	list("polroles", types.OIDType, func(p policy) []types.OID { return p.Roles }).notNull(),
	tree("polqual", func(p policy) (owner, part types.OID) { return when(p.Using != nil, p.OID), deparse.PolicyUsing }),
	tree("polwithcheck", func(p policy) (owner, part types.OID) { return when(p.Check != nil, p.OID), deparse.PolicyCheck }),
).about(0, 0.1)
