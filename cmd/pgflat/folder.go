package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pgflat/pgflat/storage/disk"
)

const (
	defaultFolder = "pgflat-data"
	// The files that the command keeps beside the store's.
	passwordFile = "password"
	urlFile      = "url"
)

// keptPassword returns the folder's password, which it generates if there is none yet.
func keptPassword(folder disk.FS) (password string, generated bool, err error) {
	kept, err := folder.Read(passwordFile)
	if errors.Is(err, fs.ErrNotExist) {
		password = rand.Text()
		return password, true, keepLine(folder, passwordFile, password)
	}
	if password = strings.TrimSpace(string(kept)); err == nil && password == "" {
		err = fmt.Errorf("%s is empty: remove it to get a new password", folder.Path(passwordFile))
	}
	return password, false, err
}

// keepLine writes nothing if the file has the line already, so a server can start on a full disk.
func keepLine(folder disk.FS, name, line string) error {
	if kept, err := folder.Read(name); err == nil && string(kept) == line+"\n" {
		return nil
	}
	if err := disk.Replace(folder, name, []byte(line+"\n")); err != nil {
		return err
	}
	return folder.Sync()
}

// connectionURL leaves out the password if it is "".
func connectionURL(address *net.TCPAddr, user, password, database string) string {
	reachable := *address
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	u := url.URL{Scheme: "postgres", User: url.User(user), Host: reachable.String(), Path: "/" + database}
	if password != "" {
		u.User = url.UserPassword(user, password)
	}
	return u.String()
}

func urlCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "url [--data DIR]",
		Short: "Print the URL of the server that last ran in a data folder",
		Long: `Print the URL of the server that last ran in a data folder.

It has the generated password, if the server uses that. A password from POSTGRES_PASSWORD is never
written to the folder, so it is included only if that variable is set here too.`,
		Example: `  psql "$(pgflat url)"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kept, err := os.ReadFile(filepath.Join(path, urlFile))
			if errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("no server has run in %s: start one with pgflat serve, or name its folder with --data", path)
			}
			u, malformed := url.Parse(strings.TrimSpace(string(kept)))
			if err := cmp.Or(err, malformed, loadSecrets()); err != nil {
				return err
			}
			if _, has := u.User.Password(); !has && os.Getenv("POSTGRES_PASSWORD") != "" {
				u.User = url.UserPassword(u.User.Username(), os.Getenv("POSTGRES_PASSWORD"))
			}
			cmd.Println(u)
			return nil
		},
	}
	addDataFlag(cmd, &path)
	return cmd
}
