// Command pgflat is a server for exact vector search that speaks PostgreSQL's protocol.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/internal/gcpace"
	"github.com/pgflat/pgflat/internal/version"
)

func main() {
	gcpace.Start()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills the process
	if rootCommand().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:          "pgflat",
		Short:        "Exact vector search over the PostgreSQL protocol",
		SilenceUsage: true,
	}
	root.SetOut(os.Stdout)
	root.AddCommand(serveCommand(), urlCommand(), demoCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { cmd.Println("pgflat", version.Release) },
	})
	return root
}

func newLogger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}
