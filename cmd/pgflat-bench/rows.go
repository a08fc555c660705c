package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// rowFields repeat to make a table of any width. Each value follows from a number n.
var rowFields = []struct{ sqlType, value string }{
	{"int", "n"},
	{"text", "'a description of some length, number ' || n"},
	{"timestamptz", "to_timestamp(n)"},
	{"boolean", "n % 2 = 0"},
	{"numeric(12, 2)", "n"},
	{"varchar(50)", "'code' || n % 100"},
}

// rowsSuite times one-row transactions on tables of few and many columns, as ORMs send them.
func rowsSuite(ctx context.Context, inProcess *bench) error {
	b, o, err := inProcess.apartLikePeer(ctx)
	if err != nil {
		return err
	}
	defer b.close()
	const clients = 8
	rows, random := b.scaled(100_000), rand.New(rand.NewPCG(1, 1))
	keys := make([][][]byte, b.scaled(20_000))
	b.heading(fmt.Sprintf("%d one-row transactions from %d clients (commits synced: %t)", len(keys), clients, o.Folder != ""),
		"Statement", "pgflat", "PostgreSQL", "× PostgreSQL")
	for _, width := range []int{6, 20, 60} {
		create, insert := rowTable(width)
		load := insert + fmt.Sprintf(" FROM generate_series(1, %d) n", rows)
		if err := b.doEverywhere(ctx, "DROP TABLE IF EXISTS wide; "+create+"; "+load+"; ANALYZE wide"); err != nil {
			return err
		}
		for _, s := range []struct{ name, sql string }{
			{"SELECT *", "SELECT * FROM wide WHERE id = $1"},
			{"UPDATE of one", "UPDATE wide SET c0 = c0 + 1 WHERE id = $1"},
			{"INSERT", insert + " FROM CAST($1 AS bigint) n"},
		} {
			err := b.timeEach(fmt.Sprintf("%d columns, %s", width, s.name), func(e *engine) (time.Duration, error) {
				return bestAfter(b.rounds, func() error {
					for i := range keys {
						keys[i] = [][]byte{binary.BigEndian.AppendUint64(nil, uint64(1+random.IntN(rows)))}
					}
					return nil
				}, func() error { return statements{sql: s.sql, values: keys, depth: 1, clients: clients}.run(ctx, e) })
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// rowTable returns the definition of a table with a key and so many other columns, and an INSERT … SELECT of one row.
func rowTable(width int) (create, insert string) {
	var columns, names, values []string
	for i := range width {
		field, name := rowFields[i%len(rowFields)], fmt.Sprint("c", i)
		columns, names, values = append(columns, name+" "+field.sqlType), append(names, name), append(values, field.value)
	}
	return fmt.Sprintf("CREATE TABLE wide (id bigserial PRIMARY KEY, %s)", strings.Join(columns, ", ")),
		fmt.Sprintf("INSERT INTO wide (%s) SELECT %s", strings.Join(names, ", "), strings.Join(values, ", "))
}
