package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const nearestToEach = "(SELECT id FROM items ORDER BY embedding <=> v LIMIT 10)"

// batchSuite times the cosine top 10 for all queries of a data set, asked at once in different ways.
func batchSuite(ctx context.Context, b *bench) error {
	d, e := clustered.draw(b.scaled(250_000), 384), b.engines[0]
	if err := cmp.Or(e.loadItems(ctx, d), e.loadQueries(ctx, d)); err != nil {
		return err
	}
	peers, err := b.timePeers(ctx, d, "sgemm", "faiss-batch")
	if err != nil {
		return err
	}
	clients, err := b.clients(ctx, queryCount)
	if err != nil {
		return err
	}
	var texts []string
	for i := range queryCount {
		texts = append(texts, `"`+vectorText(d.query(i))+`"`)
	}
	statement := func(sql string, args ...any) func() ([]int, error) {
		return func() ([]int, error) {
			rows, _ := e.Query(ctx, sql, args...)
			return pgx.CollectRows(rows, pgx.RowTo[int])
		}
	}
	const turns = 8 // of each connection, so that most queries arrive while others run

	b.heading(fmt.Sprintf("%d searches of %s", queryCount, d), "Asked", "Per query", "× singly", "× sgemm", "× FAISS")
	var singly time.Duration
	var want []int
	for _, way := range []struct {
		name  string
		turns int
		ask   func() ([]int, error)
	}{
		{"singly", 1, func() ([]int, error) { return askAll(ctx, []*engine{e}, d, 1) }},
		{"LATERAL over a table", 1, statement("SELECT id FROM queries, LATERAL " + nearestToEach + " s")},
		{"LATERAL over an array", 1, statement("SELECT id FROM unnest($1::vector[]) v, LATERAL "+nearestToEach+" s", "{"+strings.Join(texts, ",")+"}")},
		{"subquery for each row", 1, statement("SELECT unnest(ARRAY" + nearestToEach + ") FROM queries")},
		{fmt.Sprintf("%d connections", len(clients)), turns, func() ([]int, error) { return askAll(ctx, clients, d, turns) }},
	} {
		var got []int
		elapsed, err := bestOf(b.rounds, func() (err error) { got, err = way.ask(); return err })
		if want == nil && err == nil {
			want, singly, err = got, elapsed/queryCount, cosineTopTen.check(d, 0, got[:len(got)/queryCount])
		}
		if err != nil || !slices.Equal(got, want) {
			return fmt.Errorf("%s: %w", way.name, cmp.Or(err, errOtherRows))
		}
		b.batchRow(way.name, elapsed/time.Duration(queryCount*way.turns), singly, peers)
	}
	if err := b.nearDuplicates(ctx, d, peers); err != nil {
		return err
	}
	for i, name := range []string{"OpenBLAS sgemm, without top 10", "FAISS flat"}[:len(peers)] {
		b.batchRow(name, peers[i], singly, nil)
	}
	_, err = e.Exec(ctx, "DROP TABLE queries")
	return err
}

var errOtherRows = errors.New("other rows than when asked singly")

// nearDuplicates times a self-join of some rows with all, against a search for each of them.
func (b *bench) nearDuplicates(ctx context.Context, d *dataset, peers []time.Duration) error {
	e, rows := b.engines[0], min(queryCount, d.rows)
	var got, want []int
	singly, err := bestOf(b.rounds, func() error {
		want = nil
		for id := range rows {
			ids, _, err := e.search(ctx, "SELECT id FROM items WHERE embedding <=> $1 < 0.42", d.row(id))
			if want = append(want, slices.DeleteFunc(ids, func(other int) bool { return other <= id })...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	sql := fmt.Sprintf("SELECT b.id FROM items a JOIN items b ON a.id < b.id AND a.embedding <=> b.embedding < 0.42 WHERE a.id < %d ORDER BY a.id, b.id", rows)
	joined, err := bestOf(b.rounds, func() (err error) { got, _, err = e.search(ctx, sql, nil); return err })
	if err != nil || !slices.Equal(got, want) {
		return fmt.Errorf("self-join: %w", cmp.Or(err, errOtherRows))
	}
	b.batchRow("self-join on a radius", joined/time.Duration(rows), singly/time.Duration(rows), peers)
	return nil
}

func (b *bench) batchRow(name string, each, singly time.Duration, peers []time.Duration) {
	cells := []string{name, milliseconds(each), ratio(singly, each), "", ""}
	for i, peer := range peers {
		cells[3+i] = ratio(peer, each)
	}
	b.row(cells...)
}

// clients opens more connections to pgflat.
func (b *bench) clients(ctx context.Context, n int) (all []*engine, err error) {
	for range n {
		conn, err := pgx.ConnectConfig(ctx, b.engines[0].Config())
		if err != nil {
			return nil, err
		}
		b.cleanups = append(b.cleanups, func() { _ = conn.Close(context.WithoutCancel(ctx)) })
		all = append(all, &engine{Conn: conn})
	}
	return all, nil
}

// askAll shares the queries among clients, which ask each a number of times, and returns the answers in order.
func askAll(ctx context.Context, clients []*engine, d *dataset, turns int) ([]int, error) {
	answers, errs := make([][]int, queryCount), make([]error, len(clients))
	var group sync.WaitGroup
	for c, client := range clients {
		group.Go(func() {
			for i := c; i < turns*queryCount && errs[c] == nil; i += len(clients) {
				answers[i%queryCount], _, errs[c] = client.search(ctx, cosineTopTen.sql, d.query(i%queryCount))
			}
		})
	}
	group.Wait()
	return slices.Concat(answers...), cmp.Or(errs...)
}
