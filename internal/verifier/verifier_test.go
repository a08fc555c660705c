package verifier

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// fromPostgres is what PostgreSQL 18 stores for the password "pencil".
const fromPostgres = "SCRAM-SHA-256$4096:fHL32ZIP0Q1581ysfP9qqQ==$FkyfomK1LrQpT9ZA/AEyZMTS9TIVPVCpVNf8mcok6Zc=:iBGE0GSvcLsSqPRLGaxPecxjLNTbc3Kj18GywOFX0ws="

func TestMatches(t *testing.T) {
	require.True(t, Matches(fromPostgres, "pencil"))
	require.False(t, Matches(fromPostgres, "Pencil"))
	for _, password := range []string{"a", "pässword", "bell\a"} {
		text, err := New(password, 2)
		require.NoError(t, err)
		require.True(t, Matches(text, password))
		require.False(t, Matches(text, password+"x"))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fromPostgres)
	f.Add("SCRAM-SHA-256$0:$:")
	f.Add("SCRAM-SHA-256$99999999999:YQ==$YQ==:YQ==")
	f.Fuzz(func(t *testing.T, text string) {
		if v, ok := Parse(text); ok {
			require.Positive(t, v.Iters)
			require.Len(t, v.StoredKey, 32)
			require.Len(t, v.ServerKey, 32)
		}
	})
}
