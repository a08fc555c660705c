package regex

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func mustCompile(t testing.TB, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern, Options{}, nil)
	require.NoError(t, err, pattern)
	return re
}

func firstMatch(t testing.TB, re *Regexp, text string) (offsets []int) {
	t.Helper()
	require.NoError(t, re.Each(text, 0, true, func(found []int) bool { offsets = slices.Clone(found); return false }))
	return offsets
}

// greedyPattern returns a pattern that Go's regexp reads as PostgreSQL does.
func greedyPattern(random *rand.Rand, depth int) (pattern string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1 + random.IntN(3) {
		atom := pick("a", "b", "é", ".", "[ab]", "[^a]", "(^)", "($)")
		if depth > 0 && random.IntN(3) == 0 {
			atom = "(" + greedyPattern(random, depth-1) + pick("", "|"+greedyPattern(random, 0)) + ")"
		}
		pattern += atom + pick("", "", "", "*", "+", "?", "{2}", "{1,3}")
	}
	return pattern
}

func randomText(random *rand.Rand, length int, alphabet ...rune) string {
	text := make([]rune, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestFindsTheLeftmostLongestMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		pattern := greedyPattern(random, 2)
		re, reference := mustCompile(t, pattern), regexp.MustCompilePOSIX(pattern)
		re.steps = trialSteps - random.IntN(50) // so that the trial ends in the midst of some scan
		for range 10 {
			text := randomText(random, random.IntN(10), 'a', 'b', 'c', 'é')
			want, got := reference.FindStringIndex(text), firstMatch(t, re, text)
			require.Equal(t, want, got[:min(2, len(got))], "%q on %q", pattern, text)
			found, err := re.Match(text)
			require.NoError(t, err)
			require.Equal(t, want != nil, found, "%q on %q", pattern, text)
		}
	}
}

func TestForgetsStatesWithoutLosingItsPlace(t *testing.T) {
	// Remembering the last 16 characters takes 65,536 states.
	re := mustCompile(t, "a[ab]{15}c")
	text := randomText(rand.New(rand.NewPCG(3, 4)), 30_000, 'a', 'b')
	for ending, want := range map[string]bool{"a": true, "b": false} {
		found, err := re.Match(text + ending + strings.Repeat("b", 15) + "c")
		require.NoError(t, err)
		require.Equal(t, want, found)
		require.Less(t, re.stateBytes, 2*maxStateBytes)
	}
}

func TestNestedRepetitionDoesNotBacktrack(t *testing.T) {
	text := strings.Repeat("a", 100_000)
	require.Nil(t, firstMatch(t, mustCompile(t, "(a*)*(a|aa)+b"), text))
	require.Equal(t, []int{0, len(text), len(text) - 2, len(text)}, firstMatch(t, mustCompile(t, "(a|aa)*"), text))
}

func TestBackReferencesCanBeInterrupted(t *testing.T) {
	re, err := Compile(`^(a*)(a*)(a*)(a*)\1\1\2\2\3\3\4\4$`, Options{}, func() error { return context.Canceled })
	require.NoError(t, err)
	_, err = re.Match(strings.Repeat("a", 3001))
	require.ErrorIs(t, err, context.Canceled)
}

func TestRefusesPatternsPastItsLimits(t *testing.T) {
	for _, pattern := range []string{
		strings.Repeat("(", 100_000),
		strings.Repeat("a", maxInstructions+1),
		strings.Repeat("|", maxInstructions+1),
		"((a{255}){255}){255}",
		"(?:(?:(?:(?:){255}){255}){255}){255}",
		strings.Repeat("(", 60) + "a" + strings.Repeat(")+", 60),
	} {
		_, err := Compile(pattern, Options{}, nil)
		require.ErrorContains(t, err, tooComplex)
	}
}

func FuzzRegexp(f *testing.F) {
	for _, pattern := range []string{
		`(a|b)*?c{1,2}`, `(\w+) \1`, `(?<=a)(?!b)\y.`, `[^]a-c[:alpha:][.hyphen.]\d]`, `(?bx) \(a*\) \{2\}`, `***=a`, `\u00e9\x41\101`,
	} {
		f.Add(pattern, "ab ab céA")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		polls := 0
		re, err := Compile(pattern, Options{}, func() error {
			if polls++; polls > 10 {
				return context.Canceled
			}
			return nil
		})
		if err != nil || !utf8.ValidString(text) {
			return
		}
		matches := 0
		err = re.Each(text, 0, true, func(offsets []int) bool {
			for span := range slices.Chunk(offsets, 2) {
				require.True(t, span[0] == -1 || span[0] >= offsets[0] && span[1] <= offsets[1] && utf8.ValidString(text[span[0]:span[1]]))
			}
			matches++
			return true
		})
		re.steps = trialSteps
		if found, matchErr := re.Match(text); err == nil && matchErr == nil {
			require.Equal(t, matches > 0, found)
		}
	})
}
