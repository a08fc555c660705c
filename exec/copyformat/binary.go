package copyformat

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// A binary stream is the signature, 32 bits of flags, and a header extension with its length. Each
// tuple is a 16-bit count of values, each with a 32-bit length or -1 for NULL. A count of -1 ends it.
const (
	signature   = "PGCOPY\n\xff\r\n\x00"
	headerBytes = len(signature) + 8
	trailer     = "\xff\xff"
	hasOIDsFlag = 1 << 16
)

func int32At(data []byte, at int) int { return int(int32(binary.BigEndian.Uint32(data[at:]))) }

type binaryFramer struct {
	columns int
	line    int // of the next tuple; 0 until the header is read
	atEOF   bool
}

func (f *binaryFramer) nextLine() int { return f.line }

func (f *binaryFramer) frame(rows []row, data []byte, atEOF bool) ([]row, []byte, error) {
	for f.atEOF = atEOF; ; f.line++ {
		measure := f.tupleLength
		if f.line == 0 {
			measure = f.headerLength
		}
		length, err := measure(data)
		if errors.Is(err, errNeedMore) {
			return rows, data, nil
		} else if err != nil {
			return rows, nil, err
		}
		if f.line > 0 {
			rows = append(rows, row{data[2:length], f.line})
		}
		data = data[length:]
	}
}

// short returns err if no more data will come.
func (f *binaryFramer) short(err error) error {
	if f.atEOF {
		return err
	}
	return errNeedMore
}

func (f *binaryFramer) headerLength(data []byte) (int, error) {
	const invalid = "invalid COPY file header (%s)"
	switch {
	case len(data) < headerBytes && !f.atEOF:
		return 0, errNeedMore
	case !bytes.HasPrefix(data, []byte(signature)):
		return 0, malformed("COPY file signature not recognized")
	case len(data) < len(signature)+4:
		return 0, malformed(invalid, "missing flags")
	case int32At(data, len(signature))&hasOIDsFlag != 0:
		return 0, malformed(invalid, "WITH OIDS")
	case int32At(data, len(signature))>>16 != 0:
		return 0, malformed("unrecognized critical flags in COPY file header")
	case len(data) < headerBytes || int32At(data, headerBytes-4) < 0:
		return 0, malformed(invalid, "missing length")
	}
	length := headerBytes + int32At(data, headerBytes-4)
	if length > len(data) {
		return 0, f.short(malformed(invalid, "wrong length"))
	}
	return length, nil
}

func (f *binaryFramer) tupleLength(data []byte) (int, error) {
	if len(data) < 2 || string(data) == trailer {
		return 0, f.short(io.EOF)
	}
	if count := int(int16(binary.BigEndian.Uint16(data))); count == -1 {
		return 0, malformed("received copy data after EOF marker")
	} else if count != f.columns {
		return 0, malformed("row field count is %d, expected %d", count, f.columns)
	}
	length := 2
	for range f.columns {
		if length += 4; length > len(data) {
			break
		}
		size := int32At(data, length-4)
		if size < -1 {
			return 0, malformed("invalid field size")
		}
		length += max(size, 0)
	}
	if length > len(data) {
		return 0, f.short(malformed("unexpected EOF in COPY data"))
	}
	return length, nil
}

// decodeTuple relies on the framer having checked the lengths.
func (c *chunk) decodeTuple(r row) error {
	data := r.data
	for i, column := range c.columns {
		size := int32At(data, 0)
		if data = data[4:]; size < 0 {
			column.AppendNull()
			continue
		}
		if err := c.parsers[i].Parse(&c.ctx, column, data[:size], c.fields[i].Typmod, true); err != nil {
			return where(err, "COPY %s, line %d, column %s", c.table, r.line, c.fields[i].Name)
		}
		data = data[size:]
	}
	c.decoded = append(c.decoded, r.line)
	return nil
}
