package depend

import (
	"cmp"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Describe names an object as PostgreSQL's messages about dependencies do.
func (g Graph) Describe(object catalog.Object) string {
	id := object.Identity()
	switch o := object.(type) {
	case *catalog.Type:
		return g.DescribeType(o.Type)
	case *catalog.Function:
		return "function " + cmp.Or(g.Names.Context.Types.ObjectName(types.RegProcedure.OID, id.OID), o.Signature())
	}
	return string(catalog.KindOf(object)) + " " + cmp.Or(g.Names.RelationName(id.OID), id.Name.Name)
}

func (g Graph) DescribeType(t *types.Type) string {
	return "type " + g.Names.TypeName(t, types.NoTypmod)
}

func (g Graph) DescribeColumn(owner catalog.Object, name string) string {
	return "column " + name + " of " + string(catalog.KindOf(owner)) + " " + g.Names.RelationName(owner.Identity().OID)
}

func (g Graph) DescribePolicy(table *catalog.Table, p catalog.Policy) string {
	return "policy " + p.Name + " on " + g.Describe(table)
}
