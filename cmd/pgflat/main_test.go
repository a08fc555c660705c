package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// start runs a command until the test ends. It returns the output up to a match of pattern, and the match.
func start(t *testing.T, pattern string, args ...string) (output, match string) {
	reader, writer := io.Pipe()
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(writer)
	root.SetErr(writer)
	done := make(chan error, 1)
	go func() {
		done <- root.ExecuteContext(t.Context())
		_ = writer.Close()
	}()
	t.Cleanup(func() { require.NoError(t, <-done) })
	defer reader.Close()
	for lines := bufio.NewScanner(reader); match == "" && lines.Scan(); {
		output += lines.Text() + "\n"
		match = regexp.MustCompile(pattern).FindString(lines.Text())
	}
	require.NotEmpty(t, match, output)
	return output, match
}

func ask(url, sql string) (answer string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, sql).Scan(&answer)
	return answer, err
}

func setEnvironment(t *testing.T, user, password, database string) {
	t.Setenv("PGDATA", "")
	t.Setenv("POSTGRES_USER", user)
	t.Setenv("POSTGRES_PASSWORD", password)
	t.Setenv("POSTGRES_DB", database)
}

func TestDemoSearchesAndKeepsServing(t *testing.T) {
	output, url := start(t, `postgres://\S+`, "demo")
	// (0.7*0.8 + 0.8*0.7) / 1.13, then (0.4*0.8 + 0.9*0.7) / sqrt(0.97 * 1.13)
	require.Regexp(t, `0\.991 .* stolen laptop.*\n.* 0\.907 .* encrypted`, output)
	count, err := ask(url, "SELECT count(*)::text FROM handbook")
	require.NoError(t, err)
	require.Equal(t, "12", count)
}

func TestServeFollowsTheEnvironment(t *testing.T) {
	for _, c := range []struct{ user, password, database, accepted, want, refused, code string }{
		{"", "", "", "postgres@%/postgres", "postgres postgres", "alice@%/postgres", "28000"},
		{"alice", "sésame", "", "alice:s%C3%A9same@%/alice", "alice alice", "alice:sesame@%/alice", "28P01"},
		{"", "secret", "shop", "postgres:secret@%/shop", "postgres shop", "postgres:secret@%/other", "3D000"},
	} {
		setEnvironment(t, c.user, c.password, c.database)
		_, address := start(t, `127\.0\.0\.1:\d+`, "serve", "--memory", "--listen", "127.0.0.1:0")
		url := func(form string) string { return "postgres://" + strings.Replace(form, "@%", "@"+address, 1) }
		who, err := ask(url(c.accepted), "SELECT current_user || ' ' || current_database()")
		require.NoError(t, err)
		require.Equal(t, c.want, who)
		_, err = ask(url(c.refused), "SELECT 'in'")
		require.ErrorContains(t, err, c.code)
	}
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	setEnvironment(t, "", "", "")
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	for args, want := range map[string]string{
		"serve --memory --data here":                      "[data memory]",
		"serve --memory --listen 5432":                    "--listen needs HOST:PORT",
		"serve --memory --listen :0":                      "set POSTGRES_PASSWORD",
		"serve --memory --listen 0.0.0.0:0":               "set POSTGRES_PASSWORD",
		"serve --memory --listen " + busy.Addr().String(): "choose another address with --listen",
	} {
		_, err := run(t, strings.Fields(args)...)
		require.ErrorContains(t, err, want, args)
	}
}
