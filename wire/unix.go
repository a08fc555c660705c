package wire

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// ListenUnix listens in a directory on the socket that clients expect for a port. It replaces one
// that a dead server has left. Whoever can enter the directory may connect.
func ListenUnix(directory string, port int) (net.Listener, error) {
	path := filepath.Join(directory, fmt.Sprintf(".s.PGSQL.%d", port))
	if isStale(path) {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, fs.ModePerm); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func isStale(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	probe, err := net.Dial("unix", path)
	if err == nil {
		_ = probe.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}
