package wire

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pgflat/pgflat/exec/parallel"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

const (
	// rowsFlushBytes is how much of a result goes out at a time. The replies to a pipeline go sooner,
	// as in PostgreSQL, so that the client reads them while later statements run.
	rowsFlushBytes    = 64 << 10
	repliesFlushBytes = 8 << 10

	dataRowMessage = 'D'
)

// output buffers replies. Its first failure sticks, so that only flush need be checked.
type output struct {
	stream io.Writer
	buffer []byte
	err    error
	// stall is why the latest write gave up waiting for the client, if it did. It stops the statement only.
	stall *error

	// Each statement uses these again.
	completion  pgproto3.CommandComplete
	description pgproto3.RowDescription
}

func (out *output) send(message pgproto3.BackendMessage) {
	if buffer, err := message.Encode(out.buffer); err == nil {
		out.buffer = buffer
	} else if out.err == nil {
		out.err = err
	}
}

func (out *output) flush() error {
	if out.err == nil && len(out.buffer) > 0 {
		_, out.err = out.stream.Write(out.buffer)
	}
	if out.buffer = out.buffer[:0]; cap(out.buffer) > keptBufferBytes {
		out.buffer = nil
	}
	return cmp.Or(out.err, *out.stall)
}

func (out *output) flushFrom(bytes int) error {
	if len(out.buffer) < bytes {
		return out.err
	}
	return out.flush()
}

// begin starts a message that the caller appends to the buffer, and returns what end needs.
func (out *output) begin(kind byte) (start int) {
	out.buffer = append(out.buffer, kind, 0, 0, 0, 0)
	return len(out.buffer) - 4
}

func (out *output) end(start int) error {
	length := len(out.buffer) - start
	if length > types.MaxValueBytes {
		out.buffer = out.buffer[:start-1]
		return pgerr.New(pgerr.ProgramLimitExceeded, "row is too big to send")
	}
	binary.BigEndian.PutUint32(out.buffer[start:], uint32(length))
	return out.flushFrom(rowsFlushBytes)
}

func (out *output) message(kind byte, body []byte) error {
	start := out.begin(kind)
	out.buffer = append(out.buffer, body...)
	return out.end(start)
}

// Describe sends a RowDescription.
func (out *output) Describe(columns []statement.Column, formats portal.Formats) {
	fields := lists.Resize(out.description.Fields, len(columns))
	for i := range columns {
		column := &columns[i]
		fields[i] = pgproto3.FieldDescription{
			Name: append(fields[i].Name[:0], column.Name...), TableOID: column.Table, TableAttributeNumber: uint16(column.Number),
			DataTypeOID: column.Type.OID, DataTypeSize: column.Type.Len, TypeModifier: column.Typmod,
			Format: formatCode(formats.Binary(i)),
		}
	}
	out.description.Fields = fields
	out.send(&out.description)
}

func formatCode(binary bool) int16 {
	if binary {
		return pgproto3.BinaryFormat
	}
	return pgproto3.TextFormat
}

// Rows encodes each row of the batch straight into the buffer, unless other cores would help.
func (out *output) Rows(ctx *types.Context, batch *types.Batch, formats portal.Formats) error {
	if parallel.WorthPrinting(batch) && !slices.Contains(formats, pgproto3.BinaryFormat) {
		return parallel.Print(batch.Rows,
			func(dst []byte, row int) ([]byte, error) { return appendFields(ctx, dst, batch, row, formats), nil },
			func(fields []byte) error { return out.message(dataRowMessage, fields) })
	}
	for _, row := range batch.Rows {
		start := out.begin(dataRowMessage)
		message := out.buffer
		// Should a codec panic, no half-written message stays behind.
		out.buffer = out.buffer[:start-1]
		out.buffer = appendFields(ctx, message, batch, int(row), formats)
		if err := out.end(start); err != nil {
			return err
		}
	}
	return nil
}

// appendFields appends the body of a DataRow, or enough of it to be too large.
func appendFields(ctx *types.Context, dst []byte, batch *types.Batch, row int, formats portal.Formats) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(batch.Columns)))
	for i := 0; i < len(batch.Columns) && len(dst)-start <= types.MaxValueBytes; i++ {
		dst = batch.Columns[i].FormatNullable(ctx, dst, row, formats.Binary(i))
	}
	return dst
}

// Complete ends a statement's reply. An empty tag means that there was no statement.
func (out *output) Complete(tag string) {
	if tag == "" {
		out.send(&pgproto3.EmptyQueryResponse{})
	} else {
		out.completion.CommandTag = append(out.completion.CommandTag[:0], tag...)
		out.send(&out.completion)
	}
}

// response returns e as the protocol has it. statement is the text into which its position points.
func response(e *pgerr.Error, statement string) *pgproto3.ErrorResponse {
	severity := cmp.Or(e.Severity, "ERROR")
	r := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint), Where: printable(e.Where),
		SchemaName: e.Schema, TableName: e.Table, ColumnName: e.Column, DataTypeName: e.DataType, ConstraintName: e.Constraint,
	}
	if e.Position > 0 && e.Position <= len(statement)+1 {
		r.Position = int32(utf8.RuneCountInString(statement[:e.Position-1])) + 1
	}
	return r
}

// printable keeps a client's bytes, quoted in a message, from breaking its framing or encoding.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "?"), "?")
}
