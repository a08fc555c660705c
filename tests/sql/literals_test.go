package sql_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/pgflat/pgflat/sql/parse"
)

var (
	isSelect = regexp.MustCompile(`(?i)^\s*(select|with|values)\b`)
	// outlastsRollback finds what a rehearsal would change for the statements after it, or spend time on.
	outlastsRollback = regexp.MustCompile(`(?i)nextval|setval|random|setseed|advisory|pg_sleep|recursive|pg_prepared|pg_cursors|;\s*\S`)
)

// Once a session has seen two queries that differ only in their literals, it runs the next from a
// template. So each recorded query is rehearsed with other values, and must still give its answer.
func TestGoldenAfterOtherLiterals(t *testing.T) {
	eachGolden(t, func(t *testing.T, path, text string) {
		c, r := connectFresh(t, ""), rand.New(rand.NewPCG(1, uint64(len(text))))
		for _, tc := range parseFile(text) {
			if c.conn.TxStatus() == 'I' && isSelect.MatchString(tc.sql) && !outlastsRollback.MatchString(tc.sql) {
				rehearse(t, c, tc.sql, r.Uint64()|r.Uint64())
			}
			check(t, path, c, []*testCase{tc})
		}
	})
}

// rehearse runs sql twice, with other values for the literals whose bits are set.
func rehearse(t *testing.T, c *client, sql string, changed uint64) {
	before := strings.Repeat("SELECT;", len(sql)%2) // a template may also be learnt within a script
	for round := range 2 {
		var other strings.Builder
		from, bit := 0, 0
		for literal := range parse.Literals(sql) {
			if bit++; changed>>(bit%64)&1 == 1 {
				other.WriteString(sql[from : literal.End()-1])
				if last := sql[literal.End()-1]; last == '\'' {
					other.WriteString(strings.Repeat(" ", round+1) + "'")
				} else {
					other.WriteByte('0' + (last-'0'+byte(round)+1)%10)
				}
				from = literal.End()
			}
		}
		c.must(t, "BEGIN READ ONLY")
		_, _ = c.conn.Exec(t.Context(), before+other.String()+sql[from:]).ReadAll() // other values may well fail
		c.must(t, "ROLLBACK")
	}
}
