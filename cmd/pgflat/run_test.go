//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// process returns the command as a process of its own, which has only the given variables and PATH.
func process(t *testing.T, environment []string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(environment, beServer+"=1", "PATH="+os.Getenv("PATH"))
	return cmd
}

// converse starts a shell script under "pgflat run", and returns once that has printed a line.
func converse(t *testing.T, environment []string, script string, flags ...string) (cmd *exec.Cmd, line string, in io.WriteCloser, out io.Reader) {
	cmd = process(t, environment, append(append([]string{"run"}, flags...), "sh", "-c", script)...)
	cmd.Stderr = t.Output()
	in, _ = cmd.StdinPipe()
	pipe, _ := cmd.StdoutPipe()
	require.NoError(t, cmd.Start())
	lines := bufio.NewReader(pipe)
	line, err := lines.ReadString('\n')
	require.NoError(t, err)
	return cmd, strings.TrimSpace(line), in, lines
}

func TestRunServesItsCommandAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	require.NoError(t, os.WriteFile("a.sql", []byte("CREATE TABLE t AS SELECT 'from a' AS v"), 0o600))
	inherited := []string{"TMPDIR=" + folder, "HOME=" + folder, "PGHOSTADDR=127.0.0.2", "PGSERVICE=absent", "PGSSLMODE=require",
		"PGSSLNEGOTIATION=direct", "PGUSER=other", "PGTARGETSESSIONATTRS=standby", "DATABASE_URL=other", "PGAPPNAME=kept"}
	cmd, line, in, out := converse(t, inherited, `
		echo "$DATABASE_URL|host=$PGHOST port=$PGPORT user=$PGUSER password=$PGPASSWORD dbname=$PGDATABASE|$PGSSLMODE$PGHOSTADDR$PGSERVICE $PGAPPNAME"
		cat`, "--init", "a.sql")
	fields := strings.Split(line, "|")
	require.Equal(t, "disable kept", fields[2])
	for _, url := range fields[:2] {
		value, err := ask(url, "SELECT v FROM t")
		require.NoError(t, err)
		require.Equal(t, "from a", value)
	}
	_, err := ask(fields[1]+" password=wrong", "SELECT 'in'")
	require.ErrorContains(t, err, "28P01")

	fmt.Fprint(in, "typed")
	require.NoError(t, in.Close())
	echoed, _ := io.ReadAll(out)
	require.Equal(t, "typed", string(echoed))
	require.NoError(t, cmd.Wait())
	left, _ := os.ReadDir(folder)
	require.Len(t, left, 1)
}

func TestRunExitsAsAShellWould(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("bad.sql", []byte("\nSELECT 1/0"), 0o600))
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"--", "echo", "--init", "--help"}, 0, "^--init --help\n$"},
		{[]string{"sh", "-c", "exit 3"}, 3, "^$"},
		{[]string{"sh", "-c", "kill -9 $$"}, 137, "^$"},
		{[]string{"no-such-command"}, 127, "no-such-command: command not found"},
		{[]string{"./absent"}, 127, "no such file"},
		{[]string{"./bad.sql"}, 126, "permission denied"},
		{[]string{"--init", "bad.sql", "echo", "ran"}, 1, "^Error: bad.sql:2: ERROR: division by zero.*\n$"},
		{nil, 1, "name a command"},
	} {
		cmd := process(t, nil, append([]string{"run"}, c.args...)...)
		output, _ := cmd.CombinedOutput()
		require.Regexp(t, c.output, string(output), c.args)
		require.Equal(t, c.status, cmd.ProcessState.ExitCode(), c.args)
	}
}

func TestRunForwardsSignalsAndServesUntilTheCommandEnds(t *testing.T) {
	cmd, url, in, out := converse(t, nil, `trap 'echo got' INT TERM USR1; echo $DATABASE_URL; while kill -0 $PPID; do sleep 0.01; done`)
	defer in.Close()
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1} {
		require.NoError(t, cmd.Process.Signal(signal))
		_, err := fmt.Fscanf(out, "got\n")
		require.NoError(t, err)
		_, err = ask(url, "SELECT 'still up'")
		require.NoError(t, err)
	}
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	require.EqualError(t, cmd.Wait(), "exit status 129")
}

func TestKillingRunKillsItsCommand(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can")
	}
	cmd, _, _, out := converse(t, nil, "echo started; exec sleep 600")
	require.NoError(t, cmd.Process.Kill())
	_, err := io.ReadAll(out) // ends when the command does
	require.NoError(t, err)
	require.Error(t, cmd.Wait())
}
