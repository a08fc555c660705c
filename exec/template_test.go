package exec

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/exec/backend"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/types"
)

// deafClient takes results and drops them.
type deafClient struct{ Client }

func (deafClient) Describe([]statement.Column, portal.Formats)             {}
func (deafClient) Rows(*types.Context, *types.Batch, portal.Formats) error { return nil }
func (deafClient) Complete(string)                                         {}

// No client can tell whether a template is used, so tests/sql checks only that none changes an answer.
func TestWhichQueriesGetATemplate(t *testing.T) {
	engine, err := NewEngine("owner", DefaultDatabase)
	require.NoError(t, err)
	s, err := engine.Connect(t.Context(), backend.Startup{User: "owner", Database: DefaultDatabase}, deafClient{})
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Query(`CREATE EXTENSION vector;
		CREATE TABLE t (id bigint PRIMARY KEY, parent int, name varchar(9), doc jsonb, v vector(2));
		CREATE TABLE parents (id int PRIMARY KEY, active bool);
		INSERT INTO t SELECT i, i FROM generate_series(10, 20000) i;
		INSERT INTO parents SELECT i, true FROM generate_series(1, 20000) i`))
	// The default's constant has the offset that the number of a sort key will have.
	const sorted = "INSERT INTO d (a, b) SELECT id, parent FROM t WHERE id = 10 ORDER BY "
	require.NoError(t, s.Query(fmt.Sprintf("%-*s7)", len(sorted), "CREATE TABLE d (a int, b int, c int DEFAULT")))
	for format, wanted := range map[string]bool{
		"SELECT name FROM t WHERE id = %d":                                                       true,
		"SELECT name FROM t WHERE doc ->> 'k' = 'it''s %d' AND id = -7":                          true,
		"SELECT id FROM t ORDER BY v <=> '[%d,1]' LIMIT 10":                                      true,
		"INSERT INTO t (id, name) VALUES (%[1]d, 'n%[1]d') RETURNING id":                         true,
		"UPDATE t SET parent = parent + %d.5 WHERE id = 10":                                      true,
		"SELECT name FROM t JOIN parents p ON p.id = parent WHERE t.id = %d AND p.active = true": true,
		"SELECT count(*) FROM t JOIN parents p ON p.id = parent WHERE t.id > %d":                 true,
		"SELECT id, parent, name FROM t WHERE id = 10 ORDER BY %d":                               false,
		sorted + "%d":           false,
		"SELECT 1 WHERE 0 = %d": false,
	} {
		for n := range 2 {
			require.NoError(t, s.Query(fmt.Sprintf(format, 1+n)))
		}
		require.Equal(t, wanted, s.templates.Match(fmt.Sprintf(format, 3)), format)
	}
}
