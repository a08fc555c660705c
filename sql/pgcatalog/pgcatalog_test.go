package pgcatalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

func TestEveryQueryBindsToItsColumns(t *testing.T) {
	for name := range queryTexts() {
		t.Run(name, func(t *testing.T) {
			var view *catalog.View
			for _, object := range system().catalog.Objects() {
				if id := object.Identity(); id.Name.Schema+"."+id.Name.Name == name {
					view = object.(*catalog.View)
				}
			}
			require.NotNil(t, view, "relations.txt lacks it")
			var outputs []string
			require.NotPanics(t, func() {
				for _, out := range view.Definition().Outputs {
					outputs = append(outputs, out.Name+" "+out.Expr.Type.Name)
				}
			})
			assert.Equal(t, mapped(view.Columns, func(c catalog.Column) string { return c.Name + " " + c.Type.Name }), outputs)
		})
	}
}

func TestEveryBuiltinTypeHasFacts(t *testing.T) {
	for each := range types.All() {
		assert.NotZero(t, factsOf(each).input, "types.txt or support.txt lacks %s", each.Name)
	}
}

func TestBuiltinOIDsAreDistinctAndNotUsers(t *testing.T) {
	index := builtinProcs()
	assert.Len(t, index.byOID, len(index.all))
	for _, p := range index.all {
		require.Less(t, p.OID, types.FirstUserOID)
	}
}

func FuzzObjectNamesRoundTrip(f *testing.F) {
	for _, seed := range []string{"lower(text)", `"now"()`, "-(NONE, int4)", "round(numeric(3,1), int)", "public", `"C"`, "f(,)", "a.b.c.d", "("} {
		f.Add(seed)
	}
	names := Names{Env: bind.Env{User: acl.NewRegistry().User(acl.Bootstrap, 0), Catalog: catalog.New(), Context: &types.Context{}}}
	aliases := []types.Of[types.OID]{types.RegProc, types.RegProcedure, types.RegOper, types.RegOperator, types.RegNamespace, types.RegRole, types.RegCollation}
	f.Fuzz(func(t *testing.T, text string) {
		for _, alias := range aliases {
			if oid, err := names.ObjectByName(alias.OID, text); err == nil {
				again, err := names.ObjectByName(alias.OID, names.ObjectName(alias.OID, oid))
				require.NoError(t, err)
				assert.Equal(t, oid, again)
			}
		}
	})
}
