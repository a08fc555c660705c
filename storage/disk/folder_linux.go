package disk

import (
	"io/fs"
	"syscall"
)

// Sync leaves out the time of modification, which would cost every commit a write to the journal.
func (f systemFile) Sync() error {
	if err := syscall.Fdatasync(int(f.Fd())); err != nil {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}
