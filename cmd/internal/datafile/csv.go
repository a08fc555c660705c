package datafile

import (
	"cmp"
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
		cells = lists.Resize(cells, len(cells)+1)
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
		if cell.Kind, cell.Data = Cell, text[start:end]; d.padded {
			cell.Data = strings.Trim(cell.Data, " ")
		}
		if cell.Data == "" {
			cell.Kind = Null
		}
		return end, nil
	}
	content, doubled, end, err := d.scanQuoted(text, open)
	if *cell = (Value{Cell, content}); doubled {
		cell.Data = undoubled(content)
	}
	return end, err
}

// undoubled drops the second quote of each pair. Quotes are too close together for a search to pay.
func undoubled(content string) string {
	text, n := make([]byte, len(content)), 0
	for i := 0; i < len(content); i, n = i+1, n+1 {
		if text[n] = content[i]; content[i] == '"' {
			i++
		}
	}
	return frozen(text[:n])
}

// scanQuoted reads the cell whose quote is at text[open], and reports whether its content has doubled quotes.
func (d dialect) scanQuoted(text string, open int) (content string, doubled bool, end int, err error) {
	for end = open + 1; ; end, doubled = end+1, true {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 {
			return "", false, len(text), errOpenQuote
		}
		if end += n + 1; end == len(text) || text[end] != '"' {
			break
		}
	}
	content = text[open+1 : end-1]
	if end = d.skipSpaces(text, end); end < len(text) && !d.endsCell(text[end]) {
		err = errAfterQuote
	}
	return content, doubled, end, err
}

// wholeRecords returns the length of the records that end within text, which starts with one and is not the
// end of the file. It goes from quote to quote, and so leaves the cells to whoever reads the batch.
// If text follows a closing quote, it returns all, as reading will stop there.
func (d dialect) wholeRecords(text string) int {
	text = strings.TrimSuffix(text, "\r") // it may be half of CRLF
	bareEnd := 0                          // of the last stretch outside quotes that has a line break
	for at := 0; at < len(text); {
		bare, _, quoted := strings.Cut(text[at:], `"`)
		if at += len(bare); strings.IndexByte(bare, '\n') >= 0 || strings.IndexByte(bare, '\r') >= 0 {
			bareEnd = at
		}
		if !quoted || !d.startsCell(text, at) {
			at++
			continue
		}
		var err error
		if _, _, at, err = d.scanQuoted(text, at); errors.Is(err, errAfterQuote) {
			return len(text)
		}
	}
	return strings.LastIndexAny(text[:bareEnd], "\r\n") + 1
}

// startsCell reports whether only spaces are before text[at] in its cell, which is outside quotes.
func (d dialect) startsCell(text string, at int) bool {
	for at > 0 && text[at-1] == ' ' && d.delimiter != ' ' {
		at--
	}
	return at == 0 || d.endsCell(text[at-1])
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
	var last lastRow
	for !r.ended {
		if err := r.extend(); err != nil {
			return c.At(r.line, err)
		}
		length := len(r.rest)
		if !r.ended {
			length = c.wholeRecords(r.rest)
		}
		w, records := r.window, excerpt{line: r.line}
		records.text = r.consume(length)
		last.unread.Add(1)
		each := func(visit func(Row) error) error {
			final, err := c.visitRows(w, records, visit)
			last.offer(final)
			return err
		}
		if !yield(r.batch(each), nil) {
			return nil
		}
	}
	last.unread.Wait()
	_, err = c.visitRows(new(window), last.excerpt, c.checkTotals)
	return err
}

// An excerpt is whole records, and the line on which they start.
type excerpt struct {
	text string
	line int64
}

// runCells is about how many cells are scanned before they are visited. That many stay in a core's
// cache, while turning from one job to the other at each row would slow both.
const runCells = 2048

// visitRows passes on the rows before any error, and returns the last that is not blank.
func (c *csvFile) visitRows(w *window, records excerpt, visit func(Row) error) (last excerpt, err error) {
	sound := c.checkText(records.text) == nil
	for r := (textReader{rest: records.text, line: records.line}); r.rest != "" && err == nil; {
		fault := c.scanRun(w, &r, &last, sound)
		err = cmp.Or(w.each(visit), fault)
	}
	return last, err
}

// scanRun replaces the rows in w with the next of r, up to any error, and keeps last up to date. The text of
// each is checked unless all of it is known to be sound.
func (c *csvFile) scanRun(w *window, r *textReader, last *excerpt, sound bool) error {
	w.rows, w.fields = w.rows[:0], w.fields[:0]
	for r.rest != "" && len(w.fields) < runCells {
		line, start := r.line, len(w.fields)
		grown, length, err := c.scanRecord(w.fields, r.rest, true)
		if err != nil {
			return c.At(line, err, c.nameAt(len(grown)-start)...)
		}
		text, record := r.consume(length), grown[start:]
		if line < c.firstLine || slices.Contains(c.SkipLines, line) || len(c.Columns) > 1 && len(record) == 1 && strings.TrimSpace(text) == "" {
			continue
		}
		if !sound && c.checkText(text) != nil {
			faulty := slices.IndexFunc(record, func(cell Field) bool { return c.checkText(cell.Data) != nil })
			return c.At(line, c.checkText(text), c.nameAt(faulty)...)
		}
		row, err := c.rowOf(line, record)
		if err != nil {
			return err
		}
		if w.rows, w.fields = append(w.rows, row), grown; row.Fields != nil {
			*last = excerpt{text, line}
		}
	}
	return nil
}

func (c *csvFile) rowOf(line int64, cells []Field) (Row, error) {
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
