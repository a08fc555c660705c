package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const beServer = "PGFLAT_TEST_BE_SERVER"

// TestMain lets the test binary stand in for the command, so that there is a process to kill.
func TestMain(m *testing.M) {
	if os.Getenv(beServer) != "" {
		main()
		return
	}
	m.Run()
}

// launch starts a server. Its url function waits until it listens.
func launch(t *testing.T, folder string) (url func() string, kill func()) {
	server := exec.CommandContext(t.Context(), os.Args[0], "serve", "--data", folder, "--listen", "127.0.0.1:0")
	server.Env = []string{beServer + "=1", "POSTGRES_HOST_AUTH_METHOD=trust"}
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	url = func() string {
		lines, output := bufio.NewScanner(log), ""
		for lines.Scan() {
			if match := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(lines.Text()); match != nil {
				return "postgres://postgres@" + match[1] + "/postgres"
			}
			output += lines.Text() + "\n"
		}
		require.FailNow(t, "the server did not start", output)
		return ""
	}
	return url, func() {
		require.NoError(t, server.Process.Kill())
		require.Error(t, server.Wait())
	}
}

// rowsOfWriter is how many rows each writer replaces in a transaction: enough for a segment file, or
// few enough for the log.
var rowsOfWriter = []int{1, 30, 1100}

// write replaces a writer's rows with their next generation until it fails, and counts its commits.
func write(t *testing.T, url string, writer int, generation *int, progress func()) {
	conn, err := pgx.Connect(t.Context(), url)
	for err == nil {
		_, err = conn.Exec(t.Context(), fmt.Sprintf(`DELETE FROM items WHERE writer = %[1]d;
			INSERT INTO items (writer, generation, embedding)
			SELECT %[1]d, %[2]d, array_fill(%[2]d, ARRAY[40])::vector FROM generate_series(1, %[3]d)`,
			writer, *generation+1, rowsOfWriter[writer]))
		if err != nil {
			break
		}
		if *generation++; *generation%7 == 0 && writer == 2 {
			progress()
			_, err = conn.Exec(t.Context(), "CHECKPOINT")
		}
	}
	progress()
	require.NotRegexp(t, "SQLSTATE", err.Error())
}

func TestKillingTheServerLosesNoCommit(t *testing.T) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	pause := func() { time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond) }
	generations := make([]int, len(rowsOfWriter))
	for round := range 6 {
		listening, kill := launch(t, folder)
		url := listening()
		conn, err := pgx.Connect(t.Context(), url)
		require.NoError(t, err)
		_, err = conn.Exec(t.Context(), `CREATE EXTENSION IF NOT EXISTS vector;
			CREATE TABLE IF NOT EXISTS items (id serial PRIMARY KEY, writer int, generation int, embedding vector(40))`)
		require.NoError(t, err)
		var writers sync.WaitGroup
		busy := make(chan struct{})
		progress := sync.OnceFunc(func() { close(busy) })
		for writer, rows := range rowsOfWriter {
			var count, whole, generation int
			require.NoError(t, conn.QueryRow(t.Context(), `
				SELECT count(*), count(*) FILTER (WHERE embedding = array_fill(newest, ARRAY[40])::vector), coalesce(max(newest), 0)
				FROM items, (SELECT max(generation) AS newest FROM items WHERE writer = $1) AS g WHERE writer = $1`,
				writer).Scan(&count, &whole, &generation))
			// The commit that was under way may have made it.
			require.Contains(t, []int{generations[writer], generations[writer] + 1}, generation, "round %d", round)
			require.Equal(t, []int{rows * min(generation, 1), count}, []int{count, whole}, "round %d", round)
			generations[writer] = generation
			writers.Go(func() { write(t, url, writer, &generations[writer], progress) })
		}
		<-busy
		pause()
		kill()
		writers.Wait()

		_, kill = launch(t, folder) // and once more, while it recovers
		pause()
		kill()
	}
}
