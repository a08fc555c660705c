package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pgflat/pgflat/pgflattest"
)

const firstQuery = "SELECT 1"

// startSuite times what a test suite waits for: a server of its own, and a database for each test.
func startSuite(ctx context.Context, b *bench) error {
	b.heading("Start", "Task", "pgflat", "PostgreSQL", "× faster")
	if b.programs != "" {
		times, err := timeStarts(ctx, b)
		if err != nil {
			return err
		}
		b.timesRow("start, first query, stop", times)
	}
	times, err := timeClones(ctx, b)
	if err != nil {
		return err
	}
	b.timesRow("clone a migrated database", times)
	return nil
}

// timeStarts has psql ask both servers, so each time includes that of one client.
func timeStarts(ctx context.Context, b *bench) ([]time.Duration, error) {
	pgflat, psql := filepath.Join(b.scratch, "pgflat"), filepath.Join(b.programs, "psql")
	if err := runProgram(ctx, "go", "build", "-o", pgflat, "github.com/pgflat/pgflat/cmd/pgflat"); err != nil {
		return nil, err
	}
	ours, err := bestOf(b.rounds, func() error { return runProgram(ctx, pgflat, "run", "--", psql, "-Xc", firstQuery) })
	if err != nil {
		return nil, err
	}
	theirs, err := bestOf(b.rounds, func() error {
		return inScratchFolder(func(folder string) error { return startPostgreSQL(ctx, b.programs, folder) })
	})
	return []time.Duration{ours, theirs}, err
}

// startPostgreSQL goes as fast as a test's set-up could: without syncs, and without pg_ctl's polling.
func startPostgreSQL(ctx context.Context, programs, folder string) error {
	var asOwner []string
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		const nobody = 65534
		asOwner = strings.Fields(fmt.Sprintf("setpriv --reuid %[1]d --regid %[1]d --clear-groups", nobody))
		if err := os.Chown(folder, nobody, nobody); err != nil {
			return err
		}
	}
	initdb := append(asOwner, filepath.Join(programs, "initdb"), "--no-sync", "--auth=trust", "--username=postgres", folder)
	if err := runProgram(ctx, initdb[0], initdb[1:]...); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	postgres := append(asOwner, filepath.Join(programs, "postgres"), "-D", folder, "-k", folder, "-h", "", "-F")
	server := exec.CommandContext(ctx, postgres[0], postgres[1:]...)
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGQUIT) }
	err := server.Start()
	for err == nil && runProgram(ctx, filepath.Join(programs, "psql"), "-h", folder, "-U", "postgres", "-Xc", firstQuery) != nil {
		err = ctx.Err()
	}
	stop()
	_ = server.Wait() // which reports the stop
	return err
}

func runProgram(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// migration makes twenty tables of a thousand rows.
const migration = `CREATE EXTENSION IF NOT EXISTS vector;
DO $$ BEGIN FOR i IN 1..20 LOOP
	EXECUTE format('CREATE TABLE t%1$s (id serial PRIMARY KEY, embedding vector(32));
		INSERT INTO t%1$s (embedding) SELECT array_fill(n, ARRAY[32])::vector FROM generate_series(1, 1000) n', i);
END LOOP; END $$`

func migrate(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, migration)
	return errors.Join(err, conn.Close(ctx))
}

// pretendTest is as much of a test as pgflattest needs. Its databases are never dropped.
type pretendTest struct{ testing.TB }

func (pretendTest) Helper()                           {}
func (pretendTest) Cleanup(func())                    {}
func (pretendTest) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func timeClones(ctx context.Context, b *bench) ([]time.Duration, error) {
	template := pgflattest.FromFunc(func(url string) error {
		config, err := pgx.ParseConfig(url)
		if err != nil {
			return err
		}
		return migrate(ctx, config)
	})
	url := template.Database(pretendTest{})
	ours, _ := bestOf(b.rounds, func() error { url = template.Database(pretendTest{}); return nil })
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if err := conn.QueryRow(ctx, "SELECT FROM t20 WHERE id = 1000").Scan(); err != nil || b.peerURL == "" {
		return []time.Duration{ours}, err
	}
	theirs, err := timePeerClones(ctx, b, b.engines[1])
	return []time.Duration{ours, theirs}, err
}

func timePeerClones(ctx context.Context, b *bench, peer *engine) (time.Duration, error) {
	var names []string
	create := func(template string) error {
		name := fmt.Sprintf("%s_%d", peer.Config().Database, len(names))
		names = append(names, name)
		_, err := peer.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template)
		return err
	}
	defer func() {
		for _, name := range names {
			_, _ = peer.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name)
		}
	}()
	if err := create("template0"); err != nil {
		return 0, err
	}
	config := peer.Config()
	config.Database = names[0]
	if err := migrate(ctx, config); err != nil {
		return 0, err
	}
	return bestOf(b.rounds, func() error { return create(names[0]) })
}
