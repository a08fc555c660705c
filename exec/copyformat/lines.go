package copyformat

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
)

// errNeedMore says that a row goes on beyond the data at hand.
var errNeedMore = errors.New("incomplete row")

// finder finds the nearest of a few bytes at the speed of bytes.IndexByte, by remembering where each
// occurs next. It must be asked for ascending positions.
type finder struct {
	data   []byte
	wanted [4]byte
	at     [4]int
	count  int
}

func newFinder(data []byte, wanted ...byte) finder {
	f := finder{data: data, at: [4]int{-1, -1, -1, -1}}
	f.count = copy(f.wanted[:], wanted)
	return f
}

// next returns the first position, from the given one on, of a wanted byte; or the data's length.
func (f *finder) next(from int) int {
	nearest := len(f.data)
	if from >= nearest {
		return nearest
	}
	for k := range f.count {
		if f.at[k] < from {
			f.at[k] = len(f.data)
			if i := bytes.IndexByte(f.data[from:], f.wanted[k]); i >= 0 {
				f.at[k] = from + i
			}
		}
		nearest = min(nearest, f.at[k])
	}
	return nearest
}

// indexEither returns the first position, from the given one on, of a or b; or the line's length. Most values
// are so short that testing a word at a time beats a call, the more so as a line is followed by spare capacity.
func indexEither(line []byte, from int, a, b byte) int {
	const ones, highs, near, stride = 0x0101010101010101, 0x8080808080808080, 48, 1024
	for end := min(from+near, len(line), cap(line)-7); from < end; from += 8 {
		word := binary.LittleEndian.Uint64(line[from : from+8])
		x, y := word^ones*uint64(a), word^ones*uint64(b)
		if found := ((x-ones)&^x | (y-ones)&^y) & highs; found != 0 {
			return min(from+bits.TrailingZeros64(found)/8, len(line))
		}
	}
	for ; from < len(line); from += stride {
		part := line[from:min(from+stride, len(line))]
		if f := newFinder(part, a, b); f.next(0) < len(part) {
			return from + f.next(0)
		}
	}
	return len(line)
}

// lineFramer cuts text and CSV into lines. The first line's ending is the one that all must have.
type lineFramer struct {
	*Format
	ending string
	lines  int // so far
	inner  int // line breaks inside quotes, in the current row
	atEOF  bool
	finder
}

func (f *lineFramer) nextLine() int { return f.lines + f.inner + 1 }

func (f *lineFramer) frame(rows []row, data []byte, atEOF bool) ([]row, []byte, error) {
	f.atEOF, f.finder = atEOF, newFinder(data, '\n', '\r', '\\')
	findEnd := f.endOfTextLine
	if f.csv {
		f.finder, findEnd = newFinder(data, '\n', '\r', f.quote, f.escape), f.endOfCSVLine
	}
	for start := 0; start < len(data); {
		f.inner = 0
		end, err := findEnd(start)
		if err == nil {
			err = f.checkEnding(end)
		}
		if errors.Is(err, errNeedMore) {
			return rows, data[start:], nil
		} else if err != nil {
			return rows, nil, err
		}
		f.lines, f.inner = f.nextLine(), 0
		rows = append(rows, row{data[start:end], f.lines})
		start = end + max(len(f.ending), 1)
	}
	if atEOF {
		return rows, nil, io.EOF
	}
	return rows, nil, nil
}

// endOfTextLine returns the position of the first line break that is not escaped.
func (f *lineFramer) endOfTextLine(start int) (int, error) {
	i := f.next(start)
	for ; i < len(f.data) && f.data[i] == '\\'; i = f.next(i + 2) {
		if bytes.HasPrefix(f.data[i:], []byte(`\.`)) {
			return 0, f.endMarker(f.data[i+2:], i == start)
		}
	}
	return i, nil
}

// endMarker judges what follows \. and returns io.EOF if that is the line's ending.
func (f *lineFramer) endMarker(rest []byte, startsLine bool) error {
	if len(rest) < 2 && !f.atEOF {
		return errNeedMore
	}
	breaksLine := func() bool { return len(rest) > 0 && (rest[0] == '\n' || rest[0] == '\r') }
	ending := f.ending
	if ending == "\r\n" && bytes.HasPrefix(rest, []byte("\r")) {
		rest, ending = rest[1:], "\n"
	}
	switch {
	case breaksLine() && !bytes.HasPrefix(rest, []byte(ending)):
		return malformed("end-of-copy marker does not match previous newline style")
	case !breaksLine() || !startsLine:
		return malformed("end-of-copy marker is not alone on its line")
	}
	return io.EOF
}

// endOfCSVLine returns the position of the first line break outside quotes.
func (f *lineFramer) endOfCSVLine(start int) (int, error) {
	counted := byte('\r')
	if f.ending == "\n" {
		counted = '\n'
	}
	quoted := false
	for i := f.next(start); i < len(f.data); i = f.next(i + 1) {
		switch b := f.data[i]; {
		case quoted && f.escapes(f.data[i:]):
			i++
		case b == f.quote:
			quoted = !quoted
		case !quoted && (b == '\n' || b == '\r'):
			return i, nil
		case b == counted:
			f.inner++
		}
	}
	return len(f.data), nil
}

// checkEnding checks the line ending at a position, which may be the end of the data.
func (f *lineFramer) checkEnding(at int) error {
	rest := f.data[at:]
	switch {
	case !f.atEOF && (len(rest) == 0 || string(rest) == "\r"):
		return errNeedMore
	case len(rest) == 0:
		return nil
	case f.ending == "" && bytes.HasPrefix(rest, []byte("\r\n")):
		f.ending = "\r\n"
	case f.ending == "":
		f.ending = string(rest[:1])
	}
	if len(rest) >= len(f.ending) && string(rest[:len(f.ending)]) == f.ending {
		return nil
	}
	name, escaped := "newline", `"\n"`
	if rest[0] == '\r' {
		name, escaped = "carriage return", `"\r"`
	}
	if f.csv {
		return malformed("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return malformed("literal %s found in data", name).WithHint("Use %s to represent %s.", escaped, name)
}
