package wire

import (
	"errors"
	"io"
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
func (out *output) CopyData(row []byte) error {
	start := out.begin(copyDataMessage)
	out.buffer = append(out.buffer, row...)
	return out.end(start)
}

// CopyDone ends COPY data.
func (out *output) CopyDone() { out.send(&pgproto3.CopyDone{}) }

// CopyIn asks for COPY data, and returns it as one stream.
func (c *conn) CopyIn(columns int, binary bool) io.Reader {
	overall, each := copyFormats(columns, binary)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	_ = c.flush()
	return &copyReader{conn: c}
}

// copyReader joins the bodies of CopyData messages. Between reads the input is always at the start
// of a message, so the statement may fail at any point.
type copyReader struct {
	conn   *conn
	unread []byte
	err    error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.conn.copyMessage()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, r.err
}

// copyMessage returns the data in the next message, or io.EOF after the last.
func (c *conn) copyMessage() ([]byte, error) {
	kind, body, err := c.in.message()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // a client that vanishes has not finished its data
	}
	if err == nil {
		switch kind {
		case copyDataMessage:
			return body, nil
		case copyDoneMessage:
			return nil, io.EOF
		case flushMessage, syncMessage:
			return nil, nil
		case copyFailMessage:
			var m pgproto3.CopyFail
			if err := decode(&m, body); err != nil {
				return nil, err
			}
			return nil, pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", m.Message)
		}
		err = pgerr.New(pgerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind)
	}
	c.hangUp(err)
	return nil, err
}
