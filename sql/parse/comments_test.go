package parse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

func TestCoreLeavesOutOnlyTheCommentsAround(t *testing.T) {
	for text, want := range map[string]string{
		"/* a /* b */ */ SELECT /* c */ 1 /**/; -- d": "SELECT /* c */ 1",
		"-- a\nSELECT '/*', $$--$$ /* b */ ":          "SELECT '/*', $$--$$",
		"SELECT 1 /* a":                               "SELECT 1 /* a",
		"SELECT 1 /* \xff */":                         "SELECT 1 /* \xff */",
		"/* a */":                                     "/* a */",
	} {
		core, start := Core(text)
		require.Equal(t, want, core)
		require.Equal(t, strings.Index(text, want), start)
	}
}

func FuzzCore(f *testing.F) {
	for _, seed := range []string{"/**/select 1--", "select 1+/*", "select e'a' --\n", "select 1 </**/", "select $a$ /* $a$; -- '", "/*/ */;/**//"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		core, start := Core(text)
		whole, failure := SQL(text)
		alone, err := SQL(strings.Repeat(" ", start) + core)
		require.Equal(t, failure == nil, err == nil)
		require.Len(t, alone, len(whole))
		for i := range whole {
			require.True(t, proto.Equal(whole[i].Node, alone[i].Node))
		}
	})
}
