package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const entriesTable = `DROP TABLE IF EXISTS entries;
	CREATE %s TABLE entries (id bigserial PRIMARY KEY, slug text UNIQUE, meta jsonb, embedding vector(384) %s, created timestamptz DEFAULT now())`

// An insertStyle is how an ORM writes many rows: as lists of VALUES, with every value as text.
type insertStyle struct {
	name     string
	rows     int // in a statement
	literals bool
	suffix   string
}

var insertStyles = []insertStyle{
	{name: "1 row, parameters", rows: 1},
	{name: "100 rows, parameters", rows: 100},
	{name: "1000 rows, parameters", rows: 1000},
	{name: "one statement, parameters", rows: math.MaxUint16 / 3},
	{name: "100 rows, literals", rows: 100, literals: true},
	{name: "1000 rows, literals", rows: 1000, literals: true},
	{name: "100 rows, upsert", rows: 100, suffix: " ON CONFLICT (slug) DO UPDATE SET embedding = excluded.embedding"},
}

type insert struct {
	sql    string
	params [][]byte
}

// insertsSuite times loading a table by unprepared statements, which are put together beforehand.
func insertsSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(10_000), 384)
	rows := make([][]string, d.rows)
	for i := range rows {
		rows[i] = []string{"entry " + strconv.Itoa(i), fmt.Sprintf(`{"source": "crawl", "page": %d}`, i), vectorText(d.row(i))}
	}
	b.heading("INSERT of "+d.String(), "Statement", "pgflat", "pgvector", "× pgvector")
	for _, style := range insertStyles {
		var inserts []insert
		for group := range slices.Chunk(rows, style.rows) {
			inserts = append(inserts, style.statement(group))
		}
		if err := b.compare(style.name, func(e *engine, _ int) (int64, error) { return e.loadEntries(ctx, inserts) }); err != nil {
			return err
		}
	}
	return nil
}

func (s insertStyle) statement(rows [][]string) (in insert) {
	tuples := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for k, value := range row {
			if cells[k] = "'" + value + "'"; !s.literals {
				in.params = append(in.params, []byte(value))
				cells[k] = "$" + strconv.Itoa(len(in.params))
			}
		}
		tuples[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	in.sql = "INSERT INTO entries (slug, meta, embedding) VALUES " + strings.Join(tuples, ", ") + s.suffix + " RETURNING id"
	return in
}

// loadEntries returns a digest of what the statements return, and of a sample of what they store.
func (e *engine) loadEntries(ctx context.Context, inserts []insert) (sum int64, err error) {
	unlogged, storage := e.advantages(384)
	if _, err := e.Exec(ctx, fmt.Sprintf(entriesTable, unlogged, storage)); err != nil {
		return 0, err
	}
	sample := insert{sql: "SELECT slug, meta, embedding FROM entries ORDER BY id DESC LIMIT 10"}
	for _, in := range append(slices.Clip(inserts), sample) {
		one, err := digest(e.PgConn().ExecParams(ctx, in.sql, in.params, nil, nil, nil), inOrder)
		if sum += one; err != nil {
			return 0, err
		}
	}
	return sum, nil
}
