// Package script prepares a database from the files that people keep for that: SQL as psql reads it,
// pg_dump's plain format included, and shell scripts. It is a client like any other.
//
// Invariants:
//   - Statements are sent one by one, so each commits by itself unless the script opens a block.
//   - Each file starts in a new session, in the configured database.
//   - Every error names its file and, for SQL, its line.
//   - Memory grows with the longest statement, not with the file or the data of a COPY.
package script

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Run runs files in order, up to the first error. A folder stands for the scripts in it, in order of
// name. Notices and whatever the scripts print go to log; the rows of queries go nowhere.
func Run(ctx context.Context, config *pgconn.Config, log io.Writer, paths ...string) error {
	for _, path := range paths {
		files, err := filesOf(path)
		if err != nil {
			return err
		}
		for _, file := range files {
			run := runSQL
			if filepath.Ext(file) == ".sh" {
				run = runShell
			}
			if err := run(ctx, config, log, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// suffixes are those that PostgreSQL's image runs. The last two are listed to be refused, not skipped.
var suffixes = []string{".sql", ".sql.gz", ".sh", ".sql.xz", ".sql.zst"}

func filesOf(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := entry.Name()
		if name[0] != '.' && slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
			files = append(files, filepath.Join(path, name))
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(sortKey(a), sortKey(b)) })
	return files, err
}

// sortKey orders names as PostgreSQL's image does, whose locale is en_US: by their letters and
// digits, whatever the case.
func sortKey(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace(name))
}

// runShell runs a file that is executable, and has bash read any other.
func runShell(ctx context.Context, config *pgconn.Config, log io.Writer, path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	shell := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", `if [ -x "$0" ]; then exec "$0"; else . "$0"; fi`, absolute)
	shell.Env = append(Environment(config), "POSTGRES_USER="+config.User, "POSTGRES_DB="+config.Database)
	shell.Stdout, shell.Stderr = log, log
	if err := shell.Run(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Environment returns this process's environment, with libpq's variables set to reach a database.
func Environment(config *pgconn.Config) []string {
	return append(os.Environ(), "PGHOST="+config.Host, "PGPORT="+strconv.Itoa(int(config.Port)), "PGUSER="+config.User,
		"PGPASSWORD="+config.Password, "PGDATABASE="+config.Database, "PGSSLMODE=disable")
}
