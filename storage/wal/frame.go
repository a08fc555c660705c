package wal

import (
	"encoding/binary"

	"github.com/pgflat/pgflat/storage/disk"
)

const (
	kind       disk.Kind = "WLOG"
	headerSize           = disk.HeaderSize + 24
	// FrameSize is the length of what precedes each record's payload.
	FrameSize = 24
	alignment = 8
)

var le = binary.LittleEndian

// header starts a file.
type header struct {
	number      uint64
	previousEnd int64 // where the records of the file before it end
	// salt seeds the checksums, so that no row's contents can pass for a frame.
	salt uint32
}

func (h header) bytes() []byte {
	data := le.AppendUint32(le.AppendUint64(le.AppendUint64(kind.Header(), h.number), uint64(h.previousEnd)), h.salt)
	return le.AppendUint32(data, disk.Checksum(0, data))
}

func parseHeader(path string, number uint64, data []byte) (header, error) {
	if err := kind.Check(path, data); err != nil {
		return header{}, err
	}
	if len(data) >= headerSize {
		h := header{number, int64(le.Uint64(data[disk.HeaderSize+8:])), le.Uint32(data[disk.HeaderSize+16:])}
		if string(h.bytes()) == string(data[:headerSize]) {
			return h, nil
		}
	}
	return header{}, disk.Damaged(path, "its header does not match its name or its checksum")
}

func (h header) start() cursor {
	return cursor{salt: h.salt, chain: h.salt, offset: headerSize, synced: headerSize}
}

// cursor is a place between the records of a file.
type cursor struct {
	salt uint32
	// chain is the checksum of all payloads so far, so a record is valid only after the very records
	// that it was written after.
	chain  uint32
	offset int64
	synced int64 // how much of the file is known to be durable
}

func (c cursor) past(payload []byte) cursor {
	c.chain = disk.Checksum(c.chain, payload)
	c.offset += (FrameSize + int64(len(payload)) + alignment - 1) &^ (alignment - 1)
	return c
}

func (c cursor) frameChecksum(frame []byte) uint32 {
	return disk.Checksum(c.salt^uint32(c.offset), frame[:FrameSize-4])
}

// frame fills in the frame of a record to be written at c, and returns the place after it.
func (c cursor) frame(record []byte) cursor {
	next := c.past(record[FrameSize:])
	le.PutUint64(record, uint64(len(record)))
	le.PutUint64(record[8:], uint64(c.synced))
	le.PutUint32(record[16:], next.chain)
	le.PutUint32(record[20:], c.frameChecksum(record))
	return next
}

// frameIn returns the file from c on if an intact frame is there, and otherwise nil.
func (c cursor) frameIn(file []byte) []byte {
	if c.offset+FrameSize > int64(len(file)) {
		return nil
	}
	if rest := file[c.offset:]; le.Uint64(rest) >= FrameSize && le.Uint32(rest[20:]) == c.frameChecksum(rest) {
		return rest
	}
	return nil
}

// read returns the payload at c and the place after it, if the record is whole.
func (c cursor) read(file []byte) (payload []byte, next cursor, ok bool) {
	rest := c.frameIn(file)
	if rest == nil || le.Uint64(rest) > uint64(len(rest)) {
		return nil, c, false
	}
	payload = rest[FrameSize:le.Uint64(rest)]
	next = c.past(payload)
	return payload, next, next.chain == le.Uint32(rest[16:])
}

// wasSynced reports whether a later frame says that a record at c had reached the disk. If that
// record is not whole, it has been damaged rather than torn by a crash.
func (c cursor) wasSynced(file []byte) bool {
	for later := c; later.offset < int64(len(file)); later.offset += alignment {
		if frame := later.frameIn(file); frame != nil && int64(le.Uint64(frame[8:])) > c.offset {
			return true
		}
	}
	return false
}
