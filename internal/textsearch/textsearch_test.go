package textsearch

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func FuzzVectorSurvivesItsText(f *testing.F) {
	for _, seed := range []string{"", "b a", `'it''s':3A,1 \\ c:99999`, "a:", "'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := ParseVector(text); err == nil && isText(text) {
			again, err := ParseVector(string(v.AppendText(nil)))
			require.NoError(t, err)
			require.Equal(t, v, again)
		}
	})
}

func FuzzQuerySurvivesItsText(f *testing.F) {
	for _, seed := range []string{"", "a & (b & !c:*AB)", "a <-> (b <0> 'c d' | e)", "a <", "(("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if q, err := ParseQuery(text); err == nil && isText(text) {
			printed := q.Tree().AppendText(nil)
			again, err := ParseQuery(string(printed))
			require.NoError(t, err)
			require.Equal(t, printed, again.Tree().AppendText(nil))
		}
	})
}

func FuzzWebSearchAcceptsAnything(f *testing.F) {
	for _, seed := range []string{`-"a b" or c`, "- or or", `:"(`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Normalizer(func(string) ([]Occurrence, error) { return []Occurrence{{Lexeme: "a"}}, nil }).Web(text)
		require.NoError(t, err)
	})
}

func TestDeepQueriesAreRefused(t *testing.T) {
	for _, step := range []string{"(", "!", "a & "} {
		_, err := ParseQuery(strings.Repeat(step, 2*limit.TSQueryDepth.Get()) + "a")
		require.Equal(t, pgerr.TooDeep(), err)
	}
}
