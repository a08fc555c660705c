package datafile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes keeps a quote that is never closed from drawing the whole file into memory.
const maxRowBytes = 128 << 20

var errLongRow = fmt.Errorf("the row is longer than %d MB: is a quote left open, or are line breaks missing?", maxRowBytes>>20)

// A textReader is a window that moves over a text file.
type textReader struct {
	// rest is what has been read and not consumed. It starts on the given line.
	rest  string
	line  int64
	ended bool // nothing follows rest

	source  *io.SectionReader
	decoded io.Reader
}

func (f *File) compressed() bool { return strings.HasSuffix(strings.ToLower(f.name), ".gz") }

func (f *File) newTextReader(o Options) (r *textReader, err error) {
	charset := encoding.Nop
	if o.Encoding != "" {
		if charset, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, fmt.Errorf("unknown --encoding %q: some names are windows-1252, shift_jis, gbk and utf-16le", o.Encoding)
		}
	}
	r = &textReader{line: 1, source: io.NewSectionReader(f.file, 0, f.size)}
	r.decoded = bufio.NewReaderSize(r.source, 64<<10)
	if f.compressed() {
		if r.decoded, err = gzip.NewReader(r.decoded); err != nil {
			return nil, err
		}
	}
	r.decoded = transform.NewReader(r.decoded, unicode.BOMOverride(charset.NewDecoder()))
	return r, nil
}

// extend makes the window at least twice as long, or reaches the end.
func (r *textReader) extend() (err error) {
	if len(r.rest) >= maxRowBytes {
		return errLongRow
	}
	window := make([]byte, 2*len(r.rest)+batchBytes)
	filled := copy(window, r.rest)
	for filled < len(window) && err == nil { // io.ReadFull would hide a gzip stream that is cut short
		var n int
		n, err = r.decoded.Read(window[filled:])
		filled += n
	}
	if r.rest, r.ended = frozen(window[:filled]), errors.Is(err, io.EOF); r.ended {
		return nil
	}
	return err
}

// consume moves the window past n bytes, and returns them.
func (r *textReader) consume(n int) string {
	text := r.rest[:n]
	r.line += int64(strings.Count(text, "\n"))
	if returns := strings.Count(text, "\r"); returns > 0 {
		r.line += int64(returns - strings.Count(text, "\r\n"))
	}
	r.rest = r.rest[n:]
	return text
}

func (r *textReader) progress() float64 {
	offset, _ := r.source.Seek(0, io.SeekCurrent)
	return float64(offset) / float64(r.source.Size())
}

// checkText fails if text shows that the file was decoded wrongly.
func (o Options) checkText(text string) error {
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return errors.New("a zero byte, which SQL text cannot hold: if the file is UTF-16, pass --encoding utf-16le")
	case !utf8.ValidString(text):
		return errors.New("the text is not UTF-8: name its encoding, as in --encoding windows-1252")
	case o.Encoding != "" && strings.ContainsRune(text, utf8.RuneError):
		return fmt.Errorf("the text is not in the encoding %s", o.Encoding)
	}
	return nil
}
