package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const durableDim = 384

// durableSuite times writes that wait for the disk. TMPDIR should be on the same disk as PostgreSQL.
func durableSuite(ctx context.Context, inMemory *bench) error {
	b, _, err := inMemory.apart(ctx, setup{Folder: inMemory.scratch, Trust: true})
	if err != nil {
		return err
	}
	defer b.close()
	title := "Durable writes"
	for _, peer := range b.engines[1:] {
		syncs, err := peer.syncs(ctx)
		if err != nil {
			return err
		}
		if !syncs {
			title += " (pgvector does NOT sync)"
		}
	}
	d := clustered.draw(b.scaled(50_000), durableDim)
	tasks, err := b.durableTasks(ctx, d)
	if err != nil {
		return err
	}
	b.heading(title+", "+d.String(), "Work", "pgflat", "pgvector", "× pgvector")
	for _, task := range tasks {
		err := b.timeEach(task.name, func(e *engine) (time.Duration, error) { return task.time(ctx, e, b.rounds, d.rows) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) syncs(ctx context.Context) (syncs bool, err error) {
	err = e.QueryRow(ctx, "SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'").Scan(&syncs)
	return syncs, err
}

// A durableTask leaves the table kept with as many rows as the data set has.
type durableTask struct {
	name    string
	prepare string // is not timed
	run     func(ctx context.Context, e *engine) error
}

func (task durableTask) time(ctx context.Context, e *engine, rounds, rows int) (time.Duration, error) {
	best, err := bestAfter(rounds, func() error { return e.do(ctx, task.prepare) }, func() error { return task.run(ctx, e) })
	if err != nil {
		return 0, err
	}
	return best, expectRows(ctx, e.Conn, rows)
}

func expectRows(ctx context.Context, conn *pgx.Conn, want int) error {
	var rows int
	err := conn.QueryRow(ctx, "SELECT count(*) FROM kept").Scan(&rows)
	if err == nil && rows != want {
		err = fmt.Errorf("the table has %d rows instead of %d", rows, want)
	}
	return err
}

func (b *bench) durableTasks(ctx context.Context, d *dataset) (tasks []durableTask, err error) {
	if err := b.engines[0].loadItems(ctx, d); err != nil {
		return nil, err
	}
	create := fmt.Sprintf("DROP TABLE IF EXISTS kept; CREATE TABLE kept (id bigint PRIMARY KEY, embedding vector(%d), n int DEFAULT 0)", d.dim)
	for _, format := range []string{"binary", "text"} {
		var data bytes.Buffer
		if err := b.engines[0].copyOut(ctx, "items", format, &data); err != nil {
			return nil, err
		}
		tasks = append(tasks, durableTask{"COPY, " + format, create, func(ctx context.Context, e *engine) error {
			_, err := e.PgConn().CopyFrom(ctx, bytes.NewReader(data.Bytes()), "COPY kept (id, embedding) FROM STDIN (FORMAT "+format+")")
			return err
		}})
	}
	const insert = "INSERT INTO kept VALUES ($1, $2)"
	n := min(d.rows, 2000)
	removal := fmt.Sprintf("DELETE FROM kept WHERE id < %d", n)
	values := make([][][]byte, n)
	for id := range values {
		values[id] = [][]byte{binary.BigEndian.AppendUint64(nil, uint64(id)), appendVector(nil, d.row(id))}
	}
	each := func(name, prepare string, s statements) durableTask {
		s.values = values
		return durableTask{fmt.Sprintf("%d %s", n, name), prepare, s.run}
	}
	return append(tasks,
		durableTask{"clone, connect, write, drop", "", func(ctx context.Context, e *engine) error { return e.cycleClone(ctx, d.rows) }},
		each("pipelined upserts", "", statements{sql: insert + " ON CONFLICT (id) DO UPDATE SET embedding = excluded.embedding", depth: 100, clients: 1}),
		each("pipelined inserts", removal, statements{sql: insert, depth: 100, clients: 1}),
		each("single commits", removal, statements{sql: insert, depth: 1, clients: 1}),
		each("asynchronous commits", removal, statements{sql: insert, depth: 1, clients: 1, asynchronous: true}),
		each("commits, 8 clients", removal, statements{sql: insert, depth: 1, clients: 8}),
		each("key updates", "", statements{sql: "UPDATE kept SET n = n + 1 WHERE id = $1", depth: 1, clients: 1}),
		each("updates of one row, 8 clients", "", statements{sql: "UPDATE kept SET n = $1::bigint WHERE id = 0", depth: 1, clients: 8}),
		durableTask{"update of every row", "", func(ctx context.Context, e *engine) error { return e.do(ctx, "UPDATE kept SET n = n + 1") }},
		durableTask{"update of every tenth row", "", func(ctx context.Context, e *engine) error {
			return e.do(ctx, "UPDATE kept SET n = n + 1 WHERE id % 10 = 0")
		}},
		each("key lookups", "", statements{sql: "SELECT n FROM kept WHERE id = $1", depth: 1, clients: 1}),
	), nil
}

// statements runs sql for each pair of values: a row's id as $1, and its vector as $2. Each must
// affect one row. Each client commits after depth of them, which it sends without waiting.
type statements struct {
	sql            string
	values         [][][]byte
	depth, clients int
	asynchronous   bool
}

func (s statements) run(ctx context.Context, e *engine) error {
	failures := make([]error, s.clients)
	var group sync.WaitGroup
	for client := range s.clients {
		group.Go(func() {
			config := e.Config()
			if s.asynchronous {
				config.RuntimeParams["synchronous_commit"] = "off"
			}
			conn, err := pgx.ConnectConfig(ctx, config)
			if err == nil {
				defer conn.Close(ctx)
				err = s.send(ctx, conn.PgConn(), len(s.values)*client/s.clients, len(s.values)*(client+1)/s.clients)
			}
			failures[client] = err
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func (s statements) send(ctx context.Context, conn *pgconn.PgConn, from, to int) error {
	if _, err := conn.Prepare(ctx, "s", s.sql, nil); err != nil {
		return err
	}
	for ; from < to; from += s.depth {
		var batch pgconn.Batch
		for _, values := range s.values[from:min(from+s.depth, to)] {
			batch.ExecPrepared("s", values[:strings.Count(s.sql, "$")], []int16{pgx.BinaryFormatCode}, nil)
		}
		results, err := conn.ExecBatch(ctx, &batch).ReadAll()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(results, func(r *pgconn.Result) bool { return r.CommandTag.RowsAffected() != 1 }) {
			return errors.New("a statement missed its row")
		}
	}
	return nil
}

// cycleClone does what a test with a database of its own does.
func (e *engine) cycleClone(ctx context.Context, rows int) error {
	config := e.Config()
	config.Database += "_clone"
	if _, err := e.Exec(ctx, "CREATE DATABASE "+config.Database+" TEMPLATE "+e.Config().Database); err != nil {
		return err
	}
	clone, err := pgx.ConnectConfig(ctx, config)
	if err == nil {
		var tag pgconn.CommandTag
		if tag, err = clone.Exec(ctx, fmt.Sprintf("UPDATE kept SET n = 1 WHERE id = %d", rows-1)); err == nil && tag.RowsAffected() != 1 {
			err = errors.New("the clone lacks a row")
		}
		err = errors.Join(err, clone.Close(ctx))
	}
	_, dropped := e.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+config.Database+" WITH (FORCE)")
	return errors.Join(err, dropped)
}
