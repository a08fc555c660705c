package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// copiedColumns are tables without vectors, as the select lists that make their rows from i.
var copiedColumns = []struct{ name, list string }{
	{"plain columns", `i AS id, 'customer ' || i % 9973 AS customer, (i % 99991 * 0.01)::numeric(10, 2) AS price, i % 3 = 0 AS paid,
		timestamptz '2024-01-01' + i * interval '7 s' AS placed, md5(i::text)::uuid AS code`},
	{"short arrays", `i AS id, ARRAY[i, i % 7, 3 * i] AS numbers, ARRAY['tag ' || i % 7, 'new'] AS tags`},
	{"composite, interval", `i AS id, ROW(i % 99, 'street ' || i)::address AS home, i % 40 * interval '1 day 77.5 s' AS waited`},
}

// copySuite times COPY in both directions, with input that is encoded beforehand.
func copySuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(100_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	b.heading("COPY of "+d.String(), "Statement", "pgflat", "pgvector", "× pgvector")
	return b.copyBothWays(ctx, "", "items", func(e *engine) error { return e.createItems(ctx, d.dim) })
}

// narrowCopySuite does the same with tables that have no vectors.
func narrowCopySuite(ctx context.Context, b *bench) error {
	rows := b.scaled(300_000)
	b.heading(fmt.Sprint("COPY of ", rows, " narrow rows"), "Statement", "pgflat", "PostgreSQL", "× PostgreSQL")
	if err := b.doEverywhere(ctx, "CREATE TYPE address AS (number int, street text)"); err != nil {
		return err
	}
	for _, columns := range copiedColumns {
		create := func(e *engine, rows int) error {
			unlogged, _ := e.advantages(0)
			return e.do(ctx, fmt.Sprintf("DROP TABLE IF EXISTS copied; CREATE %s TABLE copied AS SELECT %s FROM generate_series(1, %d) i",
				unlogged, columns.list, rows))
		}
		if err := create(b.engines[0], rows); err != nil {
			return err
		}
		if err := b.copyBothWays(ctx, columns.name+", ", "copied", func(e *engine) error { return create(e, 0) }); err != nil {
			return err
		}
	}
	return b.doEverywhere(ctx, "DROP TABLE copied; DROP TYPE address")
}

// copyBothWays takes the rows that pgflat has in a table. create makes that table anew.
func (b *bench) copyBothWays(ctx context.Context, prefix, table string, create func(*engine) error) error {
	for _, format := range []string{"binary", "text"} {
		var data bytes.Buffer
		if err := b.engines[0].copyOut(ctx, table, format, &data); err != nil {
			return err
		}
		var in, out []time.Duration
		for _, e := range b.engines {
			inTime, outTime, err := e.timeCopy(ctx, table, format, data.Bytes(), b.rounds, create)
			if err != nil {
				return fmt.Errorf("%s, %s%s: %w", e.name, prefix, format, err)
			}
			in, out = append(in, inTime), append(out, outTime)
		}
		b.timesRow(prefix+format+" in", in)
		b.timesRow(prefix+format+" out", out)
	}
	return nil
}

// timeCopy fails unless the bytes that went in come out again.
func (e *engine) timeCopy(ctx context.Context, table, format string, data []byte, rounds int, create func(*engine) error) (in, out time.Duration, err error) {
	in, err = bestAfter(rounds, func() error { return create(e) }, func() error {
		_, err := e.PgConn().CopyFrom(ctx, bytes.NewReader(data), "COPY "+table+" FROM STDIN (FORMAT "+format+")")
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	echo := bytes.NewBuffer(make([]byte, 0, len(data)))
	out, err = bestOf(rounds, func() error {
		echo.Reset()
		return e.copyOut(ctx, table, format, echo)
	})
	if err == nil && !bytes.Equal(echo.Bytes(), data) {
		err = errors.New("the table does not hold what was copied into it")
	}
	return in, out, err
}

func (e *engine) copyOut(ctx context.Context, table, format string, w io.Writer) error {
	_, err := e.PgConn().CopyTo(ctx, w, "COPY "+table+" TO STDOUT (FORMAT "+format+")")
	return err
}
