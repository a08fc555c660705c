package copyformat

import (
	"encoding/binary"
	"slices"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/memory"
	"github.com/pgflat/pgflat/internal/types"
)

// Writer turns batches into COPY data.
type Writer struct {
	*Format
	ctx     *types.Context
	send    func(row []byte) error
	special byteSet // the bytes that call for quotes or an escape
	// plain says by column that no value can hold such a byte.
	plain []bool
	row   []byte
	value []byte
}

// NewWriter returns a writer that passes each row to send, which must not keep it.
func (f *Format) NewWriter(ctx *types.Context, send func(row []byte) error) *Writer {
	w := &Writer{Format: f, ctx: ctx, send: send}
	special := append([]byte(controls), '\\', f.delimiter)
	if f.csv {
		special = []byte{'\n', '\r', f.quote, f.delimiter}
	}
	for _, b := range special {
		w.special[b] = 1
	}
	if !w.special.in([]byte(plainBytes)) {
		w.plain = lists.Map(f.fields, func(field types.Field) bool { return slices.Contains(plainTypes, field.Type) })
	}
	return w
}

// plainTypes print as nothing but plainBytes, in every style.
var plainTypes = []*types.Type{
	types.Int2.Type, types.Int4.Type, types.Int8.Type, types.Float4.Type, types.Float8.Type, types.Numeric.Type,
	types.Bool.Type, types.UUID.Type, types.Date.Type,
}

const plainBytes = "0123456789abcdef +-./ NaN Infinity infinity BC t"

// Start writes the header, if there is one.
func (w *Writer) Start() error {
	if w.Binary { // goes out with the first row
		w.row = append([]byte(signature), make([]byte, headerBytes-len(signature))...)
	}
	if !w.header {
		return nil
	}
	for i, field := range w.fields {
		w.delimit(i)
		start := len(w.row)
		w.row = append(w.row, field.Name...)
		w.protect(start, false, false)
	}
	return w.flush("\n")
}

// Write writes the rows of a batch.
func (w *Writer) Write(batch *types.Batch) error {
	write := w.writeLine
	if w.Binary {
		write = w.writeTuple
	}
	for _, row := range batch.Rows {
		if err := write(batch.Columns, int(row)); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes the trailer, if there is one.
func (w *Writer) Finish() error {
	if w.Binary {
		return w.flush(trailer)
	}
	return nil
}

func (w *Writer) flush(suffix string) error {
	row := append(w.row, suffix...)
	w.row = row[:0]
	return w.send(row)
}

func (w *Writer) writeTuple(columns []*types.Column, row int) error {
	w.row = binary.BigEndian.AppendUint16(w.row, uint16(len(columns)))
	for _, column := range columns {
		w.row = column.FormatNullable(w.ctx, w.row, row, true)
		if err := types.CheckSize(len(w.row)); err != nil {
			return err
		}
	}
	return w.flush("")
}

func (w *Writer) writeLine(columns []*types.Column, row int) error {
	for i, column := range columns {
		w.delimit(i)
		if column.IsNull(row) {
			w.row = append(w.row, w.null...)
			continue
		}
		start := len(w.row)
		w.row = column.FormatText(w.ctx, w.row, row)
		w.protect(start, in(w.forceQuote, i), in(w.plain, i))
		if len(w.row) < memory.Large {
			continue
		}
		if err := types.CheckSize(len(w.row)); err != nil {
			return err
		}
	}
	return w.flush("\n")
}

func (w *Writer) delimit(column int) {
	if column > 0 {
		w.row = append(w.row, w.delimiter)
	}
}

// protect quotes or escapes the value at the end of the row, if it would otherwise be misread.
func (w *Writer) protect(start int, needed, plain bool) {
	text := w.row[start:]
	needed = needed || w.csv && (string(text) == w.null || len(w.fields) == 1 && string(text) == `\.`)
	if !needed && (plain || !w.special.in(text)) {
		return
	}
	w.value = append(w.value[:0], text...)
	if w.csv {
		w.row = w.appendQuoted(w.row[:start], w.value)
	} else {
		w.row = w.appendEscaped(w.row[:start], w.value)
	}
}

// A byteSet has 1 for each member.
type byteSet [256]byte

// in reports whether text holds a member. Most text holds none, so it branches once in eight bytes.
func (s *byteSet) in(text []byte) bool {
	var found byte
	for ; len(text) >= 8; text = text[8:] {
		found |= s[text[0]] | s[text[1]] | s[text[2]] | s[text[3]] | s[text[4]] | s[text[5]] | s[text[6]] | s[text[7]]
	}
	for _, b := range text {
		found |= s[b]
	}
	return found != 0
}
