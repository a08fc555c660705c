// Command pgflat is a server for exact vector search that speaks PostgreSQL's protocol.
//
// Invariants:
//   - A server starts on a data folder only once that folder's first scripts have all succeeded.
//   - A URL's password appears in no error, and serve prints its own only when that is new.
package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/pgflat/pgflat/internal/gcpace"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills the process
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		status, _ := errors.AsType[exitStatus](err)
		os.Exit(cmp.Or(int(status), 1))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pgflat",
		Short: "Exact vector search over the PostgreSQL protocol",
		Example: `  pgflat demo
  pgflat serve
  pgflat run -- pytest`,
		Version:      fullVersion(),
		SilenceUsage: true,
	}
	root.SetOut(os.Stdout)
	root.AddCommand(
		serveCommand(),
		runCommand(),
		importCommand(),
		recallCommand(),
		urlCommand(),
		demoCommand(),
		entrypointCommand(officialImage),
		versionCommand(),
	)
	completePaths(root)
	addBuiltInCommands(root)
	return root
}

func newLogger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}
