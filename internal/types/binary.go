package types

import (
	"encoding/binary"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// binaryReader takes big-endian fields from a value's binary form. After a short read it yields
// zeros, and finish reports the fault.
type binaryReader struct {
	data  []byte
	short bool
}

// bytes returns the next n bytes, or nil if there are not as many.
func (r *binaryReader) bytes(n int) []byte {
	if uint(n) > uint(len(r.data)) {
		r.data, r.short = nil, true
		return nil
	}
	field := r.data[:n:n]
	r.data = r.data[n:]
	return field
}

// unsigned reads a number of 1, 2, 4 or 8 bytes.
func (r *binaryReader) unsigned(size int) uint64 { return bigEndian(r.bytes(size)) }

func bigEndian(field []byte) uint64 {
	switch len(field) {
	case 8:
		return binary.BigEndian.Uint64(field)
	case 4:
		return uint64(binary.BigEndian.Uint32(field))
	case 2:
		return uint64(binary.BigEndian.Uint16(field))
	case 1:
		return uint64(field[0])
	}
	return 0
}

// parseUnsigned reads a binary form that is one such number.
func parseUnsigned(data []byte, size int) (uint64, error) {
	if len(data) != size {
		return 0, misread(len(data) < size)
	}
	return bigEndian(data), nil
}

func (r *binaryReader) int16() int16 { return int16(r.unsigned(2)) }
func (r *binaryReader) int32() int32 { return int32(r.unsigned(4)) }
func (r *binaryReader) int64() int64 { return int64(r.unsigned(8)) }

// field reads a length, which is -1 for NULL, and that many bytes.
func (r *binaryReader) field() (data []byte, present bool, err error) {
	if rest := r.data; len(rest) >= 4 {
		switch length := int(int32(binary.BigEndian.Uint32(rest))); {
		case length == -1:
			r.data = rest[4:]
			return nil, false, nil
		case uint(length) <= uint(len(rest)-4):
			r.data = rest[4+length:]
			return rest[4 : 4+length : 4+length], true, nil
		}
	}
	return nil, false, pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
}

// finish fails unless exactly the whole input was read.
func (r *binaryReader) finish() error {
	if r.short || len(r.data) > 0 {
		return misread(r.short)
	}
	return nil
}

func misread(short bool) error {
	if short {
		return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	}
	return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
}

// FormatNullable appends a row as the protocol frames it: a length, or -1 for NULL, then its form.
func (c *Column) FormatNullable(ctx *Context, dst []byte, row int, inBinary bool) []byte {
	dst = append(bounded(ctx, dst), 0xff, 0xff, 0xff, 0xff)
	start := len(dst)
	switch {
	case c.IsNull(row):
		return dst
	case inBinary:
		dst = c.FormatBinary(ctx, dst, row)
	default:
		dst = c.FormatText(ctx, dst, row)
	}
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}
