package disk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/edsrzf/mmap-go"
	"github.com/gofrs/flock"
)

// Folder is an FS of the operating system, which this process alone uses.
type Folder struct {
	path string
	lock *flock.Flock
	// doomed has as keys the files to remove once they are unmapped.
	doomed sync.Map
}

// OpenFolder creates a folder if need be, makes it private to its owner and locks it until Close.
func OpenFolder(path string) (*Folder, error) {
	const private = 0o700
	if err := os.MkdirAll(path, private); err != nil {
		return nil, err
	}
	f := &Folder{path: path}
	if err := f.checkPurpose(); err != nil {
		return nil, err
	}
	if err := os.Chmod(path, private); err != nil && !os.IsPermission(err) { // a volume may be another user's
		return nil, err
	}
	if err := syncFolder(filepath.Dir(filepath.Clean(path))); err != nil && !os.IsPermission(err) {
		return nil, err
	}
	f.lock = flock.New(f.Path(lockName))
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("another server is using the data folder %s", path)
	}
	return f, nil
}

const lockName = "pgflat.lock"

// checkPurpose keeps a mistyped path from having its permissions changed and files added.
func (f *Folder) checkPurpose() error {
	if IsDataFolder(f.path) {
		return nil
	}
	if err := RefusePostgreSQL(f.path); err != nil {
		return err
	}
	names, err := f.Contents()
	if len(names) > 0 {
		return fmt.Errorf("%s is neither empty nor a pgflat data folder: it holds %s", f.path, names[0])
	}
	return err
}

// IsDataFolder reports whether a server has used the folder at path.
func IsDataFolder(path string) bool { return has(path, lockName) || has(path, "checkpoint") }

// RefusePostgreSQL fails if path is a data folder of PostgreSQL's.
func RefusePostgreSQL(path string) error {
	if !has(path, "PG_VERSION") {
		return nil
	}
	return fmt.Errorf("%s holds the files of a PostgreSQL server, which pgflat cannot read and has left untouched: "+
		"give pgflat an empty folder or volume, and move the data with pg_dump", path)
}

func has(path, name string) bool {
	_, err := os.Stat(filepath.Join(path, name))
	return err == nil
}

// Contents is List without the lock, and without what a new volume may have.
func (f *Folder) Contents() ([]string, error) {
	names, err := f.List()
	return slices.DeleteFunc(names, func(name string) bool { return name == lockName || name == "lost+found" || name[0] == '.' }), err
}

// Close releases the lock.
func (f *Folder) Close() error { return f.lock.Unlock() }

// Path implements FS.
func (f *Folder) Path(name string) string { return filepath.Join(f.path, name) }

// Open implements FS.
func (f *Folder) Open(name string) (File, error) {
	file, err := os.OpenFile(f.Path(name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return systemFile{file}, nil
}

type systemFile struct{ *os.File }

// Read implements FS.
func (f *Folder) Read(name string) ([]byte, error) { return os.ReadFile(f.Path(name)) }

// Map implements FS.
func (f *Folder) Map(name string) ([]byte, func() error, error) {
	file, err := os.Open(f.Path(name))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, nil, &fs.PathError{Op: "map", Path: f.Path(name), Err: err}
	}
	return data, func() error {
		err := data.Unmap()
		if _, doomed := f.doomed.LoadAndDelete(name); doomed {
			_ = f.Remove(name) // or else the next start does
		}
		return err
	}, nil
}

// Rename implements FS.
func (f *Folder) Rename(from, to string) error {
	if err := os.Rename(f.Path(from), f.Path(to)); err != nil {
		return &fs.PathError{Op: "replace", Path: f.Path(to), Err: err}
	}
	return nil
}

// Remove implements FS.
func (f *Folder) Remove(name string) error {
	err := os.Remove(f.Path(name))
	if isStillMapped(err) {
		f.doomed.Store(name, nil)
		return nil
	}
	return err
}

// List implements FS.
func (f *Folder) List() (names []string, err error) {
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Sync implements FS.
func (f *Folder) Sync() error { return syncFolder(f.path) }
