package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"
)

func addURLFlag(cmd *cobra.Command, url *string) {
	cmd.Flags().StringVar(url, "url", "", "the database's `URL` (default: DATABASE_URL, or else PGHOST and the other PG* variables)")
}

// connect keeps the password out of its errors, even that of a URL which is not well formed.
func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig(cmp.Or(url, os.Getenv("DATABASE_URL")))
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("the connection settings are not valid. A URL is postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
			"with any @ : / ? # or % in the password written as %XX")
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	return pgx.ConnectConfig(ctx, config)
}
