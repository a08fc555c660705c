package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// An image says where things are in a container.
type image struct {
	home, sockets, scripts string
	// mounts is a file in the form of Linux's mountinfo.
	mounts string
}

// officialImage is the layout of PostgreSQL's image, and so of pgvector's.
var officialImage = image{"/var/lib/postgresql", "/var/run/postgresql", "/docker-entrypoint-initdb.d", "/proc/self/mountinfo"}

func entrypointCommand(im image) *cobra.Command {
	return &cobra.Command{
		Use:   "entrypoint postgres [-c NAME=VALUE]... | COMMAND [ARG]...",
		Short: "Start a container as PostgreSQL's image does",
		Long: `Start a container as PostgreSQL's image does.

"postgres", or its options alone, runs pgflat serve with that image's paths, on every address.
Any other command is run as it is.`,
		Example: `  pgflat entrypoint postgres -c max_connections=200
  pgflat entrypoint psql -h db -U postgres`,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case args[0] == "--help":
				return cmd.Help()
			case args[0] == "postgres":
				return im.serve(cmd, args[1:])
			case strings.HasPrefix(args[0], "-"):
				return im.serve(cmd, args)
			}
			program, err := exec.LookPath(args[0])
			if err != nil {
				return err
			}
			return syscall.Exec(program, args, os.Environ())
		},
	}
}

func (im image) serve(cmd *cobra.Command, options []string) error {
	settings, err := postgresSettings(options)
	if err != nil {
		return err
	}
	pgdata := os.Getenv("PGDATA")
	flags := []string{"--listen", ":" + cmp.Or(os.Getenv("PGPORT"), "5432"), "--socket-dir", im.sockets, "--trust-local", "--init", im.scripts}
	if zone := os.Getenv("TZ"); zone != "" {
		flags = append(flags, "-c", "timezone="+strings.TrimPrefix(zone, ":"))
	}
	for _, setting := range settings {
		if folder, is := strings.CutPrefix(setting, "data_directory="); is {
			pgdata = folder
		} else {
			flags = append(flags, "-c", setting)
		}
	}
	folder, err := im.dataFolder(pgdata)
	if err != nil {
		return err
	}
	serve := serveCommand()
	serve.SetArgs(append(flags, "--data", folder))
	serve.SetOut(cmd.OutOrStdout())
	serve.SetErr(cmd.ErrOrStderr())
	serve.SilenceUsage, serve.SilenceErrors = true, true
	err = serve.ExecuteContext(cmd.Context())
	if failure, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrPermission) && within(failure.Path, folder) {
		return fmt.Errorf("%w\nThe server runs as user %d. Use a named volume, give the mounted folder to that user with chown, or run the container as its owner", err, os.Getuid())
	}
	return err
}

// shortOptions has the setting that each of postgres's options with a value stands for.
var shortOptions = map[string]string{
	"-c": "", "-B": "shared_buffers=", "-D": "data_directory=", "-h": "listen_addresses=",
	"-k": "unix_socket_directories=", "-N": "max_connections=", "-p": "port=", "-S": "work_mem=",
}

// switches is the same for those without.
var switches = map[string]string{"-F": "fsync=off", "-i": "listen_addresses=*", "-l": "ssl=on"}

// postgresSettings turns the options of postgres into NAME=VALUE.
func postgresSettings(options []string) (settings []string, err error) {
	for i := 0; i < len(options); i++ {
		option := options[i]
		name, isShort := shortOptions[option[:min(2, len(option))]]
		switch {
		case switches[option] != "":
			settings = append(settings, switches[option])
		case strings.HasPrefix(option, "--") && strings.Contains(option, "="):
			settings = append(settings, option[2:])
		case isShort && len(option) > 2:
			settings = append(settings, name+strings.TrimSpace(option[2:]))
		case isShort && i+1 < len(options):
			i++
			settings = append(settings, name+options[i])
		default:
			return nil, fmt.Errorf("postgres: %q is not supported, or lacks its value: use -c NAME=VALUE", option)
		}
	}
	return settings, nil
}
