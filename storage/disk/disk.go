// Package disk is the store's way to its folder: a small file system interface, and what every kind
// of file has in common.
//
// Invariants:
//   - Every file starts with its kind and the format version.
//   - Every error names its file and carries a SQLSTATE.
//   - No byte of a mapped file is handed out before its checksum has been verified.
package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// FS is one folder. A change to a file survives a power cut once the file is synced; its creation,
// renaming or removal, once the folder is. Errors are of type *fs.PathError.
type FS interface {
	// Open opens a file for writing, and creates it if need be.
	Open(name string) (File, error)
	Read(name string) ([]byte, error)
	// Map returns the contents of a file that no longer changes. They are valid until unmap.
	Map(name string) (data []byte, unmap func() error, err error)
	Rename(from, to string) error
	Remove(name string) error
	List() ([]string, error)
	Sync() error
	// Path returns how to name a file to a person.
	Path(name string) string
}

// File is a file that is open for writing.
type File interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// Version is the format of the files that this program writes, and the only one that it reads.
const Version = 5

// HeaderSize is the length of what Header returns.
const HeaderSize = 16

// Kind says what a file holds, in four letters.
type Kind string

// Header returns the first bytes of a file of the kind.
func (k Kind) Header() []byte {
	return binary.LittleEndian.AppendUint32([]byte("pgflat\r\n"+k), Version)
}

// Check fails unless data, the contents of the file at path, starts with the kind's header.
func (k Kind) Check(path string, data []byte) error {
	const versionAt = HeaderSize - 4
	if len(data) < HeaderSize || !slices.Equal(data[:versionAt], k.Header()[:versionAt]) {
		return Damaged(path, "its header is not that of a pgflat file")
	}
	if version := binary.LittleEndian.Uint32(data[versionAt:]); version != Version {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			`file "%s" has format version %d, but this pgflat reads version %d`, path, version, Version)
	}
	return nil
}

// Series is the prefix of files whose names end in a number.
type Series string

// Name returns the name of one file.
func (s Series) Name(number uint64) string { return fmt.Sprintf("%s-%012d", s, number) }

// Among returns the numbers of those names that belong to the series, in ascending order.
func (s Series) Among(names []string) (numbers []uint64) {
	for _, name := range names {
		if number, err := strconv.ParseUint(strings.TrimPrefix(name, string(s)+"-"), 10, 64); err == nil && name == s.Name(number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum continues a CRC-32C.
func Checksum(seed uint32, data []byte) uint32 { return crc32.Update(seed, castagnoli, data) }

// Damaged is the error for a file whose contents are wrong.
func Damaged(path, format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DataCorrupted, `file "%s" is damaged: %s`, path, fmt.Sprintf(format, args...))
}

// Failure gives an error of an FS its SQLSTATE. It returns nil for nil.
func Failure(err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	code := pgerr.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = pgerr.DiskFull
	}
	return pgerr.New(code, `could not %s file "%s": %v`, failure.Op, failure.Path, failure.Err)
}

// Replace gives a file new contents, all at once. They survive a power cut once the folder is synced.
func Replace(folder FS, name string, data []byte) error {
	const draft = ".new"
	file, err := folder.Open(name + draft)
	if err != nil {
		return Failure(err)
	}
	if _, err = file.WriteAt(data, 0); err == nil {
		err = file.Truncate(int64(len(data))) // an earlier draft may have been longer
	}
	if err = finish(file, err); err == nil {
		err = folder.Rename(name+draft, name)
	}
	if err != nil {
		_ = folder.Remove(name + draft) // only to free its space
	}
	return Failure(err)
}

// finish closes a file, after syncing it unless writing has failed with err.
func finish(file File, err error) error {
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
