// Package calendar_test compares dates, times and formatting with PostgreSQL on random input:
//
//	go test ./tests/calendar -against postgres://postgres@127.0.0.1:5432/postgres -cases 20000 -seed 1
package calendar_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

var (
	againstURL = flag.String("against", "", "the URL of a PostgreSQL 18 server")
	caseCount  = flag.Int("cases", 2000, "statements for each topic")
	seed       = flag.Uint64("seed", 1, "seed of the generator")
)

const (
	casesPerSetting = 25
	maxReported     = 10
)

func TestAgainstPostgreSQL(t *testing.T) {
	if *againstURL == "" {
		t.Skip("needs -against")
	}
	for _, topic := range topics {
		t.Run(topic, func(t *testing.T) {
			theirs, ours := connect(t, *againstURL), connect(t, pgflattest.Database(t))
			g := generator{rand.New(rand.NewPCG(*seed, 0))}
			settings, differences := "", 0
			for i := range *caseCount {
				sql := "SELECT " + g.expand("<"+topic+">")
				if i%casesPerSetting == 0 {
					settings = g.expand("<settings>")
					sql = settings + "; SHOW TimeZone; SHOW DateStyle"
				}
				if want, got := answer(t, theirs, sql), answer(t, ours, sql); want != got && !isKnown(sql, want, got) {
					if differences++; differences <= maxReported {
						t.Errorf("%s\n%s\nwant %s\n got %s", settings, sql, want, got)
					}
				}
			}
			require.Zero(t, differences)
		})
	}
}

// knownDifferences are those that docs/compatibility.md lists, as patterns of a statement and of both answers.
var knownDifferences = []struct{ sql, answers *regexp.Regexp }{
	// An infinity among other fields is malformed, which PostgreSQL reports in one of two ways or not at all.
	{regexp.MustCompile(`interval '[^']*\w[^']* -?infinity`), regexp.MustCompile(`\n220(07|15) `)},
	// PostgreSQL rounds more than once, and loses digits in the last 30 years of the range.
	{regexp.MustCompile(`date_part\('epoch', interval|'epoch'.*'294276-`), regexp.MustCompile(`^\d+:.*\n\d+:`)},
	// PostgreSQL's integer wraps round.
	{regexp.MustCompile(`to_char\(-?\d+, '.*V`), regexp.MustCompile(`\n22003 . integer out of range`)},
	// PostgreSQL compares values that it cannot convert.
	{regexp.MustCompile(`'(4714|294276)-.* [<>=]+ | [<>=]+ .*'(4714|294276)-`), regexp.MustCompile(`^16:.*\n22008 `)},
	// The wording of a value that is far out of range.
	{regexp.MustCompile(`to_timestamp\(.*CC`), regexp.MustCompile(`^22008 .*\n22008 `)},
	{regexp.MustCompile(`to_number\(.*(?i:RN)`), regexp.MustCompile(`^22003 .*\n22003 `)},
	// PostgreSQL takes an abbreviation of the session's zone for that zone, with its other offsets.
	{regexp.MustCompile(`date_(add|trunc)\(.*, 'BST'\)`), regexp.MustCompile(`^1184:.*\n1184:`)},
}

func isKnown(sql, want, got string) bool {
	for _, known := range knownDifferences {
		if known.sql.MatchString(sql) && known.answers.MatchString(want+"\n"+got) {
			return true
		}
	}
	return false
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	conn, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func answer(t *testing.T, conn *pgconn.PgConn, sql string) string {
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.Join([]string{e.Code, e.Message, e.Detail, e.Hint}, " | ")
	}
	require.NoError(t, err)
	var text []byte
	for _, result := range results {
		for _, row := range result.Rows {
			for i, value := range row {
				text = fmt.Appendf(text, "%d:%q null=%t ", result.FieldDescriptions[i].DataTypeOID, value, value == nil)
			}
		}
	}
	return string(text)
}

// generator expands <rule> to one of the rule's alternatives, <rule*> to a few in a row, and <lo..hi>
// to a number at least as wide as lo.
type generator struct{ *rand.Rand }

var placeholder = regexp.MustCompile(`<(?:([a-z]+)(\*?)|(-?\d+)\.\.(\d+))>`)

func (g generator) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		m := placeholder.FindStringSubmatch(match)
		switch {
		case m[2] != "":
			return g.expand(strings.Repeat("<"+m[1]+">", 1+g.IntN(5)))
		case m[1] != "":
			alternatives := strings.Split(strings.ReplaceAll(grammar[m[1]], "\n", "|"), "|")
			return g.expand(alternatives[g.IntN(len(alternatives))])
		}
		lo, _ := strconv.Atoi(m[3])
		hi, _ := strconv.Atoi(m[4])
		return fmt.Sprintf("%0*d", len(m[3])*min(1, max(0, lo+1)), lo+g.IntN(hi-lo+1))
	})
}
