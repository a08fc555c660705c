package copyformat

import (
	"encoding/binary"
	"slices"

	"github.com/pgflat/pgflat/exec/parallel"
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
		w.row = w.delimit(w.row, i)
		w.row = w.protect(append(w.row, field.Name...), len(w.row), false, false)
	}
	return w.flush("\n")
}

// Write writes the rows of a batch.
func (w *Writer) Write(batch *types.Batch) (err error) {
	appendRow := w.appendLine
	if w.Binary {
		appendRow = w.appendTuple
	} else if parallel.WorthPrinting(batch) {
		return parallel.Print(batch.Rows, func(dst []byte, row int) ([]byte, error) { return w.appendLine(dst, batch.Columns, row) }, w.send)
	}
	for i := 0; i < len(batch.Rows) && err == nil; i++ {
		if w.row, err = appendRow(w.row, batch.Columns, int(batch.Rows[i])); err == nil {
			err = w.flush("")
		}
	}
	return err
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

func (w *Writer) appendTuple(dst []byte, columns []*types.Column, row int) ([]byte, error) {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(columns)))
	for _, column := range columns {
		dst = column.FormatNullable(w.ctx, dst, row, true)
		if err := checkSize(dst); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func (w *Writer) appendLine(dst []byte, columns []*types.Column, row int) ([]byte, error) {
	for i, column := range columns {
		if dst = w.delimit(dst, i); column.IsNull(row) {
			dst = append(dst, w.null...)
			continue
		}
		dst = w.protect(column.FormatText(w.ctx, dst, row), len(dst), in(w.forceQuote, i), in(w.plain, i))
		if err := checkSize(dst); err != nil {
			return nil, err
		}
	}
	return append(dst, '\n'), nil
}

func checkSize(row []byte) error {
	if len(row) < memory.Large {
		return nil
	}
	return types.CheckSize(len(row))
}

func (w *Writer) delimit(dst []byte, column int) []byte {
	if column > 0 {
		return append(dst, w.delimiter)
	}
	return dst
}

// protect quotes or escapes the value at dst[start:], if it would otherwise be misread.
func (w *Writer) protect(dst []byte, start int, needed, plain bool) []byte {
	text, end := dst[start:], len(dst)
	needed = needed || w.csv && (string(text) == w.null || len(w.fields) == 1 && string(text) == `\.`)
	switch {
	case !needed && (plain || !w.special.in(text)):
		return dst
	case w.csv:
		dst = w.appendQuoted(dst, text)
	default:
		dst = w.appendEscaped(dst, text)
	}
	return append(dst[:start], dst[end:]...)
}

// A byteSet has 1 for each member.
type byteSet [256]byte

// index returns the position of the first member in text, or its length. Most text holds none, so it branches
// once in eight bytes.
func (s *byteSet) index(text []byte) int {
	rest := text
	for len(rest) >= 8 && s[rest[0]]|s[rest[1]]|s[rest[2]]|s[rest[3]]|s[rest[4]]|s[rest[5]]|s[rest[6]]|s[rest[7]] == 0 {
		rest = rest[8:]
	}
	at := len(text) - len(rest)
	for at < len(text) && s[text[at]] == 0 {
		at++
	}
	return at
}

func (s *byteSet) in(text []byte) bool { return s.index(text) < len(text) }
