//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func writeFiles(t *testing.T, folder string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

// newImage lays out a container in a temporary folder, with volumes at some paths below its home.
func newImage(t *testing.T, volumes ...string) image {
	root, err := os.MkdirTemp("", "image") // short enough for a socket's path
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })
	im := image{root + "/home", root, root + "/init", root + "/mountinfo"}
	mounts := "1 0 0:1 / / rw - overlay overlay rw\n"
	for _, volume := range append(volumes, "") {
		mounts += fmt.Sprintf("2 1 8:1 /volume %s rw - ext4 /dev/sda1 rw\n", filepath.Join(im.home, volume))
	}
	writeFiles(t, root, map[string]string{"mountinfo": mounts, "init/.keep": "", "home/.keep": ""})
	return im
}

// enter runs the entrypoint until the test ends. The channel yields its error if it stops sooner.
func enter(t *testing.T, im image, log io.Writer, args ...string) <-chan error {
	cmd := entrypointCommand(im)
	cmd.SetArgs(args)
	cmd.SetOut(t.Output())
	cmd.SetErr(log)
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() {
		result <- cmd.ExecuteContext(ctx)
		close(result)
	}()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-result)
	})
	return result
}

func eventually(t *testing.T, try func() error) {
	for deadline := time.Now().Add(time.Minute); try() != nil; time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), try())
	}
}

func TestContainerRunsItsScriptsUntilTheySucceedOnce(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	overTCP := "postgres://app@127.0.0.1:" + port + "/shop"
	options := []string{"postgres", "-c", "work_mem=7MB", "-p", port, "-h127.0.0.1"}

	im := newImage(t, "data")
	overSocket := fmt.Sprintf("host=%s port=%s user=app dbname=shop", im.sockets, port)
	setEnvironment(t, "app", "", "shop")
	t.Setenv("TZ", "Asia/Tokyo")
	t.Chdir(im.sockets)
	writeFiles(t, ".", map[string]string{
		"secret":         "sesame\r\n",
		"init/1.sql":     "CREATE TABLE t AS SELECT current_user || ' ' || current_setting('timezone') AS v",
		"init/2-wait.sh": `echo "$POSTGRES_PASSWORD" >waiting; until [ -e go ]; do sleep 0.01; done`,
		"init/3.sql":     "\nSELECT nothing",
	})
	t.Setenv("POSTGRES_PASSWORD_FILE", "secret")

	t.Run("failed first start", func(t *testing.T) {
		result := enter(t, im, t.Output(), options...)
		eventually(t, func() error { _, err := os.Stat("waiting"); return err })
		for _, url := range []string{overTCP, overSocket} {
			_, err := ask(url, "SELECT 'in'")
			require.ErrorContains(t, err, "dial")
		}
		writeFiles(t, ".", map[string]string{"go": ""})
		require.ErrorContains(t, <-result, `3.sql:2: ERROR: column "nothing" does not exist`)
		seen, _ := os.ReadFile("waiting")
		require.Equal(t, "sesame\n", string(seen))
	})
	writeFiles(t, ".", map[string]string{"init/3.sql": "INSERT INTO t VALUES ('mended')"})
	for i, name := range []string{"first start again", "restart"} {
		var log strings.Builder
		t.Run(name, func(t *testing.T) {
			enter(t, im, &log, options...)
			eventually(t, func() error { _, err := ask(overSocket, "SELECT 'in'"); return err })
			answer, err := ask(overTCP, "SELECT string_agg(v, ' ') || ' ' || current_setting('work_mem') FROM t")
			require.NoError(t, err)
			require.Equal(t, "app Asia/Tokyo mended 7MB", answer)
		})
		require.Equal(t, 2-i, strings.Count(log.String(), "database system is ready to accept connections"), log.String())
	}
}

func TestContainerKeepsItsDataInTheVolume(t *testing.T) {
	for _, c := range []struct{ volume, file, pgdata, want string }{
		{"", "", "", "data"},
		{"data", "", "data/", "data"},
		{"18/docker", "", "data", "18/docker"},
		{"backups", "", "data", "data"},
		{"data", "data/old/PG_VERSION", "data/new", "data/new"},
		{"", "data/pgflat.lock", "data", "data"},
		{"data", "", "18/docker", "would not keep the data"},
		{"", "18/docker/PG_VERSION", "data", "18/docker holds the files of a PostgreSQL server"},
		{"data", "data/PG_VERSION", "data", "data holds the files of a PostgreSQL server"},
		{"", "pgflat.lock", "data", "mount the volume where it was before"},
		{"data", "data/data/pgflat.lock", "data", "mount the volume where it was before"},
	} {
		im := newImage(t, c.volume)
		if c.file != "" {
			writeFiles(t, im.home, map[string]string{c.file: ""})
		}
		if c.pgdata != "" {
			c.pgdata = im.home + "/" + c.pgdata
		}
		folder, err := im.dataFolder(c.pgdata)
		if strings.Contains(c.want, " ") {
			require.ErrorContains(t, err, c.want, c)
		} else {
			require.NoError(t, err, c)
			require.Equal(t, filepath.Join(im.home, c.want), folder, c)
		}
	}
}

func TestOptionsOfPostgresBecomeSettings(t *testing.T) {
	settings, err := postgresSettings([]string{"-c", "a=1", "-cb=2", "-c c=3", "--d-e=4", "-N", "5", "-F"})
	require.NoError(t, err)
	require.Equal(t, []string{"a=1", "b=2", "c=3", "d-e=4", "max_connections=5", "fsync=off"}, settings)
	for _, option := range []string{"-c", "--single", "", "x"} {
		_, err := postgresSettings([]string{option})
		require.ErrorContains(t, err, "not supported")
	}
}

func TestArgumentsOfInitdbMustDescribePgflat(t *testing.T) {
	for _, arguments := range []string{"", "-EUTF8 --data-checksums", "--encoding=UTF-8 --locale C.UTF-8", "--lc-collate='C' --lc-ctype=en_US.utf8"} {
		require.NoError(t, checkInitdbArguments(arguments))
	}
	for _, arguments := range []string{"-E LATIN1", "--locale=en_US.UTF-8", "-E UTF8 --lc-collate en_US.utf8", "--icu-locale=sc", "--locale=C", "--lc-ctype POSIX"} {
		require.Error(t, checkInitdbArguments(arguments), arguments)
	}
}

func TestEntrypointBecomesAnyOtherCommand(t *testing.T) {
	output, err := process(t, nil, "entrypoint", "echo", "-n", "hello").Output()
	require.NoError(t, err)
	require.Equal(t, "hello", string(output))
}

func TestServeRefusesAnEnvironmentThatItCannotFollow(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, ".", map[string]string{"theirs/PG_VERSION": "18", "args": "--data-checksums -E UTF8 --locale=de_DE.utf8"})
	for environment, want := range map[string]string{
		"PGDATA=theirs":                       "theirs holds the files of a PostgreSQL server",
		"POSTGRES_DB=a POSTGRES_DB_FILE=args": "both POSTGRES_DB and POSTGRES_DB_FILE",
		"POSTGRES_PASSWORD_FILE=absent":       "POSTGRES_PASSWORD_FILE: open absent",
		"POSTGRES_INITDB_ARGS_FILE=args":      "has --locale=de_DE.utf8, but",
	} {
		output, err := process(t, strings.Fields(environment), "serve", "--listen", "127.0.0.1:0").CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), want)
	}
	left, _ := os.ReadDir("theirs")
	require.Len(t, left, 1)
}
