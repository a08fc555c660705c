// Package wal makes commits durable. It knows bytes, not tables or SQL.
//
// The log is a series of files. Append hands a record to the system, and Sync waits until it is on
// the disk; one sync serves every record that was appended before it began.
//
// Invariants:
//   - Recovery replays a prefix of the records, which includes every one that Sync has confirmed.
//   - A failed Append leaves the log as it was.
//   - After a failed sync everything fails, because what reached the disk is unknown.
//   - A file is synced to its end before the next one exists.
package wal

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// Files is the series of the log's files.
const Files disk.Series = "wal"

// Zeros are written ahead of the records, as a sync is quicker if the file's size stays the same.
// That stops paying where writing a record twice takes longer than the sync saves.
const (
	leastPadding  = 256 << 10
	paddedRecords = 8
)

var padding [paddedRecords * leastPadding]byte

// Position counts the records appended since Open.
type Position uint64

// Log is safe for concurrent use.
type Log struct {
	folder disk.FS

	mu        sync.Mutex // guards the rest; it is not held during the sync that Sync shares
	idle      sync.Cond  // signals the end of that sync
	syncing   bool
	failure   error
	number    uint64 // of the file
	file      disk.File
	end       cursor
	allocated int64

	appended, synced Position

	gathering gathering
}

// Append adds a record, whose first FrameSize bytes are left for the log to fill in.
func (l *Log) Append(record []byte) (Position, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		return 0, l.failure
	}
	next := l.end.frame(record)
	if _, err := l.file.WriteAt(record, l.end.offset); err != nil {
		return 0, disk.Failure(err)
	}
	if next.offset > l.allocated && len(record) < leastPadding {
		n, _ := l.file.WriteAt(padding[:max(leastPadding, paddedRecords*len(record))], next.offset) // a failure costs only speed
		l.allocated = next.offset + int64(n)
	}
	l.end = next
	l.appended++
	l.gathering.reach(l.appended)
	return l.appended, nil
}

// Sync returns once the records up to a position are durable.
func (l *Log) Sync(through Position) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.synced < through {
		switch {
		case l.failure != nil:
			return l.failure
		case l.syncing:
			l.idle.Wait()
		default:
			l.syncGroup()
		}
	}
	return nil
}

// SyncAll returns once the records that have been appended so far are durable.
func (l *Log) SyncAll() error {
	l.mu.Lock()
	appended := l.appended
	l.mu.Unlock()
	return l.Sync(appended)
}

func (l *Log) syncGroup() {
	l.syncing = true
	l.gathering.await(&l.mu, l.appended)
	file, position, offset := l.file, l.appended, l.end.offset
	l.mu.Unlock()
	start := time.Now()
	err := file.Sync()
	l.mu.Lock()
	l.gathering.expect(l.appended+position-l.synced, time.Since(start))
	if l.syncing = false; l.fail(err) == nil {
		l.synced, l.end.synced = position, offset
	}
	l.idle.Broadcast()
}

// fail stops the log if err, the result of a sync, is not nil. It returns why the log has stopped.
func (l *Log) fail(err error) error {
	if err != nil && l.failure == nil {
		l.failure = pgerr.From(disk.Failure(err)).WithHint("No more changes are accepted until the server is restarted.")
	}
	return l.failure
}

// Failure returns why the log has stopped, or nil.
func (l *Log) Failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure
}

// SyncFolder makes the names in the log's folder durable. A failure stops the log like any other sync's.
func (l *Log) SyncFolder() error {
	err := l.folder.Sync()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fail(err)
}

// Rotate makes every record durable, and returns the number of a new file that will hold all later
// ones. No Append may run meanwhile.
func (l *Log) Rotate() (uint64, error) {
	if err := l.SyncAll(); err != nil {
		return 0, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		return 0, l.failure
	}
	previous := l.file
	if err := l.startFile(l.number + 1); err != nil {
		return 0, err
	}
	_ = previous.Close() // it has been synced
	return l.number, nil
}

func (l *Log) startFile(number uint64) error {
	h := header{number: number, previousEnd: l.end.offset, salt: rand.Uint32()}
	if err := disk.Replace(l.folder, Files.Name(number), h.bytes()); err != nil {
		return err
	}
	// The old file may not grow now that a header gives its length, so any failure is final.
	if err := l.fail(l.folder.Sync()); err != nil {
		return err
	}
	file, err := l.folder.Open(Files.Name(number))
	if err != nil {
		return l.fail(err)
	}
	l.number, l.file, l.end, l.allocated = number, file, h.start(), 0
	return nil
}

// Close closes the file. Nothing else may run meanwhile or afterwards.
func (l *Log) Close() error { return disk.Failure(l.file.Close()) }
