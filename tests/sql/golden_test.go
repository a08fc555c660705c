// Package sql_test runs the golden files in testdata over the wire, each in a fresh database.
//
// Write only the statements. A statement ends at a blank line or a line that ends with a semicolon outside $$;
// COPY FROM STDIN is followed by its data and \. on a line of its own. This command then fills in
// what PostgreSQL 18 with pgvector answers:
//
//	go test ./tests/sql -run 'Golden/^TOPIC$' -record "$PG"
//
// The result looks like this:
//
//	# NULL propagates; overflow fails instead of wrapping.
//	SELECT 1 + 1 AS two, 1 + NULL::int AS none
//	----
//	two:int4|none:int4
//	2|NULL
//
//	SELECT 2147483647 + 1
//	----
//	ERROR 22003: integer out of range
//
// Notices and command tags other than SELECT's are part of the answer. Rows may come in any order
// unless the statement ends in ORDER BY, or is FETCH, EXPLAIN or COPY. A line before the statement
// may hold any of these words:
//
//	query      the default
//	ordered    the order of the rows counts
//	verbose    errors and notices show their detail, hint, position and context
//	binary     results are fetched in binary and shown in hexadecimal
//	reference  runs only while recording, to teach PostgreSQL something such as cosine()
//	pgflat     runs only on pgflat; the answer is written by hand, for a refusal or EXPLAIN
package sql_test

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	recordURL = flag.String("record", "", "rewrite the answers with those of the PostgreSQL server at this URL")
	serverURL = flag.String("url", "", "check the server at this URL instead of one in this process")
)

// eachGolden runs a parallel subtest for each golden file.
func eachGolden(t *testing.T, test func(t *testing.T, path, text string)) {
	paths, err := filepath.Glob("testdata/*.test")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".test"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, path, string(text))
		})
	}
}

func TestGolden(t *testing.T) {
	eachGolden(t, func(t *testing.T, path, text string) {
		c, cases := connectFresh(t, cmp.Or(*recordURL, *serverURL)), parseFile(text)
		if *recordURL == "" {
			check(t, path, c, cases)
			return
		}
		record(c, cases)
		require.NoError(t, os.WriteFile(path, []byte(formatFile(cases)), 0o644))
	})
}

func record(c *client, cases []*testCase) {
	for _, tc := range cases {
		if tc.sql != "" && !tc.is("pgflat") {
			tc.answer = c.run(tc)
		}
	}
}

func check(t *testing.T, path string, c *client, cases []*testCase) {
	for _, tc := range cases {
		if tc.sql == "" || tc.is("reference") {
			continue
		}
		if got := c.run(tc); !tc.accepts(got) {
			t.Errorf("\n%s:%d\n%s\n---- want\n%s\n---- got\n%s",
				path, tc.line, tc.sql, strings.Join(tc.answer, "\n"), strings.Join(got, "\n"))
		}
		require.False(t, c.conn.IsClosed(), "the connection was lost")
	}
}
