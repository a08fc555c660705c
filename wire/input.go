package wire

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	inputBufferBytes = 32 << 10
	// smallMessageBytes bounds messages that carry no SQL or data, and so all before login.
	smallMessageBytes = 10_000
	// keptBufferBytes is the most that a buffer keeps after an unusually large message.
	keptBufferBytes = 1 << 20
)

// The types of the messages that a client sends.
const (
	bindMessage     = 'B'
	closeMessage    = 'C'
	copyDataMessage = 'd'
	copyDoneMessage = 'c'
	copyFailMessage = 'f'
	describeMessage = 'D'
	executeMessage  = 'E'
	flushMessage    = 'H'
	callMessage     = 'F'
	parseMessage    = 'P'
	passwordMessage = 'p'
	queryMessage    = 'Q'
	syncMessage     = 'S'
	quitMessage     = 'X'
)

// input cuts the client's bytes into messages, which pgproto3 then decodes. Its own reader would
// allocate whatever length a message claims, and cannot negotiate a newer protocol version.
//
// After a read has been interrupted, header still finds the next message.
type input struct {
	*bufio.Reader
	limit  int // of a message that carries SQL or data
	unread int // of the current message's body
	large  []byte
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, inputBufferBytes) }}

func (in *input) open(source io.Reader, limit int) {
	in.Reader, in.limit = readers.Get().(*bufio.Reader), limit
	in.Reset(source)
}

func (in *input) close() {
	in.Reset(nil)
	readers.Put(in.Reader)
}

// header skips what is left of the current message, and returns the type of the next.
func (in *input) header() (kind byte, err error) {
	skipped, err := in.Discard(in.unread)
	if in.unread -= skipped; err != nil {
		return 0, err
	}
	first, err := in.Peek(1)
	if err != nil {
		return 0, err
	}
	switch kind = first[0]; kind {
	case bindMessage, callMessage, copyDataMessage, parseMessage, queryMessage:
		return kind, in.length(1, in.limit)
	case closeMessage, copyDoneMessage, copyFailMessage, describeMessage, executeMessage, flushMessage,
		passwordMessage, quitMessage, syncMessage:
		return kind, in.length(1, smallMessageBytes)
	}
	return 0, invalidMessageType(kind)
}

func invalidMessageType(kind byte) error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid frontend message type %d", kind)
}

// length reads up to the end of a length word, which counts itself.
func (in *input) length(offset, limit int) error {
	header, err := in.Peek(offset + 4)
	if err != nil {
		return err
	}
	length := int64(int32(binary.BigEndian.Uint32(header[offset:]))) - 4
	if length < 0 || length > int64(limit) {
		return pgerr.New(pgerr.ProtocolViolation, "invalid message length")
	}
	in.unread = int(length)
	_, err = in.Discard(len(header))
	return err
}

// part reads some of the current message's body, of which some must be left.
func (in *input) part(p []byte) (int, error) {
	n, err := in.Read(p[:min(len(p), in.unread)])
	in.unread -= n
	return n, err
}

// body returns the current message's body, which is valid until the next read.
func (in *input) body() (body []byte, err error) {
	if in.unread <= in.Size() {
		if body, err = in.Peek(in.unread); err == nil {
			in.unread = 0
			_, err = in.Discard(len(body))
		}
		return body, err
	}
	for body = in.large[:0]; in.unread > 0 && err == nil; {
		if len(body) == cap(body) {
			more := min(in.unread, max(len(body), 2*inputBufferBytes))
			if err := memory.Allot(len(body) + more); err != nil {
				return nil, err
			}
			body = slices.Grow(body, more)
		}
		var n int
		n, err = in.part(body[len(body):cap(body)])
		body = body[:len(body)+n]
	}
	if cap(body) <= keptBufferBytes {
		in.large = body
	}
	return body, err
}

func invalidFormat() error { return pgerr.New(pgerr.ProtocolViolation, "invalid message format") }

// decode fills a message from its body, to which it may go on pointing.
func decode(message interface{ Decode([]byte) error }, body []byte) error {
	if message.Decode(body) != nil {
		return invalidFormat()
	}
	return nil
}

// checkFields checks what decode does not: that the names in a message are text, and that its body
// holds nothing but them and other fields of that size.
func checkFields(body []byte, size int, names ...string) error {
	for _, name := range names {
		if size += len(name) + 1; !utf8.ValidString(name) {
			return types.CheckEncoding([]byte(name))
		}
	}
	if size != len(body) {
		return invalidFormat()
	}
	return nil
}
