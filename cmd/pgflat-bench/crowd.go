package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	crowdDim     = 128
	crowdTenants = 100
)

// A crowd is clients that keep one engine busy. They share the table docs, in which each inserts and
// deletes rows of its own, so that its size stays the same.
type crowd struct {
	clients []*client
	rows    int
}

type client struct {
	*pgx.Conn
	*rand.Rand
	d       *dataset
	queries []string
	number  int
	clients int
	oldest  int // of the ids that only this client uses; they follow the shared ones
	done    int
}

// An action is something that a client does, with its share of a mix.
type action struct {
	weight int
	run    func(*client, context.Context) error
}

var (
	readsAndWrites = []action{{55, (*client).lookUp}, {5, (*client).summarize}, {15, (*client).update}, {10, (*client).replace}}
	searches       = []action{{10, (*client).search}, {5, (*client).searchTenant}}
)

func (e *engine) gather(ctx context.Context, d *dataset, clients int) (*crowd, error) {
	if err := e.loadItems(ctx, d); err != nil {
		return nil, err
	}
	if _, err := e.Exec(ctx, fmt.Sprintf(`DROP TABLE IF EXISTS docs;
		CREATE TABLE docs (id bigint PRIMARY KEY, tenant int, hits int DEFAULT 0, body text, embedding vector(%d));
		INSERT INTO docs SELECT id, id %% %d, 0, md5(id::text), embedding FROM items;
		INSERT INTO docs (id) SELECT generate_series(%d, %d);
		CREATE INDEX ON docs (tenant); DROP TABLE items`, d.dim, crowdTenants, d.rows, d.rows+clients-1)); err != nil {
		return nil, err
	}
	all := &crowd{rows: d.rows + clients}
	queries := make([]string, queryCount)
	for i := range queries {
		queries[i] = vectorText(d.query(i))
	}
	for number := range clients {
		conn, err := pgx.ConnectConfig(ctx, e.Config())
		if err != nil {
			return nil, errors.Join(err, all.disperse(ctx))
		}
		all.clients = append(all.clients, &client{
			Conn: conn, Rand: rand.New(rand.NewPCG(0, uint64(number))), d: d, queries: queries, number: number, clients: clients, oldest: d.rows + number,
		})
	}
	return all, e.settle(ctx, "docs")
}

// disperse checks that no row has been lost or gained.
func (all *crowd) disperse(ctx context.Context) (err error) {
	for _, c := range all.clients {
		if c.number == 0 {
			err = c.expect(ctx, all.rows, "SELECT id FROM docs")
		}
		_ = c.Close(ctx)
	}
	return err
}

// latencies are in ascending order.
type latencies []time.Duration

func (l latencies) percentile(p int) time.Duration { return l[(len(l)-1)*p/100] }

// work lets every client take actions from the mix, without a pause, until the time is up.
func (all *crowd) work(ctx context.Context, mix []action, length time.Duration) (_ latencies, perSecond float64, _ error) {
	var deck []action
	for _, a := range mix {
		deck = append(deck, slices.Repeat([]action{a}, a.weight)...)
	}
	times, failures, start := make([]latencies, len(all.clients)), make([]error, len(all.clients)), time.Now()
	var group sync.WaitGroup
	for i, c := range all.clients {
		group.Go(func() {
			for failures[i] == nil && (times[i] == nil || time.Since(start) < length) {
				began := time.Now()
				failures[i] = deck[c.IntN(len(deck))].run(c, context.WithoutCancel(ctx))
				times[i], failures[i] = append(times[i], time.Since(began)), errors.Join(failures[i], ctx.Err())
				c.done++
			}
		})
	}
	group.Wait()
	elapsed, merged := time.Since(start), slices.Concat(times...)
	slices.Sort(merged)
	return merged, float64(len(merged)) / elapsed.Seconds(), errors.Join(failures...)
}

// expect runs a statement that must return or change that many rows.
func (c *client) expect(ctx context.Context, rows int, sql string, args ...any) error {
	tag, err := c.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() != int64(rows) {
		err = fmt.Errorf("%s instead of %d rows", tag, rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	return nil
}

func (c *client) lookUp(ctx context.Context) error {
	return c.expect(ctx, 1, "SELECT tenant, hits, body FROM docs WHERE id = $1", c.IntN(c.d.rows))
}

func (c *client) summarize(ctx context.Context) error {
	return c.expect(ctx, 1, "SELECT count(*), sum(hits) FROM docs WHERE tenant = $1", c.IntN(crowdTenants))
}

func (c *client) update(ctx context.Context) error {
	return c.expect(ctx, 1, "UPDATE docs SET hits = hits + 1 WHERE id = $1", c.IntN(c.d.rows))
}

func (c *client) replace(ctx context.Context) error {
	return pgx.BeginFunc(ctx, c, func(pgx.Tx) error {
		id := c.oldest
		c.oldest += c.clients
		return errors.Join(
			c.expect(ctx, 1, "INSERT INTO docs VALUES ($1, $2, 0, 'new', $3)", c.oldest, c.IntN(crowdTenants), c.anyQuery()),
			c.expect(ctx, 1, "DELETE FROM docs WHERE id = $1", id))
	})
}

func (c *client) search(ctx context.Context) error {
	return c.expect(ctx, 10, "SELECT id, body FROM docs ORDER BY embedding <=> $1 LIMIT 10", c.anyQuery())
}

func (c *client) searchTenant(ctx context.Context) error {
	tenant := c.IntN(min(crowdTenants, c.d.rows))
	return c.expect(ctx, 1, "SELECT id, body FROM docs WHERE tenant = $2 ORDER BY embedding <=> $1 LIMIT 1", c.anyQuery(), tenant)
}

func (c *client) anyQuery() string { return c.queries[c.IntN(len(c.queries))] }
