package storage

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pgflat/pgflat/internal/types"
)

func TestEveryVersionOfAnOIDMapMatchesAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		versions, wanted := []*oidMap[int]{nil}, []map[types.OID]*int{{}}
		for i, key := range rapid.SliceOfN(rapid.Uint32Range(0, 40), 0, 100).Draw(t, "keys") {
			want, value := maps.Clone(wanted[i]), &i
			if want[key] = value; rapid.IntRange(0, 2).Draw(t, "change") == 0 {
				delete(want, key)
			}
			versions, wanted = append(versions, versions[i].with(key, want[key])), append(wanted, want)
		}
		for i, m := range versions {
			require.True(t, maps.Equal(wanted[i], maps.Collect(m.all())))
			for key := range types.OID(41) {
				require.True(t, wanted[i][key] == m.get(key))
			}
		}
	})
}
