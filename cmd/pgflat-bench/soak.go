package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	soakClients = 16
	soakPeriods = 15
)

var chores = []action{
	{1, (*client).reconnect}, {1, (*client).migrate}, {1, (*client).useTemporary}, {1, (*client).prepareAnew}, {1, (*client).changeMind},
}

// soakSuite keeps a durable pgflat busy on data of constant size. Whatever grows is a leak.
func soakSuite(ctx context.Context, inProcess *bench) error {
	b, pid, err := inProcess.apart(ctx, setup{Folder: inProcess.scratch, Trust: true})
	if err != nil {
		return err
	}
	defer b.close()
	d := clustered.draw(max(b.scaled(50_000), 10), crowdDim)
	all, err := b.engines[0].gather(ctx, d, soakClients)
	if err != nil {
		return err
	}

	b.heading(fmt.Sprintf("%d clients for %s, durable, %s", soakClients, b.duration, d),
		"After", "A second", "Median", "p99", "Slowest", "CPU each", "Resident", "Of it, heap", "Folder")
	mix, period := slices.Concat(readsAndWrites, searches, chores), b.duration/soakPeriods
	var elapsed time.Duration
	for range soakPeriods {
		busy := processorTime(pid)
		times, rate, err := all.work(ctx, mix, period)
		if err != nil {
			return errors.Join(err, all.disperse(ctx))
		}
		elapsed += period
		b.row(elapsed.Round(time.Millisecond).String(), fmt.Sprintf("%.0f", rate),
			milliseconds(times.percentile(50)), milliseconds(times.percentile(99)), milliseconds(times.percentile(100)),
			fmt.Sprintf("%d µs", (processorTime(pid)-busy).Microseconds()/int64(len(times))), memoryOf(pid, "VmRSS"), memoryOf(pid, "RssAnon"), fmt.Sprintf("%d MB", folderBytes(inProcess.scratch)>>20))
	}
	return all.disperse(ctx)
}

// memoryOf returns a measure from a process's status, which only Linux has.
func memoryOf(pid int, measure string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), measure+":")
	var kilobytes int
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return ""
	}
	return fmt.Sprintf("%d MB", kilobytes>>10)
}

// processorTime returns what a process has used, or zero except on Linux. Unlike a latency, it does not
// depend on what else the machine does.
func processorTime(pid int) (total time.Duration) {
	const userTicks, tick = 11, 10 * time.Millisecond // counted from the end of the name; system ticks follow
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if _, rest, found := strings.Cut(string(stat), ") "); found {
		for _, field := range strings.Fields(rest)[userTicks:][:2] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// folderBytes passes over the files that the server removes meanwhile.
func folderBytes(folder string) (bytes int64) {
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// fresh returns a name that has never been used.
func (c *client) fresh() string { return fmt.Sprintf("scratch_%d_%d", c.number, c.done) }

func (c *client) reconnect(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, c.Config())
	if err == nil {
		err = c.Close(ctx)
		c.Conn = conn
	}
	return err
}

func (c *client) migrate(ctx context.Context) error {
	return errors.Join(
		c.expect(ctx, 10, fmt.Sprintf(`CREATE TABLE %[1]s (id serial PRIMARY KEY, n int); INSERT INTO %[1]s (n) SELECT generate_series(1, 10);
			ALTER TABLE %[1]s ADD note text; CREATE INDEX ON %[1]s (n); UPDATE %[1]s SET note = 'seen'`, c.fresh())),
		c.expect(ctx, 0, "DROP TABLE "+c.fresh()))
}

// useTemporary leaves its table to the end of the session.
func (c *client) useTemporary(ctx context.Context) error {
	return c.expect(ctx, 10, "CREATE TEMP TABLE "+c.fresh()+" AS SELECT id, embedding FROM docs WHERE id < 10")
}

// prepareAnew leaves its statement to the end of the session.
func (c *client) prepareAnew(ctx context.Context) error {
	return c.expect(ctx, 1, fmt.Sprintf("PREPARE %[1]s AS SELECT hits + %d FROM docs WHERE id = $1; EXECUTE %[1]s(1)", c.fresh(), c.done))
}

func (c *client) changeMind(ctx context.Context) error {
	return c.expect(ctx, 0, fmt.Sprintf("BEGIN; SAVEPOINT s; DELETE FROM docs WHERE id = %d; ROLLBACK TO s; NOTIFY %s; COMMIT", c.IntN(c.d.rows), c.fresh()))
}
