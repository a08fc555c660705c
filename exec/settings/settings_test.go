package settings

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// checkShownValueSetsAgain guards RESET, which sets a setting to what it once showed.
func checkShownValueSetsAgain(t *testing.T, s *Settings, name string) {
	before, err := s.Show(name)
	require.NoError(t, err)
	if err := s.Set(name, before.Value, false); err != nil {
		require.Equal(t, pgerr.CantChangeRuntimeParam, pgerr.From(err).Code, err)
	}
	after, err := s.Show(name)
	require.NoError(t, err)
	require.Equal(t, before, after)
}

func TestDefaultsAreValidAndCanonical(t *testing.T) {
	require.Len(t, byKey, len(table), "a name is listed twice")
	s := New(Builtin(), &acl.Role{Name: "alice"})
	for _, row := range table {
		checkShownValueSetsAgain(t, s, row.name)
	}
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{"1.5 GB", "0x10s", "1e400", `"a""b", c`, `"`, "iso, dmy", "-3.5", "Asia/Tokyo", "tr", "é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		s := New(Builtin(), &acl.Role{Name: "alice"})
		for _, row := range table {
			if s.Set(row.name, value, false) == nil && row.name != "application_name" { // whose escapes may outgrow it
				checkShownValueSetsAgain(t, s, row.name)
			}
		}
	})
}
