package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func split(t require.TestingT, text string) (statements []statement) {
	s, err := newSource("it.sql", strings.NewReader(text))
	for err == nil {
		st, err := s.next(variables{"v": "value"})
		require.NoError(t, err)
		if st.beforeCommand {
			s.takeLine()
		} else if st.sql == "" {
			break
		}
		statements = append(statements, st)
	}
	return statements
}

func TestStatementsComeBackWhereverWindowsEnd(t *testing.T) {
	filler := strings.Repeat(";\n", windowSize/5)
	parts := rapid.SampledFrom([]string{"x", "'" + filler + "'", "$a$" + filler + "$$$a$", `E'\';` + filler + "'",
		`"` + filler + `"`, "/*" + filler + "*/", "(" + filler + ")", "-- ;\n", "'é'"})
	rapid.Check(t, func(t *rapid.T) {
		var (
			text string
			want []statement
		)
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(parts, 0, 3), 1, 3).Draw(t, "statements") {
			sql := "SELECT " + strings.Join(parts, " ") + ";"
			want = append(want, statement{sql: sql, line: 1 + strings.Count(text, "\n")})
			text += sql + "\n"
		}
		require.Equal(t, want, split(t, text))
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a=:'v' THEN :v END; END;\n\\set a 'b''c' \"d\" :v \\\\ /* e")
	f.Fuzz(func(t *testing.T, text string) {
		line := 1
		for _, st := range split(t, text) {
			require.GreaterOrEqual(t, st.line, line)
			line = st.line
		}
		// Backquotes would run the input.
		_, rest, _ := (&session{variables: variables{"v": "value"}}).arguments(strings.ReplaceAll(text, "`", ""))
		require.LessOrEqual(t, len(rest), len(text))
	})
}
