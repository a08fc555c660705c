package script

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// windowSize is how much a source reads ahead at least.
const windowSize = 64 << 10

// A source is the part of a script that has yet to run.
type source struct {
	path string
	in   *bufio.Reader
	// window is what has been read ahead. It ends where a line does.
	window string
	// line is the number of the line in which the window starts.
	line int
	// err is why nothing more can be read: io.EOF, if all is well.
	err error

	conditionals []conditional // outermost first
	// interrupted is the start of a statement that goes on after the branches being skipped.
	interrupted string
}

func newSource(path string, file io.Reader) (*source, error) {
	switch filepath.Ext(path) {
	case ".gz":
		var err error
		if file, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	case ".xz", ".zst":
		return nil, fmt.Errorf("%s: only gzip is supported: decompress the file", path)
	}
	s := &source{path: path, in: bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop))), line: 1}
	if s.widen(); strings.HasPrefix(s.window, "PGDMP") {
		return nil, fmt.Errorf("%s is in pg_dump's custom format: load it with pg_restore", path)
	}
	return s, nil
}

// widen at least doubles the window, so that scanning a statement anew each time stays linear. It
// reports whether there was more to read.
func (s *source) widen() bool {
	if s.err != nil {
		return false
	}
	var wider strings.Builder
	wider.WriteString(s.window)
	if _, s.err = io.CopyN(&wider, s.in, int64(max(windowSize, len(s.window)))); s.err == nil {
		var rest string
		rest, s.err = s.in.ReadString('\n')
		wider.WriteString(rest)
	}
	grown := wider.Len() > len(s.window)
	s.window = wider.String()
	return grown
}

// failure returns the error that cut the script short, if one did.
func (s *source) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

func (s *source) take(length int) (text string) {
	text, s.window = s.window[:length], s.window[length:]
	s.line += strings.Count(text, "\n")
	return text
}

// takeLine returns the rest of the line with its line break, or "" at the end.
func (s *source) takeLine() string {
	if s.window == "" {
		s.widen()
	}
	for line := range strings.Lines(s.window) {
		return s.take(len(line))
	}
	return ""
}

// putBack makes text the next to be read.
func (s *source) putBack(text string) {
	if strings.TrimSpace(text) != "" {
		s.window = text + s.window
		s.line -= strings.Count(text, "\n")
	}
}

// copyData reads the lines of a source up to the one that ends the data of a COPY.
type copyData struct {
	source *source
	unread string
	ended  bool
}

func (d *copyData) Read(p []byte) (n int, err error) {
	for n < len(p) && !d.ended {
		if d.unread == "" {
			d.unread = d.source.takeLine()
			d.ended = d.unread == "" || strings.TrimRight(d.unread, "\r\n") == `\.`
			continue
		}
		copied := copy(p[n:], d.unread)
		n, d.unread = n+copied, d.unread[copied:]
	}
	if !d.ended {
		return n, nil
	}
	if err := d.source.failure(); err != nil {
		return n, err
	}
	return n, io.EOF
}
