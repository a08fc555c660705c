package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/storage/disk"
	"github.com/pgflat/pgflat/wire"
	"github.com/pgflat/pgflat/wire/script"
)

// unfinishedFile is in a data folder from before its first write until its scripts have succeeded.
// No client is let in meanwhile, so a folder that has it holds nothing but the scripts' work.
const unfinishedFile = "unfinished"

// beginFirstStart reports whether the folder is new. It empties one whose first start has failed.
func (o *serveOptions) beginFirstStart(folder *disk.Folder, logger *slog.Logger) (first bool, err error) {
	names, err := folder.Contents()
	if err != nil || len(names) > 0 && !slices.Contains(names, unfinishedFile) {
		return false, err
	}
	if len(names) == 0 {
		return true, keepLine(folder, unfinishedFile, "The next start will empty this folder and begin again.")
	}
	logger.Warn("the first start did not finish, so it begins again", "folder", o.folder)
	for _, name := range names {
		if name != unfinishedFile {
			err = errors.Join(err, folder.Remove(name))
		}
	}
	return true, errors.Join(err, folder.Sync())
}

// finishFirstStart runs the scripts. The folder is nil for a server in memory.
func (o *serveOptions) finishFirstStart(cmd *cobra.Command, server *wire.Server, folder *disk.Folder) error {
	if len(o.scripts) > 0 {
		server.Logger.Info(readyMessage+" from the scripts of the first start", "init", o.scripts)
		if err := o.runScripts(cmd, &wire.Server{Engine: server.Engine, Logger: server.Logger, Trust: true}); err != nil {
			return fmt.Errorf("%w\nNothing is kept: the next start runs every script again", err)
		}
	}
	if folder == nil {
		return nil
	}
	return errors.Join(folder.Remove(unfinishedFile), folder.Sync())
}

// runScripts serves on a socket in a private folder, so that no health check passes too soon.
func (o *serveOptions) runScripts(cmd *cobra.Command, server *wire.Server) error {
	private, err := os.MkdirTemp(o.socketDirectory, "pgflat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	listener, err := wire.ListenUnix(private, 5432)
	if err != nil {
		return err
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	serving.Go(func() { server.Serve(ctx, listener) })
	address := url.Values{"host": {private}, "port": {"5432"}, "sslmode": {"disable"}}
	target := url.URL{Scheme: "postgres", User: url.User(o.user), Path: "/" + o.database, RawQuery: address.Encode()}
	config, err := pgconn.ParseConfig(target.String())
	if err != nil {
		return err
	}
	return script.Run(ctx, config, cmd.ErrOrStderr(), o.scripts...)
}
