package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/internal/child"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/embedded"
	"github.com/pgflat/pgflat/wire/script"
)

// An exitStatus is an error that says how the process ends.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func runCommand() *cobra.Command {
	var scripts []string
	cmd := &cobra.Command{
		Use:   "run [--init FILE]... -- COMMAND [ARG]...",
		Short: "Run a command with a database of its own",
		Long: `Run a command with a private server, which keeps its data in memory and ends with the command.

DATABASE_URL, PGHOST, PGPORT, PGUSER, PGPASSWORD, PGDATABASE and PGSSLMODE lead to it. The command
gets pgflat's input and signals, and its exit status is pgflat's: 128 + N if signal N killed it,
127 if it was not found, 126 if it could not be run.`,
		Example: `  pgflat run -- pytest
  pgflat run --init schema.sql --init seed.sql.gz -- npm test
  pgflat run -- sh -c 'migrate -database "$DATABASE_URL" -path migrations up && go test ./...'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a command to run, as in: pgflat run -- pytest")
			}
			status, err := runWithDatabase(cmd, scripts, args)
			switch {
			case status == 0:
				return err
			case err != nil:
				cmd.PrintErrln(cmd.ErrPrefix(), err)
			}
			cmd.SilenceErrors = true
			return exitStatus(status)
		},
		ValidArgsFunction: completeFiles,
	}
	cmd.Flags().SetInterspersed(false)
	addInitFlag(cmd, &scripts, "before the command")
	return cmd
}

func addInitFlag(cmd *cobra.Command, scripts *[]string, when string) {
	cmd.Flags().StringArrayVar(scripts, "init", nil, "a `FILE` of SQL, or a folder of them, to run "+when+"; may be repeated")
}

func runWithDatabase(cmd *cobra.Command, scripts, args []string) (status int, err error) {
	go func() { _, _ = parse.SQL("SELECT 1") }() // the parser's first use is slow, and can overlap the command's start
	forgetOtherServers()
	server, err := embedded.Start(func(s *wire.Server) { s.Lingers = true })
	if err != nil {
		return 0, err
	}
	defer server.Close()
	ctx := cmd.Context()
	if err := server.RunScripts(ctx, cmd.ErrOrStderr(), scripts...); ctx.Err() != nil {
		return 0, context.Cause(ctx)
	} else if err != nil {
		return 0, err
	}
	config, err := pgconn.ParseConfig(server.URL)
	if err != nil {
		return 0, err
	}
	return child.Run(args, append(script.Environment(config), "DATABASE_URL="+server.URL))
}

// misdirecting matches the variables of libpq that pick a server, or make demands of it. PGOPTIONS,
// PGTZ and others that only shape a session are the user's to set.
var misdirecting = regexp.MustCompile(`^PG(HOST|PORT|SERVICE|SSL|GSS|REQUIRE|CHANNELBINDING|TARGETSESSIONATTRS|M..PROTOCOLVERSION)`)

func forgetOtherServers() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); misdirecting.MatchString(name) {
			_ = os.Unsetenv(name) // it fails only for a name that could not have been set
		}
	}
}
