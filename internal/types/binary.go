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
	if n < 0 || n > len(r.data) {
		r.data, r.short = nil, true
		return nil
	}
	field := r.data[:n:n]
	r.data = r.data[n:]
	return field
}

func (r *binaryReader) unsigned(size int) (v uint64) {
	for _, b := range r.bytes(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

func (r *binaryReader) int16() int16 { return int16(r.unsigned(2)) }
func (r *binaryReader) int32() int32 { return int32(r.unsigned(4)) }
func (r *binaryReader) int64() int64 { return int64(r.unsigned(8)) }

// nullable appends a length-prefixed value to c.
func (r *binaryReader) nullable(ctx *Context, c *Column, typmod Typmod) error {
	data, present, err := r.field()
	if present {
		return c.ParseBinary(ctx, data, typmod)
	}
	c.AppendNull()
	return err
}

// field reads a length, which is -1 for NULL, and that many bytes.
func (r *binaryReader) field() (data []byte, present bool, err error) {
	length := r.int32()
	if length == -1 {
		return nil, false, nil
	}
	if data = r.bytes(int(length)); r.short {
		return nil, false, pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
	}
	return data, true, nil
}

// finish fails unless exactly the whole input was read.
func (r *binaryReader) finish() error {
	switch {
	case r.short:
		return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	case len(r.data) > 0:
		return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return nil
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
