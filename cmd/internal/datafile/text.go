package datafile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes keeps a quote that is never closed from drawing the whole file into memory.
const maxRowBytes = 128 << 20

var errLongRow = fmt.Errorf("the row is longer than %d MB: is a quote left open, or are line breaks missing?", maxRowBytes>>20)

// A textReader moves a window over a text file.
type textReader struct {
	// rest is what has been read and not consumed. It starts on the given line.
	rest  string
	line  int64
	ended bool // nothing follows rest

	source  *io.SectionReader
	decoded io.Reader
	window  *window // holds rest
	spares  spares
}

// unpackers are named by the extensions of compressed files.
var unpackers = map[string]func(io.Reader) (io.Reader, error){
	".gz": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	// Without goroutines, a decoder needs no closing.
	".zst": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
}

func (f *File) newTextReader(o Options) (r *textReader, err error) {
	charset := encoding.Nop
	if o.Encoding != "" {
		if charset, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, fmt.Errorf("unknown --encoding %q: some names are windows-1252, shift_jis, gbk and utf-16le", o.Encoding)
		}
	}
	r = &textReader{line: 1, source: io.NewSectionReader(f.file, 0, f.size), spares: newSpares()}
	buffered := bufio.NewReader(r.source)
	if f.unpack != nil {
		unpacked, err := f.unpack(bufio.NewReaderSize(r.source, 64<<10))
		if err != nil {
			return nil, err
		}
		buffered.Reset(unpacked)
	}
	// The decoder copies everything twice, even when there is nothing to decode.
	r.decoded = buffered
	if first, err := buffered.Peek(1); o.Encoding != "" || err == nil && first[0] >= utf8.RuneSelf {
		r.decoded = transform.NewReader(buffered, unicode.BOMOverride(charset.NewDecoder()))
	}
	return r, nil
}

// extend makes the window at least twice as long, or reaches the end.
func (r *textReader) extend() (err error) {
	if len(r.rest) >= maxRowBytes {
		return errLongRow
	}
	r.window = r.spares.take() // perhaps the one that rest is in, which is safe to copy
	size := max(2*len(r.rest), batchBytes)
	r.window.text = slices.Grow(r.window.text, size)[:size]
	window := r.window.text
	filled := copy(window, r.rest)
	for filled < len(window) && err == nil { // io.ReadFull would hide a compressed stream that is cut short
		var n int
		n, err = r.decoded.Read(window[filled:])
		filled += n
	}
	if r.rest, r.ended = frozen(window[:filled]), errors.Is(err, io.EOF); r.ended {
		return nil
	}
	return err
}

// batch returns the batch that each reads from the present window.
func (r *textReader) batch(each func(visit func(Row) error) error) Batch {
	offset, _ := r.source.Seek(0, io.SeekCurrent)
	return r.spares.batch(r.window, float64(offset)/float64(r.source.Size()), each)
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
