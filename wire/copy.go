package wire

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/internal/pgerr"
)

func copyFormats(columns int, binary bool) (overall byte, each []uint16) {
	code := formatCode(binary)
	return byte(code), slices.Repeat([]uint16{uint16(code)}, columns)
}

// CopyOut announces COPY data.
func (out *output) CopyOut(columns int, binary bool) {
	overall, each := copyFormats(columns, binary)
	out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
}

// CopyData sends one row of COPY data.
func (out *output) CopyData(row []byte) error { return out.message(copyDataMessage, row) }

// CopyDone ends COPY data.
func (out *output) CopyDone() { out.send(&pgproto3.CopyDone{}) }

// CopyIn asks for COPY data, and returns it as one stream.
func (c *conn) CopyIn(columns int, binary bool) io.Reader {
	overall, each := copyFormats(columns, binary)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	_ = c.flush()
	return &copyReader{conn: c}
}

// copyReader joins the bodies of CopyData messages, and holds none of them in memory. The statement
// may fail at any point.
type copyReader struct {
	conn *conn
	err  error
}

func (r *copyReader) Read(p []byte) (n int, _ error) {
	c := r.conn
	for c.in.unread == 0 && r.err == nil {
		r.err = c.nextCopyMessage()
	}
	if r.err == nil {
		var err error
		if n, err = c.in.part(p); err != nil {
			r.err = c.failCopy(err)
		}
	}
	return n, r.err
}

// nextCopyMessage reads a message, but leaves the body of CopyData. It returns io.EOF after the last.
func (c *conn) nextCopyMessage() error {
	kind, err := c.in.header()
	switch {
	case err != nil:
		return c.failCopy(err)
	case kind == copyDataMessage:
		return nil
	case !slices.Contains([]byte{copyDoneMessage, copyFailMessage, flushMessage, syncMessage}, kind):
		return c.failCopy(pgerr.New(pgerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind))
	}
	body, err := c.in.body()
	switch {
	case err != nil:
		return c.failCopy(err)
	case kind == copyDoneMessage:
		return io.EOF
	case kind == copyFailMessage:
		var m pgproto3.CopyFail
		if err := decode(&m, body); err != nil {
			return err
		}
		return pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", m.Message)
	}
	return nil
}

// failCopy ends the connection, unless it is only the statement that has been stopped.
func (c *conn) failCopy(err error) error {
	if interruption := c.link.interruption(); interruption != nil && errors.Is(err, os.ErrDeadlineExceeded) {
		return interruption
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // a client that vanishes has not finished its data
	}
	c.hangUp(err)
	return err
}
