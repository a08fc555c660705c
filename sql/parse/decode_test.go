//go:build cgo

package parse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

// checkTree reports whether text parses, which must give the tree that the library decodes from protobuf.
func checkTree(t *testing.T, text string) bool {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") || !isAdmitted(text) {
		return false
	}
	want, wantErr := pg.Parse(text)
	got, err := rawParse(text)
	require.Equal(t, wantErr, err, text)
	if err == nil && !proto.Equal(want, got) {
		t.Fatalf("%s\nwant %v\ngot  %v", text, want, got)
	}
	checkBulk(t, text)
	return err == nil
}

func TestTreesAreTheLibrarys(t *testing.T) {
	paths, err := filepath.Glob("../../tests/sql/testdata/*.test")
	require.NoError(t, err)
	parsed := 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for paragraph := range strings.SplitSeq(string(content), "\n\n") {
			if statement, _, _ := strings.Cut(paragraph, "\n----"); checkTree(t, statement) {
				parsed++
			}
		}
	}
	require.Greater(t, parsed, 1000)
}

func FuzzTree(f *testing.F) {
	f.Add("")
	f.Add(`select distinct -2, 0, e'é\n"\\<\x01', '', true, null, 1.5, b'1', a[1:], "` + strings.Repeat("é", 40) + `" from t for update`)
	f.Add("create table t (a int default 3 check (a > 0)) partition by hash (a); fetch backward all c; alter role r password null")
	f.Fuzz(func(t *testing.T, text string) { checkTree(t, text) })
}
