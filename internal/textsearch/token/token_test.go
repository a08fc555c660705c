package token

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTokensSpellTheText(f *testing.F) {
	for _, seed := range []string{"a-b-1 é2", "http://a.bc:1/d me@a.bc", "<a b='>'><!-- --> &#x1; <script>x", "../~a/.b -1.2.3 1e+5", "<a '\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var spelled strings.Builder
		for kind, token := range All(text) {
			require.NotEmpty(t, token)
			if !kind.IsCompound() {
				spelled.WriteString(token)
			}
		}
		require.Equal(t, text, spelled.String())
	})
}
