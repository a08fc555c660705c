package like

import (
	"cmp"
	"context"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func never() error { return nil }

func match(pattern, text string, interrupted func() error) (bool, error) {
	p := New(Characters, interrupted)
	// An earlier pattern must leave no trace.
	if err := cmp.Or(p.Set(`x_y%z%_w\`), p.Set("%x%"), p.Set("%y"), p.Set(pattern)); err != nil {
		return false, err
	}
	return p.Match(text)
}

// check compares a match with that of the equivalent regular expression.
func check(t *testing.T, pattern, text string) {
	t.Helper()
	translated, escaped := "", false
	for _, r := range pattern {
		wildcard, isSpecial := map[rune]string{'%': ".*", '_': ".", '\\': ""}[r]
		if !isSpecial || escaped {
			wildcard = regexp.QuoteMeta(string(r))
		}
		translated, escaped = translated+wildcard, r == '\\' && !escaped
	}
	got, err := match(pattern, text, never)
	if escaped {
		require.False(t, got, "%q on %q", pattern, text)
		return
	}
	require.NoError(t, err)
	require.Equal(t, regexp.MustCompile("(?s)^"+translated+"$").MatchString(text), got, "%q on %q", pattern, text)
}

func TestAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(alphabet []rune) (s string) {
		for range random.IntN(7) {
			s += string(alphabet[random.IntN(len(alphabet))])
		}
		return s
	}
	for range 10_000 {
		check(t, draw([]rune(`aaé%%%__\`)), draw([]rune(`aaaéé%\`)))
	}
}

func TestManyWildcardsDoNotBacktrack(t *testing.T) {
	found, err := match(strings.Repeat("%a", 1000)+"%b", strings.Repeat("a", 100_000), never)
	require.NoError(t, err)
	require.False(t, found)
}

func TestLongSearchCanBeInterrupted(t *testing.T) {
	_, err := match("%a_a_b%", strings.Repeat("a", 100_000), func() error { return context.Canceled })
	require.ErrorIs(t, err, context.Canceled)
}

func TestRefusesTooManyWildcards(t *testing.T) {
	_, err := match(strings.Repeat("_a", maxParts+1), "", never)
	require.ErrorContains(t, err, "too many wildcards")
}

func FuzzLike(f *testing.F) {
	f.Add(`%a_\%é%_`, "bab%éc")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if utf8.ValidString(pattern) && utf8.ValidString(text) && len(pattern) < 200 {
			check(t, pattern, text)
		}
	})
}
