package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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
		var cell Value
		cell, at, err = d.scanCell(text, at)
		switch {
		case at >= len(text)-1 && !ended: // the last byte may be half of "" or of CRLF
			return cells, 0, nil
		case err != nil:
			return cells, 0, err
		}
		cells = append(cells, Field{Value: cell})
		switch {
		case at == len(text):
			return cells, at, nil
		case strings.HasPrefix(text[at:], "\r\n"):
			return cells, at + 2, nil
		case text[at] != d.delimiter:
			return cells, at + 1, nil
		}
	}
}

// scanCell returns the cell at text[start:], and the position of the byte that ends it.
func (d dialect) scanCell(text string, start int) (cell Value, end int, err error) {
	open := d.skipSpaces(text, start)
	if open == len(text) || text[open] != '"' {
		for end = open; end < len(text) && !d.endsCell(text[end]); {
			end++
		}
		if cell = (Value{Cell, text[start:end]}); d.padded {
			cell.Data = strings.Trim(cell.Data, " ")
		}
		if cell.Data == "" {
			cell.Kind = Null
		}
		return cell, end, nil
	}
	for end = open + 1; ; end++ {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 {
			return cell, len(text), errOpenQuote
		}
		if end += n + 1; end == len(text) || text[end] != '"' {
			break
		}
	}
	cell = Value{Cell, strings.ReplaceAll(text[open+1:end-1], `""`, `"`)}
	if end = d.skipSpaces(text, end); end < len(text) && !d.endsCell(text[end]) {
		err = errAfterQuote
	}
	return cell, end, err
}

func (d dialect) endsCell(b byte) bool { return b == d.delimiter || b == '\n' || b == '\r' }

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
	f.Batches = func(yield func(Batch, error) bool) {
		if err := c.read(yield); err != nil {
			yield(Batch{}, err)
		}
	}
	err := c.readHeader()
	f.Sheet = &Sheet{c.delimiter, o.KeepLines}
	return err
}

func (c *csvFile) read(yield func(Batch, error) bool) error {
	r, err := c.newTextReader(c.Options)
	if err != nil {
		return err
	}
	var last Row
	for rows := []Row(nil); !r.ended; {
		if err := r.extend(); err != nil {
			return c.At(r.line, err)
		}
		rows, err = c.scanRows(r, len(rows))
		if !yield(batchOf(rows, r.progress()), nil) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, row := range rows {
			if row.Fields != nil {
				last = row
			}
		}
	}
	if label, ok := totalsLabel(last.Fields); ok {
		return c.Doubt(last.Number, label, "a row of totals")
	}
	return nil
}

// scanRows consumes the whole records in r's window. It returns the rows before any error.
func (c *csvFile) scanRows(r *textReader, expected int) ([]Row, error) {
	expected += expected / 8
	rows, cells := make([]Row, 0, expected), make([]Field, 0, expected*len(c.Columns))
	for r.rest != "" {
		line, start := r.line, len(cells)
		grown, length, err := c.scanRecord(cells, r.rest, r.ended)
		if err != nil {
			return rows, c.At(line, err, c.nameAt(len(grown)-start)...)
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
			return rows, err
		}
		rows, cells = append(rows, row), grown
	}
	return rows, nil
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
