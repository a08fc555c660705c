package wire

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	inputBufferBytes = 32 << 10
	// smallMessageBytes bounds messages that carry no SQL or data, and so all before login.
	smallMessageBytes = 10_000
	largeMessageBytes = types.MaxValueBytes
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
type input struct {
	*bufio.Reader
	large []byte
}

// header reads a message's type and the length of its body.
func (in *input) header() (kind byte, length int, err error) {
	if kind, err = in.ReadByte(); err != nil {
		return 0, 0, err
	}
	limit := smallMessageBytes
	switch kind {
	case bindMessage, callMessage, copyDataMessage, parseMessage, queryMessage:
		limit = largeMessageBytes
	case closeMessage, copyDoneMessage, copyFailMessage, describeMessage, executeMessage, flushMessage,
		passwordMessage, quitMessage, syncMessage:
	default:
		return 0, 0, invalidMessageType(kind)
	}
	length, err = in.length(limit)
	return kind, length, err
}

func invalidMessageType(kind byte) error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid frontend message type %d", kind)
}

// length reads a length word, which counts itself.
func (in *input) length(limit int) (int, error) {
	word, err := in.body(4)
	if err != nil {
		return 0, err
	}
	length := int(int32(binary.BigEndian.Uint32(word))) - 4
	if length < 0 || length > limit {
		return 0, pgerr.New(pgerr.ProtocolViolation, "invalid message length")
	}
	return length, nil
}

// body returns the next n bytes, which are valid until the next read.
func (in *input) body(n int) ([]byte, error) {
	if n <= in.Size() {
		body, err := in.Peek(n)
		if err == nil {
			_, err = in.Discard(n)
		}
		return body, err
	}
	body := in.large[:0]
	for len(body) < n {
		start, end := len(body), min(n, max(2*len(body), keptBufferBytes))
		body = slices.Grow(body, end-start)[:end]
		if _, err := io.ReadFull(in, body[start:]); err != nil {
			return nil, err
		}
	}
	if n <= keptBufferBytes {
		in.large = body
	}
	return body, nil
}

// message reads a whole message.
func (in *input) message() (kind byte, body []byte, err error) {
	kind, length, err := in.header()
	if err == nil {
		body, err = in.body(length)
	}
	return kind, body, err
}

// decode fills a message from its body, to which it may go on pointing.
func decode(message interface{ Decode([]byte) error }, body []byte) error {
	if message.Decode(body) != nil {
		return pgerr.New(pgerr.ProtocolViolation, "invalid message format")
	}
	return nil
}
