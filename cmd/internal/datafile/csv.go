package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/lists"
)

var (
	errOpenQuote  = errors.New("a quote is opened and never closed")
	errAfterQuote = errors.New(`text follows a closing quote: a quote within quotes must be doubled ("")`)
)

// A dialect is how a file parts its cells.
type dialect struct {
	delimiter byte
	padded    bool // the spaces around a cell without quotes are not part of it
}

// scanRecord appends the cells of the record that text starts with, and returns its length with the
// line break. The length is 0 if the record may go on beyond text. On an error, the cells are those
// before the faulty one.
//
// Unlike encoding/csv it tells an empty cell, which is Null, from "", and copies nothing.
func (d dialect) scanRecord(cells []Field, text string, ended bool) (_ []Field, length int, err error) {
	for at := 0; ; at++ {
		cells = append(cells, Field{})
		at, err = d.scanCell(&cells[len(cells)-1].Value, text, at)
		switch {
		case at >= len(text)-1 && !ended: // the last byte may be half of "" or of CRLF
			return cells[:len(cells)-1], 0, nil
		case err != nil:
			return cells[:len(cells)-1], 0, err
		case at == len(text):
			return cells, at, nil
		case text[at] == d.delimiter:
		case strings.HasPrefix(text[at:], "\r\n"):
			return cells, at + 2, nil
		default:
			return cells, at + 1, nil
		}
	}
}

// scanCell reads the cell at text[start:], and returns the position of the byte that ends it.
func (d dialect) scanCell(cell *Value, text string, start int) (end int, err error) {
	open := d.skipSpaces(text, start)
	if open == len(text) || text[open] != '"' {
		end = d.endOfCell(text, open)
		if *cell = (Value{Cell, text[start:end]}); d.padded {
			cell.Data = strings.Trim(cell.Data, " ")
		}
		if cell.Data == "" {
			cell.Kind = Null
		}
		return end, nil
	}
	doubled := false
	for end = open + 1; ; end, doubled = end+1, true {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 {
			return len(text), errOpenQuote
		}
		if end += n + 1; end == len(text) || text[end] != '"' {
			break
		}
	}
	if *cell = (Value{Cell, text[open+1 : end-1]}); doubled {
		cell.Data = strings.ReplaceAll(cell.Data, `""`, `"`)
	}
	if end = d.skipSpaces(text, end); end < len(text) && !d.endsCell(text[end]) {
		err = errAfterQuote
	}
	return end, err
}

func (d dialect) endsCell(b byte) bool { return b == d.delimiter || b == '\n' || b == '\r' }

// endOfCell returns the position of the next byte that endsCell, or the end. It tests eight at a time.
func (d dialect) endOfCell(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		// A subtraction borrows into the high bit of an ASCII byte only at or after a match.
		w := binary.LittleEndian.Uint64(Bytes(text[at : at+8]))
		if found := ((w ^ ones*uint64(d.delimiter) - ones) | (w ^ ones*'\n' - ones) | (w ^ ones*'\r' - ones)) &^ w & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && !d.endsCell(text[at]) {
		at++
	}
	return at
}

func (d dialect) skipSpaces(text string, at int) int {
	for at < len(text) && text[at] == ' ' && d.delimiter != ' ' {
		at++
	}
	return at
}

// filled returns how many cells there are up to the last that is not blank.
func filled(cells []Field) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1].Data) == "" {
		n--
	}
	return n
}

// A csvFile is a File whose layout has been settled.
type csvFile struct {
	*File
	Options
	layout
}

func openCSV(f *File, o Options) error {
	f.unit = "line"
	c := &csvFile{File: f, Options: o}
	f.read = func(_ map[string]string, yield func(Batch, error) bool) {
		if err := c.readBatches(yield); err != nil {
			yield(Batch{}, err)
		}
	}
	err := c.readHeader()
	f.Sheet = &Sheet{c.delimiter, o.KeepLines}
	return err
}

