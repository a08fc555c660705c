package sql_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	// differsAsView finds several statements, and what depends on the time of binding or on the query's own text.
	differsAsView = regexp.MustCompile(`(?i);|'now'|current_query|pg_stat_activity`)
	isMessage     = regexp.MustCompile(`^[A-Z]+ \w{5}: `)
)

// A dump restores a view from its printed definition. So each recorded query that can be a view is
// replaced by that text, which must still give its rows.
func TestGoldenAsPrinted(t *testing.T) {
	eachGolden(t, func(t *testing.T, path, text string) {
		c := connectFresh(t, "")
		for i, tc := range parseFile(text) {
			hasOnlyRows := len(tc.answer) > 0 && !slices.ContainsFunc(tc.answer, isMessage.MatchString)
			if c.conn.TxStatus() == 'I' && hasOnlyRows && isSelect.MatchString(tc.sql) && !differsAsView.MatchString(tc.sql) {
				replaceByPrinted(t, c, tc, i%2 == 0)
			}
			check(t, path, c, []*testCase{tc})
		}
	})
}

// replaceByPrinted also numbers the columns, as those of a view must differ in name.
func replaceByPrinted(t *testing.T, c *client, tc *testCase, pretty bool) {
	columns, names := strings.Split(tc.answer[0], "|"), []string{}
	for i, column := range columns {
		names = append(names, fmt.Sprint("c", i))
		columns[i] = names[i] + ":" + column[strings.LastIndex(column, ":")+1:]
	}
	c.must(t, "BEGIN")
	defer c.must(t, "ROLLBACK")
	if c.conn.Exec(t.Context(), "CREATE TEMP VIEW printed ("+strings.Join(names, ", ")+") AS "+tc.sql).Close() != nil {
		return
	}
	results, err := c.conn.Exec(t.Context(), fmt.Sprintf("SELECT pg_get_viewdef('pg_temp.printed', %t)", pretty)).ReadAll()
	require.NoError(t, err, tc.sql)
	tc.sql, tc.answer[0] = string(results[0].Rows[0][0]), strings.Join(columns, "|")
}
