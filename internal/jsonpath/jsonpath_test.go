package jsonpath_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// FuzzParse checks that the printed form of a path, which is also how it is stored, is the same path.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`strict $.a[1, 2 to last].**{1 to last}.*[*]`, `($.a * 2).abs() + -$x.floor() - (1 - -2)`, `(!(1 < .5e1)).type()`,
		`$ ? (@ like_regex "^a" flag "qi" && (exists(@."\u{1F989}")) is unknown || @ starts with $"p")`,
		`$.decimal(4, -2).datetime("HH24").time(0x3) /* note */`, `1a`, `"\x`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := jsonpath.Parse(text)
		if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return
		}
		again, err := jsonpath.Parse(string(path.AppendText(nil)))
		require.NoError(t, err)
		require.Equal(t, path, again)
	})
}

func TestDepthIsBounded(t *testing.T) {
	const n = 20_000
	for _, text := range []string{
		strings.Repeat("(", n), strings.Repeat("-", n) + "$", strings.Repeat("$[", n), strings.Repeat("!(", n),
		"$" + strings.Repeat(".a", n), "$" + strings.Repeat("+$", n), "$" + strings.Repeat("?(exists(@", n),
	} {
		_, err := jsonpath.Parse(text)
		require.Equal(t, pgerr.StatementTooComplex, pgerr.From(err).Code, text[:20])
	}
}
