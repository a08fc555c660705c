package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	delimiters = ",;\t|"
	// headRecords is how many records show a file's layout, and maxTitles how many may precede its header.
	headRecords, maxTitles = 60, 20
)

// A layout is one way to read the head of a CSV file.
type layout struct {
	dialect
	titles    []Row // what stands above the header
	header    []Field
	named     int // the number of cells up to the last with a name
	line      int64
	firstLine int64 // rows start here or later
	// fit weighs the records that are as wide as the header against the others. It is least for one column.
	fit int
}

// readHeader settles the delimiter, the header and the columns.
func (c *csvFile) readHeader() error {
	r, err := c.newTextReader(c.Options)
	if err == nil {
		err = r.extend()
	}
	if err != nil {
		return err
	}
	candidates := delimiters
	if c.Delimiter != "" {
		if candidates = strings.Replace(c.Delimiter, `\t`, "\t", 1); len(candidates) > 1 || candidates[0] >= utf8.RuneSelf || strings.ContainsAny(candidates, "\"\r\n") {
			return errors.New(`--delimiter takes one ASCII character, or \t`)
		}
	}
	for i := range len(candidates) {
		if l := c.tryLayout(*r, candidates[i]); i == 0 || l.fit > c.fit || l.fit == c.fit && l.named > c.named {
			c.layout = l
		}
	}
	if c.header == nil {
		return c.whyNoHeader(r)
	}
	for _, title := range c.titles {
		c.Notes = append(c.Notes, fmt.Sprintf("Skipped line %d, above the header: %.60q", title.Number, title.Fields[0].Data))
	}
	return c.nameColumns()
}

func (c *csvFile) whyNoHeader(r *textReader) error {
	if _, _, err := c.scanRecord(nil, r.rest, r.ended); err != nil {
		return c.At(1, errors.Join(c.checkText(r.rest), err))
	}
	if c.HeaderLine != 0 {
		return fmt.Errorf("no header starts on line %d", c.HeaderLine)
	}
	return errors.New("the file has no header and no rows")
}

func (c *csvFile) tryLayout(r textReader, delimiter byte) layout {
	l := layout{dialect: dialect{delimiter: delimiter}, fit: math.MinInt}
	var records []Row
	for r.rest != "" && len(records) < headRecords {
		cells, length, _ := l.scanRecord(nil, r.rest, r.ended) // a faulty row is reported when it is read
		if length == 0 {
			break
		}
		if filled(cells) > 0 && r.line >= int64(c.HeaderLine) {
			records = append(records, Row{r.line, cells})
		}
		r.consume(length)
	}
	if len(records) == 0 || c.HeaderLine != 0 && records[0].Number != int64(c.HeaderLine) {
		return l
	}
	if c.HeaderLine == 0 && c.Names == nil {
		n := countTitles(records)
		l.titles, records = records[:n], records[n:]
	}
	l.header, l.line = records[0].Fields, records[0].Number
	if l.named, l.firstLine = filled(l.header), l.line+1; len(l.header) == 1 {
		return l
	}
	l.fit = -len(l.titles)
	l.padded = !slices.ContainsFunc(l.header[1:], func(cell Field) bool { return !strings.HasPrefix(cell.Data, " ") })
	for _, record := range records {
		if len(record.Fields) >= l.named && filled(record.Fields) <= len(l.header) {
			l.fit += 2
		} else {
			l.fit -= 2
		}
	}
	return l
}

// countTitles returns how many records stand above the header. A title is narrower than the header and
// than most rows, and it has only one cell, or is a comment, or has a blank line somewhere below it.
func countTitles(records []Row) int {
	widest, marked := 0, true
	for i, record := range records[:min(len(records), maxTitles)] {
		width := filled(record.Fields)
		if i > 0 && width > max(widest, 1) && (marked || record.Number > records[i-1].Number+1) &&
			!looksLikeData(record.Fields) && mostAreAsWide(records[i:], width) {
			return i
		}
		if !strings.HasPrefix(record.Fields[0].Data, "#") {
			widest, marked = max(widest, width), marked && width == 1
		}
	}
	return 0
}

func mostAreAsWide(records []Row, width int) bool {
	narrow := 0
	for _, record := range records {
		if len(record.Fields) < width {
			narrow++
		}
	}
	return 2*narrow < len(records)
}

// looksLikeData allows whole numbers after the first cell, as years make good names.
func looksLikeData(cells []Field) bool {
	for i, cell := range cells {
		text := strings.TrimSpace(cell.Data)
		_, err := strconv.ParseFloat(strings.TrimLeft(text, "["), 64)
		if words := strings.Fields(text); len(words) > 1 && !slices.ContainsFunc(words, isNoFraction) { // as numpy.savetxt writes a row
			return true
		}
		if strings.HasPrefix(text, "[") && strings.ContainsAny(text, "0123456789") || err == nil && (i == 0 || strings.Contains(text, ".")) {
			return true
		}
	}
	return false
}

func isNoFraction(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err != nil || !strings.Contains(word, ".")
}

func (c *csvFile) nameColumns() error {
	if c.Names != nil {
		for _, name := range c.Names {
			c.Columns = append(c.Columns, Column{Name: name})
		}
		if c.named = len(c.Names); c.HeaderLine == 0 {
			c.header, c.firstLine = nil, 1
		}
		return nil
	}
	for i, cell := range c.header {
		if err := c.checkText(cell.Data); err != nil {
			return c.At(c.line, err)
		}
		column := Column{Name: strings.Trim(cell.Data, " \t\u00a0\ufeff")}
		switch {
		case i == 0 && (column.Name == "" || column.Name == "Unnamed: 0"):
			column = Column{Name: IndexName, Unnamed: true}
		case column.Name == "":
			column = Column{Name: fmt.Sprint("column_", i+1), Unnamed: true}
		}
		if slices.ContainsFunc(c.Columns, func(other Column) bool { return other.Name == column.Name }) {
			return c.At(c.line, fmt.Errorf("two columns are named %q: rename them with --header-line %d --columns A,B,…", column.Name, c.line))
		}
		c.Columns = append(c.Columns, column)
	}
	if c.HeaderLine == 0 && looksLikeData(c.header) {
		return c.At(c.line, fmt.Errorf("this looks like data, not a header: name the columns with --columns A,B,… or insist with --header-line %d", c.line))
	}
	return nil
}
