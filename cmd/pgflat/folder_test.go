package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// run runs a command that ends by itself.
func run(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(io.Discard)
	err := root.ExecuteContext(t.Context())
	return strings.TrimSpace(out.String()), err
}

func TestServeKeepsItsDataAndPassword(t *testing.T) {
	setEnvironment(t, "", "", "")
	t.Chdir(t.TempDir())
	_, err := run(t, "url")
	require.ErrorContains(t, err, "no server has run")
	serve := func(t *testing.T) (output, url, address string) {
		output, address = start(t, `address=\S+`, "serve", "--listen", "127.0.0.1:0")
		url, err := run(t, "url")
		require.NoError(t, err)
		return output, url, strings.TrimPrefix(address, "address=")
	}
	var credentials string
	t.Run("first start", func(t *testing.T) {
		output, url, address := serve(t)
		require.Contains(t, output, url)
		credentials, _, _ = strings.Cut(url, "@")
		_, err := ask(url, "CREATE TABLE t (word text DEFAULT 'kept')")
		require.ErrorContains(t, err, "no rows")
		_, err = ask(url, "INSERT INTO t DEFAULT VALUES RETURNING word")
		require.NoError(t, err)
		_, err = ask("postgres://postgres:wrong@"+address, "SELECT 'in'")
		require.ErrorContains(t, err, "28P01")
		_, err = run(t, "serve", "--listen", "127.0.0.1:0")
		require.ErrorContains(t, err, "another server is using")
		paths, _ := filepath.Glob(defaultFolder + "/*")
		for _, path := range append(paths, defaultFolder) {
			info, err := os.Stat(path)
			require.NoError(t, err)
			require.Zero(t, info.Mode().Perm()&0o077, path)
		}
	})
	t.Run("second start", func(t *testing.T) {
		output, url, _ := serve(t)
		require.NotContains(t, output, credentials)
		require.Contains(t, url, credentials+"@")
		word, err := ask(url, "SELECT word FROM t")
		require.NoError(t, err)
		require.Equal(t, "kept", word)
	})
	t.Run("trust", func(t *testing.T) {
		t.Setenv("POSTGRES_HOST_AUTH_METHOD", "trust")
		_, _, address := serve(t)
		_, err := ask("postgres://postgres@"+address, "SELECT word FROM t")
		require.NoError(t, err)
	})
}

func TestServeLeavesOtherFoldersAlone(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o600))
	_, err := run(t, "serve", "--data", folder, "--listen", "127.0.0.1:0")
	require.ErrorContains(t, err, "neither empty nor a pgflat data folder")
}

func TestAPasswordFromAlterRoleLastsUntilTheVariableChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct{ variable, inForce, sql string }{
		{"first", "first", "ALTER ROLE postgres PASSWORD 'altered'"}, {"first", "altered", ""}, {"second", "second", ""},
	} {
		t.Run(step.inForce, func(t *testing.T) {
			setEnvironment(t, "", step.variable, "")
			_, address := start(t, `address=\S+`, "serve", "--listen", "127.0.0.1:0")
			_, err := ask("postgres://postgres:"+step.inForce+"@"+strings.TrimPrefix(address, "address="), step.sql)
			require.ErrorContains(t, err, "no rows")
		})
	}
}
