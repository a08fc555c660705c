package wal

import (
	"errors"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/disk"
)

// Create starts a log whose first file has the given number.
func Create(folder disk.FS, first uint64) (*Log, error) {
	l := newLog(folder)
	return l, l.startFile(first)
}

func newLog(folder disk.FS) *Log {
	l := &Log{folder: folder}
	l.idle.L = &l.mu
	return l
}

// Open passes the payload of each record in the files first to last to replay, and returns a log
// that continues after them.
func Open(folder disk.FS, first, last uint64, replay func(payload []byte) error) (*Log, error) {
	file, err := readFile(folder, first)
	for err == nil && file.number < last {
		var next *logFile
		if next, err = readFile(folder, file.number+1); err == nil {
			err = file.replayTo(next.previousEnd, replay)
		}
		file = next
	}
	if err != nil {
		return nil, err
	}
	end, err := file.replay(replay)
	if err != nil {
		return nil, err
	}
	if end.wasSynced(file.data) {
		return nil, file.damagedAt(end)
	}
	l := newLog(folder)
	return l, disk.Failure(l.resume(file, end))
}

// resume cuts off what a crash has left after the last record, and makes the rest durable. It writes
// the records again, because the system may hold pages that an earlier sync failed to write.
func (l *Log) resume(file *logFile, end cursor) (err error) {
	if l.file, err = l.folder.Open(Files.Name(file.number)); err != nil {
		return err
	}
	if err = l.file.Truncate(end.offset); err == nil {
		_, err = l.file.WriteAt(file.data[end.synced:min(end.offset, int64(len(file.data)))], end.synced)
	}
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return errors.Join(err, l.file.Close())
	}
	end.synced = end.offset
	l.number, l.end = file.number, end
	return nil
}

type logFile struct {
	header
	path string
	data []byte
}

func readFile(folder disk.FS, number uint64) (*logFile, error) {
	data, err := folder.Read(Files.Name(number))
	if err != nil {
		return nil, disk.Failure(err)
	}
	f := &logFile{path: folder.Path(Files.Name(number)), data: data}
	f.header, err = parseHeader(f.path, number, data)
	return f, err
}

// replay goes as far as the records are whole.
func (f *logFile) replay(apply func(payload []byte) error) (cursor, error) {
	for at := f.start(); ; {
		payload, next, ok := at.read(f.data)
		if !ok {
			return at, nil
		}
		if err := apply(payload); err != nil {
			if _, named := errors.AsType[*pgerr.Error](err); !named {
				err = disk.Damaged(f.path, "in the record at offset %d: %v", at.offset, err)
			}
			return at, err
		}
		next.synced = int64(le.Uint64(f.data[at.offset+8:]))
		at = next
	}
}

// replayTo replays a file whose end is known.
func (f *logFile) replayTo(end int64, apply func(payload []byte) error) error {
	f.data = f.data[:min(end, int64(len(f.data)))]
	at, err := f.replay(apply)
	if err == nil && at.offset != end {
		return f.damagedAt(at)
	}
	return err
}

func (f *logFile) damagedAt(at cursor) error {
	return disk.Damaged(f.path, "the record at offset %d does not match its checksum", at.offset)
}