func (c *csvFile) readBatches(yield func(Batch, error) bool) error {
	r, err := c.newTextReader(c.Options)
	if err != nil {
		return err
	}
	var last Row
	for !r.ended {
		if err := r.extend(); err != nil {
			return c.At(r.line, err)
		}
		err := c.scanRows(r)
		for _, row := range slices.Backward(r.window.rows) {
			if row.Fields != nil {
				last = Row{row.Number, lists.Map(row.Fields, func(f Field) Field { return Field{f.Name, Value{f.Kind, strings.Clone(f.Data)}} })}
				break
			}
		}
		if !yield(r.batch(r.window.each), nil) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	if label, ok := totalsLabel(last.Fields); ok {
		return c.Doubt(last.Number, label, "a row of totals")
	}
	return nil
}

// scanRows consumes the whole records in r's window, and leaves there the rows before any error.
func (c *csvFile) scanRows(r *textReader) error {
	w := r.window
	for r.rest != "" {
		line, start := r.line, len(w.fields)
		grown, length, err := c.scanRecord(w.fields, r.rest, r.ended)
		if err != nil {
			return c.At(line, err, c.nameAt(len(grown)-start)...)
		}
		if length == 0 {
			break
		}
		text, record := r.consume(length), grown[start:]
		if line < c.firstLine || slices.Contains(c.SkipLines, line) || len(c.Columns) > 1 && len(record) == 1 && strings.TrimSpace(text) == "" {
			continue
		}
		row, err := c.rowOf(line, text, record)
		if err != nil {
			return err
		}
		w.rows, w.fields = append(w.rows, row), grown
	}
	return nil
}

func (c *csvFile) rowOf(line int64, text string, cells []Field) (Row, error) {
	if err := c.checkText(text); err != nil {
		faulty := slices.IndexFunc(cells, func(cell Field) bool { return c.checkText(cell.Data) != nil })
		return Row{}, c.At(line, err, c.nameAt(faulty)...)
	}
	switch used, width := filled(cells), len(c.Columns); {
	case used == 0 && isBlankRow(cells):
		return Row{Number: line}, nil
	case used > width:
		return Row{}, c.At(line, fmt.Errorf("%d cells where the header has %d: a value with %q in it needs quotes",
			len(cells), width, c.delimiter), c.unquotedList(cells)...)
	case len(cells) < c.named:
		return Row{}, c.At(line, fmt.Errorf("the row ends after %d of %d cells", len(cells), c.named), c.nameAt(len(cells))...)
	case c.repeatsHeader(cells):
		return Row{}, c.At(line, errors.New("the header is repeated here: were several files joined?"))
	}
	cells = cells[:min(len(cells), len(c.Columns))]
	for i := range cells {
		if cells[i].Name = c.Columns[i].Name; c.Null != "" && cells[i].Data == c.Null {
			cells[i].Value = Value{Kind: Null}
		}
	}
	return Row{line, cells}, nil
}

// isBlankRow takes empty cells for a spreadsheet's blank row, unless quotes set some apart as strings.
func isBlankRow(cells []Field) bool {
	quoted := func(cell Field) bool { return cell.Kind == Cell && cell.Data == "" }
	return !slices.ContainsFunc(cells, quoted) || len(cells) > 1 && !slices.ContainsFunc(cells, func(cell Field) bool { return !quoted(cell) })
}

// nameAt returns the name of column i, if there is one.
func (c *csvFile) nameAt(i int) []string {
	if i < 0 || i >= len(c.Columns) {
		return nil
	}
	return []string{c.Columns[i].Name}
}

// unquotedList returns the name of the column in which a list was cut at a delimiter, if there is one.
func (c *csvFile) unquotedList(cells []Field) []string {
	return c.nameAt(slices.IndexFunc(cells, func(cell Field) bool {
		return strings.HasPrefix(cell.Data, "[") && !strings.Contains(cell.Data, "]")
	}))
}

func (c *csvFile) repeatsHeader(cells []Field) bool {
	return len(c.header) > 1 && slices.EqualFunc(cells, c.header, func(a, b Field) bool {
		return strings.Trim(a.Data, " \ufeff") == strings.Trim(b.Data, " ")
	})
}
