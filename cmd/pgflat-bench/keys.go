package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A manner is how a client sends a statement many times.
type manner int

const (
	singly     manner = iota
	pipelined         // in one transaction
	asLiterals        // singly, by the simple protocol
)

// keyStatements each take a random key, of which half exist. They run in this order, keyBatch times each.
var keyStatements = []struct {
	name, sql string
	manner
}{
	{"lookup", `SELECT balance FROM accounts WHERE id = $1`, singly},
	{"lookup, literals", `SELECT balance FROM accounts WHERE id = $1`, asLiterals},
	{"lookup, pipelined", `SELECT balance FROM accounts WHERE id = $1`, pipelined},
	{"secondary lookup", `SELECT sum(balance) FROM accounts WHERE owner = $1::int / 20`, pipelined},
	{"range of 100", `SELECT sum(balance) FROM accounts WHERE id BETWEEN $1 AND $1 + 99`, pipelined},
	{"keyset page", `SELECT sum(id) FROM (SELECT id FROM accounts WHERE (owner, id) < ($1::int / 20, $1) ORDER BY owner DESC, id DESC LIMIT 20) s`, pipelined},
	{"index join", `SELECT sum(b.balance) FROM accounts a JOIN accounts b ON b.owner = a.owner WHERE a.id = $1`, pipelined},
	{"update", `UPDATE accounts SET balance = balance + 1 WHERE id = $1 / 2 RETURNING balance`, singly},
	{"update, literals", `UPDATE accounts SET balance = balance + 1 WHERE id = $1 / 2 RETURNING balance`, asLiterals},
	{"update, pipelined", `UPDATE accounts SET balance = balance + 1 WHERE id = $1 / 2 RETURNING balance`, pipelined},
	{"upsert, pipelined", `INSERT INTO accounts VALUES ($1, $1::int / 7, 1)
		ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + excluded.balance RETURNING balance`, pipelined},
	{"upsert of 100", `WITH put AS (INSERT INTO accounts SELECT n, n / 7, 1 FROM generate_series($1::int, $1::int + 297, 3) n
		ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + 1 RETURNING balance) SELECT sum(balance) FROM put`, pipelined},
	{"hot counter", `UPDATE accounts SET balance = balance + $1::int % 2 WHERE id = 0 RETURNING balance`, pipelined},
	{"queue, SKIP LOCKED", `UPDATE accounts SET owner = -1 - $1::int WHERE id =
		(SELECT id FROM accounts WHERE owner >= 0 ORDER BY owner, id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id`, singly},
	{"insert, foreign key and 4 indexes", `INSERT INTO transfers (account, amount) VALUES ($1::int / 2, $1) RETURNING amount`, singly},
}

// keysSchema completes the loaded table.
const keysSchema = `CREATE INDEX ON accounts (owner, id); ANALYZE accounts;
	CREATE TABLE transfers (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), reference text UNIQUE DEFAULT md5(random()::text),
		account int REFERENCES accounts, amount int, at timestamptz DEFAULT now());
	CREATE INDEX ON transfers (account); CREATE INDEX ON transfers (at)`

const keyBatch = 1000

// keysSuite times the statements of an application that works by key, and a load with a key.
func keysSuite(ctx context.Context, inProcess *bench) error {
	b, _, err := inProcess.apart(ctx, setup{Trust: true})
	if err != nil {
		return err
	}
	defer b.close()
	rows := b.scaled(500_000)
	b.heading(fmt.Sprintf("Keys among %d rows; %d statements at a time", rows, b.scaled(keyBatch)), "Statement", "pgflat", "PostgreSQL", "× PostgreSQL")
	ids := rand.New(rand.NewPCG(1, 1)).Perm(rows)
	for _, name := range []string{"COPY, keys shuffled", "COPY, keys ascending"} {
		var data []byte
		for _, id := range ids {
			data = fmt.Appendf(data, "%d\t%d\t0\n", id, id*7919%(rows/10+1))
		}
		if err := b.compare(name, func(e *engine, _ int) (int64, error) { return e.loadAccounts(ctx, data) }); err != nil {
			return err
		}
		slices.Sort(ids)
	}
	if err := b.doEverywhere(ctx, keysSchema); err != nil {
		return err
	}
	for i, s := range keyStatements {
		err := b.compare(s.name, func(e *engine, round int) (int64, error) {
			random, keys := rand.New(rand.NewPCG(uint64(i), uint64(round))), make([]int, b.scaled(keyBatch))
			for k := range keys {
				keys[k] = random.IntN(2 * rows)
			}
			return e.sumAnswers(ctx, s.sql, keys, s.manner)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *engine) loadAccounts(ctx context.Context, data []byte) (int64, error) {
	if _, err := e.Exec(ctx, "DROP TABLE IF EXISTS transfers, accounts; CREATE TABLE accounts (id int PRIMARY KEY, owner int, balance int)"); err != nil {
		return 0, err
	}
	tag, err := e.PgConn().CopyFrom(ctx, bytes.NewReader(data), "COPY accounts FROM STDIN")
	return tag.RowsAffected(), err
}

// sumAnswers runs a statement for each key, and adds up the numbers that it returns.
func (e *engine) sumAnswers(ctx context.Context, sql string, keys []int, how manner) (sum int64, err error) {
	add := func(rows pgx.Rows) error {
		var n pgtype.Int8
		_, err := pgx.ForEachRow(rows, []any{&n}, func() error { sum += n.Int64; return nil })
		return err
	}
	var batch pgx.Batch
	for _, key := range keys {
		var rows pgx.Rows
		switch how {
		case pipelined:
			batch.Queue(sql, key).Query(add)
			continue
		case asLiterals:
			rows, _ = e.Query(ctx, sql, pgx.QueryExecModeSimpleProtocol, key) // add reports a failure
		default:
			rows, _ = e.Query(ctx, sql, key)
		}
		if err := add(rows); err != nil {
			return 0, err
		}
	}
	if batch.Len() > 0 {
		err = e.SendBatch(ctx, &batch).Close()
	}
	return sum, err
}
