package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/pgflattest"
)

func TestImportFindsTheDatabaseInTheEnvironment(t *testing.T) {
	url, path := pgflattest.Database(t), filepath.Join(t.TempDir(), "docs.csv")
	t.Setenv("DATABASE_URL", url)
	require.NoError(t, os.WriteFile(path, []byte("ID;Embedding\n1;[0.5 1]\n"), 0o600))
	output, err := run(t, "import", path, "--table", "docs")
	require.NoError(t, err)
	require.Equal(t, "CREATE TABLE docs (\n  id bigint,\n  embedding vector(2)\n);\nRows loaded into docs: 1", output)
	row, err := ask(url, "SELECT docs::text FROM docs")
	require.NoError(t, err)
	require.Equal(t, `(1,"[0.5,1]")`, row)

	_, err = run(t, "recall", "--table", "docs", "--column", "embedding")
	require.ErrorContains(t, err, "miss nothing")
	_, err = run(t, "recall", "--table", "docs", "--column", `"id"`)
	require.ErrorContains(t, err, "docs.id has the type bigint")
}

func TestThePasswordIsNeverPrinted(t *testing.T) {
	for _, url := range []string{
		"postgres://me:hunter2@127.0.0.1:port/db",
		"postgres://me:hunter2/x@127.0.0.1:port/db",
		"postgres://me:hunter2@127.0.0.1/db?sslmode=sometimes",
		"password='hunter2",
		pgflattest.Database(t) + "&password=hunter2&user=nobody",
	} {
		output, err := run(t, "recall", "--url", url, "--table", "docs", "--column", "embedding")
		require.Error(t, err)
		require.NotContains(t, output+err.Error(), "hunter2")
	}
}
