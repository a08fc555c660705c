package main

import (
	"context"
	"fmt"
)

// changes are made one after another. keeps tells the rows that are left, if not all are.
var changes = []struct {
	name, sql string
	keeps     func(id int) bool
}{
	{"freshly loaded", `SELECT`, nil},
	{"a tenth updated", `UPDATE items SET embedding = embedding WHERE id % 10 = 0`, nil},
	{"all updated twice", `UPDATE items SET embedding = embedding; UPDATE items SET id = id`, nil},
	{"5000 single updates", `CREATE INDEX ON items (id);
		DO 'BEGIN FOR i IN 1..5000 LOOP UPDATE items SET embedding = embedding WHERE id = i * 7919 % 100003; END LOOP; END'`, nil},
	{"half deleted", `DELETE FROM items WHERE id % 2 = 1`, func(id int) bool { return id%2 == 0 }},
	{"nine tenths deleted", `DELETE FROM items WHERE id % 10 <> 0`, func(id int) bool { return id%10 == 0 }},
}

// churnSuite times a search straight after heavy changes, with no VACUUM on either engine.
func churnSuite(ctx context.Context, b *bench) error {
	d := clustered.draw(b.scaled(200_000), 384)
	if err := b.load(ctx, d); err != nil {
		return err
	}
	b.heading("Searches of "+d.String()+" after changes", "State", "pgflat", "pgvector", "× pgvector")
	for _, change := range changes {
		if err := b.doEverywhere(ctx, change.sql); err != nil {
			return fmt.Errorf("%s: %w", change.name, err)
		}
		q := cosineTopTen
		q.keeps = change.keeps
		times, _, err := b.ask(ctx, q, d)
		if err != nil {
			return err
		}
		b.timesRow(change.name, times)
	}
	return nil
}
