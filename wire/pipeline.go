package wire

import (
	"bytes"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec"
	"github.com/pgflat/pgflat/internal/types"
)

// The messages that follow a Bind of the unnamed portal when a client runs one statement many times.
var (
	describeUnnamed = []byte{describeMessage, 0, 0, 0, 6, portalObject, 0}
	executeUnnamed  = []byte{executeMessage, 0, 0, 0, 9, 0} // and a limit on rows
)

const (
	headerBytes  = 5
	executeBytes = 10
)

// repetition is the executions of one statement that have arrived together. Another Bind of the
// unnamed portal follows each, so no later message can refer to their portals.
type repetition struct {
	executions []exec.Execution
	described  []bool
	bytes      int // of their messages, after the first Bind
}

// findRepetition looks at the input that follows a Bind.
func findRepetition(first *pgproto3.Bind, input []byte) (r repetition) {
	for bind, rest := first, input; len(r.executions) < types.BatchSize && bind.DestinationPortal == ""; {
		var described bool
		if rest, described = bytes.CutPrefix(rest, describeUnnamed); len(rest) <= executeBytes+headerBytes || !bytes.HasPrefix(rest, executeUnnamed) {
			break
		}
		limited := binary.BigEndian.Uint32(rest[len(executeUnnamed):]) != 0
		if rest = rest[executeBytes:]; rest[0] != bindMessage || rest[headerBytes] != 0 {
			break
		}
		r.executions = append(r.executions, exec.Execution{Values: bind.Parameters, Formats: bind.ParameterFormatCodes, Results: bind.ResultFormatCodes, Limited: limited})
		r.described, r.bytes = append(r.described, described), len(input)-len(rest)
		end := 1 + int64(binary.BigEndian.Uint32(rest[1:]))
		if bind = new(pgproto3.Bind); end < headerBytes || end > int64(len(rest)) ||
			decodeBind(bind, rest[headerBytes:end]) != nil || bind.PreparedStatement != first.PreparedStatement {
			break
		}
		rest = rest[end:]
	}
	return r
}

// runRepetition reports whether it has answered a Bind, together with the executions that follow it.
func (c *conn) runRepetition(bind *pgproto3.Bind) (answered bool, err error) {
	if c.singly > 0 {
		c.singly--
		return false, nil
	}
	// A lone statement is followed by too little for two executions, and need not be analysed for merging.
	if c.in.Buffered() < 2*(executeBytes+headerBytes) || !c.session.Merges(bind.PreparedStatement) {
		return false, nil
	}
	input, _ := c.in.Peek(c.in.Buffered())
	r := findRepetition(bind, input)
	if len(r.executions) < 2 {
		return false, nil
	}
	answered, err = c.session.ExecuteAll(bind.PreparedStatement, r.executions, func(i int, d exec.Description) {
		if c.send(&pgproto3.BindComplete{}); r.described[i] {
			c.describeRows(d)
		}
	})
	if answered {
		_, _ = c.in.Discard(r.bytes) // they are in the buffer
	} else {
		c.singly = len(r.executions) - 1
	}
	return answered, err
}
