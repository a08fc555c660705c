package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

const statementsSchema = `CREATE TABLE teams (id int PRIMARY KEY, name text, plan text, active bool, created timestamptz DEFAULT now());
	CREATE TABLE members (id serial PRIMARY KEY, team int REFERENCES teams, name text, email varchar(200) UNIQUE, password text,
		staff bool, age int, balance numeric(12, 2), meta jsonb, embedding vector(3), created timestamptz DEFAULT now());
	CREATE INDEX ON members (team); CREATE TABLE seeds (id int, name text);
	INSERT INTO teams SELECT n, 'team ' || n FROM generate_series(1, 10) n;
	INSERT INTO members (team, email, age, embedding) SELECT 1 + n % 10, n, n, ARRAY[n, 1, 2] FROM generate_series(1, 200) n; ANALYZE`

const memberColumns = `m.id, m.team, m.name, m.email, m.password, m.staff, m.age, m.balance, m.meta, m.created`

// testStatements are what one test of an application might send.
var testStatements = []string{
	`BEGIN WORK`, `SET LOCAL lock_timeout = 1000`, `SAVEPOINT test`,
	`SELECT ` + memberColumns + ` FROM members m WHERE m.id = 7 LIMIT 21`,
	`SELECT ` + memberColumns + `, t.id, t.name, t.plan FROM members m JOIN teams t ON t.id = m.team WHERE m.email = '9' ORDER BY m.id`,
	`SELECT t.id, count(m.id) FROM teams t LEFT JOIN members m ON m.team = t.id WHERE t.id IN (1, 2) GROUP BY t.id`,
	`SELECT id FROM members WHERE team = 2 ORDER BY embedding <-> '[50,1,2]' LIMIT 5`,
	`INSERT INTO members (team, name, email, staff) VALUES (1, 'new', 'new@example.com', false) RETURNING id, created`,
	`UPDATE members SET name = 'changed', age = 3 WHERE id = 7`, `DELETE FROM members WHERE id = 8`, `ROLLBACK WORK`,
}

// statementsSuite times statements that a session has not seen before.
func statementsSuite(ctx context.Context, inProcess *bench) error {
	b, _, err := inProcess.apart(ctx, setup{Trust: true})
	if err != nil {
		return err
	}
	defer b.close()
	if err := b.doEverywhere(ctx, statementsSchema); err != nil {
		return err
	}
	tests, values := b.scaled(50), b.scaled(10_000)
	b.heading(fmt.Sprintf("%d tests of %d statements; %d values", tests, len(testStatements), values), "Work", "pgflat", "PostgreSQL", "× PostgreSQL")
	for _, w := range []struct {
		name  string
		times int
		work  func(e *engine, serial int) (int64, error)
	}{
		{"tests, a connection each", tests, func(e *engine, _ int) (int64, error) {
			conn, err := pgx.ConnectConfig(ctx, e.Config())
			if err != nil {
				return 0, err
			}
			defer conn.Close(ctx)
			return runTest(ctx, conn, func(sql string) string { return sql })
		}},
		{"tests, every text new", tests, func(e *engine, serial int) (int64, error) {
			return runTest(ctx, e.Conn, func(sql string) string { // a comment at either end would not make it new to pgflat
				last := strings.LastIndexByte(sql, ' ')
				return fmt.Sprintf("%s /* %d */%s", sql[:last], serial, sql[last:])
			})
		}},
		{"tests, each with a trace id", tests, func(e *engine, serial int) (int64, error) {
			return runTest(ctx, e.Conn, func(sql string) string { return fmt.Sprintf("%s /*traceparent='%032x'*/", sql, serial) })
		}},
		{"script of one-row inserts", 1, func(e *engine, _ int) (int64, error) {
			return e.countRows(ctx, "TRUNCATE seeds;"+numbered("INSERT INTO seeds VALUES (%d, 'seed %[1]d')", ";", values))
		}},
		{"IN list of literals", 1, func(e *engine, serial int) (int64, error) {
			return e.countRows(ctx, fmt.Sprintf("SELECT id AS id%d FROM members WHERE id IN (%s)", serial, numbered("%d", ",", values)))
		}},
	} {
		err := b.compare(w.name, func(e *engine, round int) (total int64, err error) {
			for i := 0; i < w.times && err == nil; i++ {
				var rows int64
				rows, err = w.work(e, 1+round*w.times+i)
				total += rows
			}
			return total, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// runTest sends what mark makes of each statement, and counts the rows.
func runTest(ctx context.Context, conn *pgx.Conn, mark func(string) string) (rows int64, err error) {
	for _, sql := range testStatements {
		tag, err := conn.Exec(ctx, mark(sql))
		if err != nil {
			return 0, err
		}
		rows += tag.RowsAffected()
	}
	return rows, nil
}

// numbered joins what a format makes of the numbers from 1 to count.
func numbered(format, separator string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(items, separator)
}
