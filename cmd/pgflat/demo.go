package main

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/wire"
)

//go:embed demo.sql
var demoData string

const (
	demoIntroduction = `The table handbook has 12 passages. Each has an embedding that says how much it is about
[time off, money, equipment, security]. "Someone took my laptop" is about the last two:`

	demoSearch = `    SELECT id, cosine(embedding, '[0, 0, 0.8, 0.7]') AS similarity, embedding, body
    FROM handbook
    ORDER BY similarity DESC
    LIMIT 4;`
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Search a small handbook, then keep serving it",
		Example: "  pgflat demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return demo(cmd) },
	}
}

func demo(cmd *cobra.Command) error {
	engine, err := exec.NewEngine(defaultUser, exec.DefaultDatabase)
	if err != nil {
		return err
	}
	listener, err := listen("127.0.0.1:0", false)
	if err != nil {
		return err
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		(&wire.Server{Engine: engine, Trust: true, Logger: newLogger(cmd)}).Serve(cmd.Context(), listener)
	})

	url := fmt.Sprintf("postgres://%s@%s/%s", defaultUser, listener.Addr(), exec.DefaultDatabase)
	if err := showSearch(cmd, url); err != nil {
		_ = listener.Close()
		return err
	}
	cmd.Printf("\nTry your own queries:\n\n    psql %s\n\nServing until Ctrl-C.\n", url)
	return nil
}

func showSearch(cmd *cobra.Command, url string) error {
	ctx := cmd.Context()
	conn, err := pgx.Connect(ctx, url+"?sslmode=disable")
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, demoData); err != nil {
		return err
	}

	cmd.Printf("%s\n\n%s\n\n", demoIntroduction, demoSearch)
	cmd.Printf("    %2s  %-10s  %-16s  %s\n", "id", "similarity", "embedding", "body")
	var (
		id              int
		similarity      float64
		embedding, body string
	)
	rows, _ := conn.Query(ctx, demoSearch) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, []any{&id, &similarity, &embedding, &body}, func() error {
		cmd.Printf("    %2d  %10.3f  %-16s  %s\n", id, similarity, embedding, body)
		return nil
	})
	return err
}
