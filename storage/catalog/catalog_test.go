package catalog

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pgflat/pgflat/internal/types"
)

// TestEveryVersionKeepsItsObjects checks the indexes of each catalog against a plain map, after
// later changes have been made to it.
func TestEveryVersionKeepsItsObjects(t *testing.T) {
	oids, schemas := []types.OID{1, 2, 3, 256, 257}, []string{"a", "ab"}
	rapid.Check(t, func(t *rapid.T) {
		catalogs, models := []*Catalog{{}}, []map[types.OID]Object{{}}
		for range rapid.IntRange(1, 30).Draw(t, "changes") {
			base, oid := rapid.IntRange(0, len(catalogs)-1).Draw(t, "base"), rapid.SampledFrom(oids).Draw(t, "oid")
			change := Change{Drop: rapid.Bool().Draw(t, "drop"), Object: &Sequence{Ident: Ident{
				OID: oid, Name: Name{rapid.SampledFrom(schemas).Draw(t, "schema"), string(rune(oid))},
				Needs: rapid.SliceOfN(rapid.SampledFrom(oids), 0, 2).Draw(t, "needs"),
			}}}
			model := maps.Clone(models[base])
			if model[oid] = change.Object; change.Drop {
				delete(model, oid)
			}
			catalogs, models = append(catalogs, catalogs[base].With(change)), append(models, model)
		}
		for i, c := range catalogs {
			where := func(keep func(*Ident) bool) (objects []Object) {
				for _, oid := range oids {
					if object := models[i][oid]; object != nil && keep(object.Identity()) {
						objects = append(objects, object)
					}
				}
				return objects
			}
			require.Equal(t, where(func(*Ident) bool { return true }), c.Objects())
			for _, schema := range schemas {
				require.Equal(t, where(func(id *Ident) bool { return id.Name.Schema == schema }), c.Members(schema))
			}
			for _, oid := range oids {
				require.Equal(t, where(func(id *Ident) bool { return slices.Contains(id.Needs, oid) }), c.Dependents(oid))
			}
			for _, object := range models[i] {
				require.Same(t, object, c.ByName(object.Identity().Name))
			}
		}
	})
}
