package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/internal/version"
	"github.com/pgflat/pgflat/wire"
)

const defaultUser = "postgres"

func serveCommand() *cobra.Command {
	var (
		memory  bool
		address string
	)
	cmd := &cobra.Command{
		Use:   "serve --memory [--listen HOST:PORT]",
		Short: "Run the server",
		Long: `Run the server until SIGINT or SIGTERM.

Environment:
  POSTGRES_PASSWORD  the password, checked by SCRAM-SHA-256; without one, the server
                     trusts every client and so listens only on a loopback address
  POSTGRES_USER      the user's name (default postgres)
  POSTGRES_DB        a database to create (default: the user's name)`,
		Example: `  pgflat serve --memory
  POSTGRES_PASSWORD=secret pgflat serve --memory --listen 0.0.0.0:5432`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !memory {
				return errors.New("pgflat keeps data only in memory, and loses it on exit: pass --memory to accept that")
			}
			return serve(cmd, address)
		},
	}
	cmd.Flags().BoolVar(&memory, "memory", false, "keep all data in memory, and lose it on exit")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:5432", "the address to listen on")
	return cmd
}

func serve(cmd *cobra.Command, address string) (err error) {
	user := cmp.Or(os.Getenv("POSTGRES_USER"), defaultUser)
	database := cmp.Or(os.Getenv("POSTGRES_DB"), user)
	server := &wire.Server{Logger: newLogger(cmd)}
	if server.Engine, err = exec.NewEngine(user, database); err != nil {
		return err
	}
	if password := os.Getenv("POSTGRES_PASSWORD"); password != "" {
		if server.Login, err = wire.NewLogin(user, password); err != nil {
			return err
		}
	}
	listener, err := listen(address, server.Login != nil)
	if err != nil {
		return err
	}
	server.Logger.Info("listening", "address", listener.Addr(), "user", user, "database", database, "version", version.Release)
	server.Serve(cmd.Context(), listener)
	server.Logger.Info("stopped")
	return nil
}

func listen(address string, hasPassword bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen needs HOST:PORT: %w", err)
	}
	if !hasPassword && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("--listen %s would let other machines in without a password: set POSTGRES_PASSWORD", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	return listener, nil
}
