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
	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/wire"
)

const defaultUser = "postgres"

// serveOptions is what the flags and the environment ask of a server.
type serveOptions struct {
	memory                   bool
	folder, address          string
	user, password, database string
	trust                    bool
	scripts                  []string
	configuration
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve [--data DIR | --memory] [--listen HOST:PORT] [--init FILE]...",
		Short: "Run the server",
		Long: `Run the server until SIGINT or SIGTERM.

Environment:
  POSTGRES_PASSWORD  the password, checked by SCRAM-SHA-256. Without it, the first start
                     generates one and keeps it in the data folder (see pgflat url); with
                     --memory there is none, and the server listens only on a loopback address
  POSTGRES_USER      the user's name (default postgres)
  POSTGRES_DB        a database to create on the first start (default: the user's name)
  POSTGRES_HOST_AUTH_METHOD
                     trust lets in every client, on any address, without a password

Each of the first three may instead be read from a file, as in POSTGRES_PASSWORD_FILE=/run/secrets/db.`,
		Example: `  pgflat serve
  pgflat serve --memory --init schema.sql
  POSTGRES_PASSWORD=secret pgflat serve --data /var/lib/pgflat --listen 0.0.0.0:5432`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.readEnvironment(); err != nil {
				return err
			}
			return o.serve(cmd)
		},
	}
	addDataFlag(cmd, &o.folder)
	addInitFlag(cmd, &o.scripts, "on the first start")
	cmd.Flags().BoolVar(&o.memory, "memory", false, "keep all data in memory, and lose it on exit")
	cmd.Flags().StringVar(&o.address, "listen", "127.0.0.1:5432", "the address to listen on")
	o.addFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("data", "memory")
	return cmd
}

func (o *serveOptions) readEnvironment() error {
	if err := cmp.Or(loadSecrets(), checkInitdbArguments(os.Getenv("POSTGRES_INITDB_ARGS"))); err != nil {
		return err
	}
	o.user = cmp.Or(os.Getenv("POSTGRES_USER"), defaultUser)
	o.database = cmp.Or(os.Getenv("POSTGRES_DB"), o.user)
	switch method := os.Getenv("POSTGRES_HOST_AUTH_METHOD"); method {
	case "trust":
		o.trust = true
	case "", "scram-sha-256", "md5", "password": // every client that knows the last two knows SCRAM
		o.password = os.Getenv("POSTGRES_PASSWORD")
	default:
		return fmt.Errorf("POSTGRES_HOST_AUTH_METHOD must be scram-sha-256 or trust, not %s", method)
	}
	return nil
}

func (o *serveOptions) serve(cmd *cobra.Command) (err error) {
	server := &wire.Server{Logger: newLogger(cmd), Lingers: true}
	var folder *disk.Folder
	first := true
	if o.memory {
		server.Engine, err = exec.NewEngine(o.user, o.database)
	} else if folder, err = disk.OpenFolder(o.folder); err == nil {
		defer folder.Close()
		if first, err = o.beginFirstStart(folder, server.Logger); err == nil {
			server.Engine, err = exec.OpenEngine(folder, server.Logger, o.user, o.database)
		}
	}
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, server.Engine.Close()); err == nil {
			server.Logger.Info("stopped")
		}
	}()
	if o.user = server.Engine.Superuser(); o.password != "" {
		if _, err := server.Engine.OfferPassword(o.password); err != nil {
			return err
		}
	}
	if o.address, err = o.configure(server.Engine, o.address); err == nil && first {
		err = o.finishFirstStart(cmd, server, folder)
	}
	if err != nil {
		return err
	}
	return o.accept(cmd, server, folder)
}

// readyMessage is PostgreSQL's. Testcontainers waits to see it twice: its image logs it when the scripts of
// the first start can connect, and again when clients can.
const readyMessage = "database system is ready to accept connections"

// accept lets clients in until the command is told to stop.
func (o *serveOptions) accept(cmd *cobra.Command, server *wire.Server, folder *disk.Folder) error {
	listener, err := listen(o.address, !o.memory || o.password != "" || o.trust)
	if err != nil {
		return err
	}
	defer listener.Close()
	server.Trust = o.trust || o.memory && o.password == ""
	if folder != nil {
		err = o.publishURL(cmd, server.Engine, folder, listener.Addr().(*net.TCPAddr))
	}
	if err != nil {
		return err
	}
	listeners, err := o.open(server, listener)
	if err != nil {
		return err
	}
	if o.trust {
		server.Logger.Warn("POSTGRES_HOST_AUTH_METHOD is trust: whoever can reach the address has full access")
	}
	server.Logger.Info(readyMessage, "address", listener.Addr(), "user", o.user, "database", o.database, "version", version.Release)
	server.Serve(cmd.Context(), listeners...)
	return nil
}

// publishURL settles the password, and leaves the URL for the url command. It prints a password only
// when it is new, to keep it out of later logs.
func (o *serveOptions) publishURL(cmd *cobra.Command, engine *exec.Engine, folder disk.FS, address *net.TCPAddr) (err error) {
	kept, generated := "", false
	if o.password == "" && !o.trust {
		if kept, generated, err = keptPassword(folder); err != nil {
			return err
		}
		if inForce, err := engine.OfferPassword(kept); err != nil {
			return err
		} else if !inForce { // ALTER ROLE has replaced it
			kept = ""
		}
	}
	url := connectionURL(address, o.user, kept, o.database)
	if generated {
		cmd.Printf("A password has been generated. pgflat url prints this again:\n%s\n", url)
	}
	return keepLine(folder, urlFile, url)
}

// listen refuses an address that other machines could reach, unless that is allowed.
func listen(address string, allowOthers bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen needs HOST:PORT: %w", err)
	}
	if !allowOthers && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("--listen %s would let other machines in without a password: set POSTGRES_PASSWORD", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	return listener, nil
}
