package copyformat

import (
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// chunk is a run of rows, which one goroutine decodes. Its buffers are reused.
type chunk struct {
	*Format
	table     string
	ctx       types.Context
	buffer    []byte
	rows      []row
	hasHeader bool // the first of rows

	decoding sync.WaitGroup
	columns  []*types.Column
	parsers  []types.Parser // by field
	decoded  []int          // the line of each row in columns
	skipped  []badValue
	err      error // what follows the decoded rows: nil if more, io.EOF or a fault

	cells     []cell // of the current line
	unescaped []byte // what cells point to, where they differ from the input
}

// cell is one value of a line.
type cell struct {
	text            []byte
	null, isDefault bool
}

// badValue is text that is not a value of its column's type.
type badValue struct {
	line         int
	column, text string
}

func (bad badValue) locate(table string, err error) error {
	return where(err, `COPY %s, line %d, column %s: "%s"`, table, bad.line, bad.column, bad.text)
}

// addCell adds a value as it was written without quotes or escapes.
func (c *chunk) addCell(text []byte) *cell {
	c.cells = lists.Resize(c.cells, len(c.cells)+1)
	added := &c.cells[len(c.cells)-1]
	added.text, added.null = text, string(text) == c.null
	added.isDefault = c.defaultMarker != nil && string(text) == *c.defaultMarker
	return added
}

func (c *chunk) decode() {
	defer func() {
		if fault := recover(); fault != nil {
			c.err = pgerr.New(pgerr.InternalError, "internal error: %v", fault)
		}
	}()
	c.decoded, c.skipped = c.decoded[:0], c.skipped[:0]
	c.dropPartialRow()
	for i := range c.parsers {
		c.parsers[i] = types.Parser{Expected: len(c.rows)}
	}
	if err := c.decodeRows(); err != nil {
		c.err = err
	}
}

func (c *chunk) decodeRows() (err error) {
	rows := c.rows
	if c.hasHeader {
		header := row{line: 1}
		if len(rows) > 0 {
			header, rows = rows[0], rows[1:]
		}
		err = c.checkHeader(header)
	}
	for i := 0; i < len(rows) && err == nil; i++ {
		if c.Binary {
			err = c.decodeTuple(rows[i])
		} else {
			err = c.decodeLine(rows[i])
		}
	}
	return err
}

func (c *chunk) dropPartialRow() {
	for _, column := range c.columns {
		column.Truncate(len(c.decoded))
	}
}

func (c *chunk) decodeLine(r row) error {
	if err := c.split(r); err != nil {
		return err
	}
	if len(c.cells) > len(c.fields) {
		return c.inLine(r, malformed("extra data after last expected column"))
	}
	for i, column := range c.columns[:len(c.fields)] {
		field := &c.fields[i]
		if i == len(c.cells) {
			return c.inLine(r, malformed(`missing data for column "%s"`, field.Name))
		}
		cell := &c.cells[i]
		if c.defaultMarker != nil {
			types.Append(c.columns[len(c.fields)+i], cell.isDefault)
		}
		if cell.isDefault || cell.null && !in(c.forceNotNull, i) || !cell.null && in(c.forceNull, i) && string(cell.text) == c.null {
			column.AppendNull()
		} else if err := c.parsers[i].Parse(&c.ctx, column, cell.text, field.Typmod, false); err != nil {
			return c.reject(badValue{r.line, field.Name, excerpt(cell.text)}, err)
		}
	}
	c.decoded = append(c.decoded, r.line)
	return nil
}

func (c *chunk) reject(bad badValue, err error) error {
	if !c.ignoreErrors {
		return bad.locate(c.table, err)
	}
	c.skipped = append(c.skipped, bad)
	c.dropPartialRow()
	return nil
}

// split sets cells.
func (c *chunk) split(r row) error {
	if err := types.CheckEncoding(r.data); err != nil {
		return where(err, "COPY %s, line %d", c.table, r.line)
	}
	c.cells, c.unescaped = c.cells[:0], c.unescaped[:0]
	if len(c.columns) == 0 && len(r.data) == 0 {
		return nil
	}
	var err error
	if c.csv {
		err = c.splitCSV(r.data)
	} else {
		err = c.splitText(r.data)
	}
	if err != nil {
		return c.inLine(r, err)
	}
	return nil
}

func (c *chunk) checkHeader(r row) error {
	if !c.matchHeader {
		return where(types.CheckEncoding(r.data), "COPY %s, line %d", c.table, r.line)
	}
	if err := c.split(r); err != nil {
		return err
	}
	if len(c.cells) != len(c.fields) {
		return c.inLine(r, malformed("wrong number of fields in header line: got %d, expected %d", len(c.cells), len(c.fields)))
	}
	for i, cell := range c.cells {
		const mismatch = "column name mismatch in header line field %d: got "
		if name := c.fields[i].Name; cell.null {
			return c.inLine(r, malformed(mismatch+`null value ("%s"), expected "%s"`, i+1, c.null, name))
		} else if string(cell.text) != name {
			return c.inLine(r, malformed(mismatch+`"%s", expected "%s"`, i+1, cell.text, name))
		}
	}
	return nil
}

func malformed(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}

func (c *chunk) inLine(r row, err error) error {
	return where(err, `COPY %s, line %d: "%s"`, c.table, r.line, excerpt(r.data))
}

// where adds a line of context to err, unless it is nil.
func where(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	e := pgerr.From(err)
	if e.Where != "" {
		e.Where += "\n"
	}
	e.Where += fmt.Sprintf(format, args...)
	return e
}

// excerpt shortens input for a message.
func excerpt(text []byte) string {
	end := 100
	if len(text) <= end {
		return string(text)
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return string(text[:end]) + "..."
}
