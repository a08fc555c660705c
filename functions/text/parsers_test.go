package text

import (
	"bytes"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
)

func FuzzFormat(f *testing.F) {
	f.Add("%s %1$-5I %*2$L %%")
	f.Fuzz(func(t *testing.T, format string) {
		if !utf8.ValidString(format) || regexp.MustCompile(`\d{6}`).MatchString(format) {
			return
		}
		site := &functions.Site{Env: &functions.Env{Context: &types.Context{}}}
		columns := []*types.Column{types.Text.Column(format), types.Text.Column("é'"), types.Int4.Column(-7), types.Text.Null()}
		if out, err := appendFormatted(nil, functions.Row{Calls: &functions.Calls{Site: site, Columns: columns}}); err == nil {
			require.NoError(t, types.CheckEncoding(bytes.ReplaceAll(out, []byte{0}, nil)))
		}
	})
}

func FuzzParseIdent(f *testing.F) {
	f.Add(`A."b""c" . é$1`)
	f.Fuzz(func(t *testing.T, s string) {
		parsed, err := parseIdent(s, true)
		if err != nil {
			return
		}
		for _, name := range types.Elements[string](parsed) {
			again, err := parseIdent(ident.Quote(name), true)
			require.NoError(t, err)
			require.Equal(t, []string{name}, types.Elements[string](again))
		}
	})
}

func FuzzUnistr(f *testing.F) {
	f.Add(`a\\\0041\+01F600\uD83D\U0000DE00`)
	f.Fuzz(func(t *testing.T, s string) {
		if out, err := unistr(s); err == nil && types.CheckEncoding([]byte(s)) == nil {
			require.NoError(t, types.CheckEncoding([]byte(out)))
		}
	})
}
