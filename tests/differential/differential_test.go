// Package differential_test runs seeded random statements on pgflat and on PostgreSQL 18 with
// pgvector, and compares rows, column names and types, command tags and SQLSTATE:
//
//	go test ./tests/differential -postgres "$PG" -seed 1 -count 20
//
// That checks seeds 1 to 20, each in a database of its own. -run picks a generator (Queries,
// Expressions or TextSearch), and -v counts the statements. Without -postgres the tests are skipped.
//
// Invariant: a generated statement has one right answer. Whatever depends on the order of rows gets
// a total order, and an expression within a query cannot fail, since a plan decides which rows it sees.
package differential_test

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

var (
	postgresURL = flag.String("postgres", "", "the URL of the PostgreSQL server to compare with")
	firstSeed   = flag.Uint64("seed", 1, "the first seed; each repetition under -count takes the next")
	statements  = flag.Int("statements", 500, "how many statements each seed generates")
	shown       = flag.Int("show", 3, "how many differences each seed reports, the shortest first")

	repetitions = map[string]uint64{}
)

// statement is SQL text, which may hold several commands.
type statement struct {
	sql     string
	ordered bool // the order of the rows counts
}

func TestQueries(t *testing.T) {
	compareServers(t, func(d dice) ([]string, func() statement) {
		g := &generator{dice: d}
		return g.schema(), g.statement
	})
}

func TestExpressions(t *testing.T) {
	compareServers(t, func(d dice) ([]string, func() statement) {
		return expressionSchema, newCaller(d).statement
	})
}

func compareServers(t *testing.T, start func(dice) (setup []string, next func() statement)) {
	if *postgresURL == "" {
		t.Skip("needs -postgres URL")
	}
	seed := *firstSeed + repetitions[t.Name()]
	repetitions[t.Name()]++
	reference, subject := scratchDatabase(t, *postgresURL), connect(t, pgflattest.Database(t))
	setup, next := start(newDice(seed))
	for _, sql := range setup {
		require.NoError(t, reference.run(statement{sql: sql}).err, sql)
		require.NoError(t, subject.run(statement{sql: sql}).err, sql)
	}
	var differences []string
	var failed, undecided, excused int
	for range *statements {
		s := next()
		want := reference.run(s)
		if want.undecided() {
			undecided++
			continue
		}
		got := subject.run(s)
		switch {
		case got.refused() && want.code != got.code:
			undecided++
		case !got.agrees(want) && isKnown(s.sql, want, got):
			excused++
		case !got.agrees(want):
			differences = append(differences, s.sql+"\n"+describeDifference(want, got))
		case want.err != nil:
			failed++
		}
	}
	t.Logf("seed %d: %d statements, %d differ, %d differ as documented, %d fail alike, %d refused or too costly",
		seed, *statements, len(differences), excused, failed, undecided)
	slices.SortFunc(differences, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, difference := range differences[:min(len(differences), *shown)] {
		t.Error(difference)
	}
}
