package deparse

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// policy prints a condition of the policy with an OID, as if in a query on its table.
func (p *Printer) policy(oid, part types.OID) string {
	table, ok := p.Env.Catalog.OwnerOfPart(oid).(*catalog.Table)
	if !ok {
		return ""
	}
	i := slices.IndexFunc(table.Security.Policies, func(policy catalog.Policy) bool { return policy.OID == oid })
	if i < 0 {
		return ""
	}
	policy := table.Security.Policies[i]
	condition := policy.Conditions()[part-PolicyUsing]
	if condition == nil {
		return ""
	}
	p.depth++
	p.stored(&expr.Relation{Columns: table.Vars(), Row: policy.Row}, table.OID, func(i int, columns []catalog.Column) string { return columns[i].Name })
	return p.Stored(condition)
}
