package differential_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/tests/testdb"
)

type server struct{ conn *pgconn.PgConn }

func connect(t *testing.T, url string) server {
	config, err := pgconn.ParseConfig(url)
	require.NoError(t, err)
	config.RuntimeParams["timezone"] = "America/New_York"
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	s := server{conn}
	require.NoError(t, s.run(statement{sql: "SET statement_timeout = '20s'"}).err)
	return s
}

// scratchDatabase connects to a new database on PostgreSQL, which lasts until the test ends.
func scratchDatabase(t *testing.T, url string) server {
	s := connect(t, testdb.On(t, url))
	require.NoError(t, s.run(statement{sql: "SET statement_timeout = '1s'; SET jit = off"}).err)
	return s
}

// answer is a statement's results as lines of text, or its error.
type answer struct {
	lines []string
	err   error
	code  pgerr.Code
}

const disconnected pgerr.Code = "disconnected"

// run rolls back any transaction that the statement leaves open.
func (s server) run(st statement) (a answer) {
	replies := s.conn.Exec(context.Background(), st.sql)
	for replies.NextResult() {
		a.lines = append(a.lines, resultLines(replies.ResultReader(), st.ordered)...)
	}
	if a.err = replies.Close(); a.err != nil {
		a.lines, a.code = nil, disconnected
		if e, ok := errors.AsType[*pgconn.PgError](a.err); ok {
			a.code = pgerr.Code(e.Code)
		}
	}
	if s.conn.TxStatus() != 'I' {
		a.err = errors.Join(a.err, s.conn.Exec(context.Background(), "ROLLBACK").Close())
	}
	return a
}

func resultLines(reader *pgconn.ResultReader, ordered bool) []string {
	var header strings.Builder
	for _, field := range reader.FieldDescriptions() {
		fmt.Fprintf(&header, "%s:%d ", field.Name, min(field.DataTypeOID, types.FirstUserOID))
	}
	result := reader.Read()
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, value := range row {
			if value == nil {
				rows[i] += "NULL "
			} else {
				rows[i] += fmt.Sprintf("%q ", value)
			}
		}
	}
	if !ordered {
		slices.Sort(rows)
	}
	return slices.Concat([]string{header.String()}, rows, []string{result.CommandTag.String()})
}

func (a answer) refused() bool { return a.code == pgerr.FeatureNotSupported }

func (a answer) broke() bool { return a.code == pgerr.InternalError || a.code == disconnected }

// undecided reports whether PostgreSQL gave up, which says nothing about the right answer.
func (a answer) undecided() bool {
	return a.refused() || a.code == pgerr.QueryCanceled || a.code == pgerr.InternalError
}

func (a answer) agrees(other answer) bool {
	return a.code == other.code && slices.Equal(a.lines, other.lines)
}

// describeDifference shows both answers from the first line in which they differ.
func describeDifference(want, got answer) string {
	same := 0
	for same < min(len(want.lines), len(got.lines)) && want.lines[same] == got.lines[same] {
		same++
	}
	describe := func(a answer) string {
		if a.err != nil {
			return a.err.Error()
		}
		return fmt.Sprintf("%.300s", strings.Join(a.lines[same:], "| "))
	}
	return "PostgreSQL: " + describe(want) + "\npgflat:     " + describe(got)
}
