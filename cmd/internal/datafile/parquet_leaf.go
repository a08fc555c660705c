package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/pgflat/pgflat/internal/jsontext"
)

// A leaf is a cursor over one stored column, which holds a page at a time. After an error it yields nulls.
type leaf struct {
	scalarType
	column *parquet.Column
	groups []parquet.RowGroup // those not yet begun
	pages  parquet.Pages
	page   parquet.Page
	err    error

	// Of the page: its levels, either of which may be nil; the number of its entries; the next entry.
	repetitions, definitions []byte
	entries, at              int
	// A leaf of floating-point numbers has the page's remaining ones here; any other has a reader.
	numbers, gathered []byte
	reader            parquet.ValueReader
	values, buffer    []parquet.Value
	unquoted          []byte
}

func newLeaf(file *parquet.File, column *parquet.Column) (*leaf, error) {
	t, err := scalarTypeOf(column)
	return &leaf{scalarType: t, column: column, groups: file.RowGroups()}, err
}

// ready reports whether there is another entry, and turns the page if need be.
func (l *leaf) ready() bool {
	for l.at == l.entries && l.err == nil {
		if l.pages == nil {
			if len(l.groups) == 0 {
				return false
			}
			l.pages, l.groups = l.groups[0].ColumnChunks()[l.column.Index()].Pages(), l.groups[1:]
		}
		parquet.Release(l.page)
		if l.page, l.err = l.pages.ReadPage(); l.err == nil {
			l.beginPage()
		} else if errors.Is(l.err, io.EOF) {
			l.err, l.pages = l.pages.Close(), nil
		}
	}
	return l.err == nil
}

func (l *leaf) beginPage() {
	l.repetitions, l.definitions = l.page.RepetitionLevels(), l.page.DefinitionLevels()
	l.entries, l.at = int(l.page.NumValues()), 0
	if l.packed == Absent {
		l.reader, l.values = l.page.Values(), nil
		return
	}
	data := l.page.Data()
	if l.numbers, _ = data.Data(); l.page.Dictionary() != nil {
		dictionary, width := l.page.Dictionary().Page().Data(), l.packed.width()
		distinct, _ := dictionary.Data()
		l.gathered = l.gathered[:0]
		for _, index := range data.Int32() {
			l.gathered = append(l.gathered, distinct[int(index)*width:][:width]...)
		}
		l.numbers = l.gathered
	}
}

// repetition returns the level at which the next entry continues a list: 0 if it starts a row.
func (l *leaf) repetition() int {
	if !l.ready() || len(l.repetitions) == 0 {
		return 0
	}
	return int(l.repetitions[l.at])
}

// definition returns how many of the optional or repeated levels above the next entry are there.
func (l *leaf) definition() int {
	if !l.ready() {
		l.err = cmp.Or(l.err, errors.New("the column has fewer values than the file has rows"))
		return -1
	}
	if len(l.definitions) == 0 {
		return l.column.MaxDefinitionLevel()
	}
	return int(l.definitions[l.at])
}

// next consumes an entry. A floating-point number comes as its bytes, which last until the next call.
func (l *leaf) next() (v parquet.Value) {
	definition := l.definition()
	if definition < 0 {
		return v
	}
	l.at++
	if l.packed != Absent {
		if width := l.packed.width(); definition == l.column.MaxDefinitionLevel() {
			v, l.numbers = parquet.FixedLenByteArrayValue(l.numbers[:width]), l.numbers[width:]
		}
		return v
	}
	if len(l.values) == 0 {
		l.buffer = slices.Grow(l.buffer[:0], 256)[:256]
		n, _ := l.reader.ReadValues(l.buffer) // the page is in memory, so the only error is its end
		l.values = l.buffer[:n]
	}
	v, l.values = l.values[0], l.values[1:]
	return v
}

// appendText formats a value of the leaf.
func (l *leaf) appendText(dst []byte, v parquet.Value) []byte {
	if v.IsNull() {
		return dst
	}
	start := len(dst)
	dst = l.format(dst, v)
	if text := frozen(dst[start:]); !utf8.ValidString(text) || l.kind == Document && jsontext.Validate(text) != nil {
		l.err = errors.New("a string is not the UTF-8 or the JSON that the schema declares")
	}
	return dst
}

// appendJSON consumes an entry that is not null.
func (l *leaf) appendJSON(dst []byte) []byte {
	switch l.kind {
	case Document:
		return l.appendText(dst, l.next())
	case Scalar:
		return quoteUnlessFinite(l.appendText(dst, l.next()), len(dst))
	}
	l.unquoted = l.appendText(l.unquoted[:0], l.next())
	return jsontext.AppendQuoted(dst, frozen(l.unquoted))
}

// appendPacked consumes a list of floating-point numbers that is not empty, a page's share at a time.
func (l *leaf) appendPacked(data []byte) ([]byte, Kind) {
	present, width, start := l.column.MaxDefinitionLevel(), l.packed.width(), len(data)
	var nulls []int
	for more := l.ready(); more; more = l.repetition() > 0 {
		length := 1 + bytes.IndexByte(l.repetitions[l.at+1:], 0)
		if length == 0 {
			length = l.entries - l.at
		}
		if bytes.Count(l.definitions[l.at:][:length], []byte{byte(present)}) == length {
			data = append(data, l.numbers[:length*width]...)
			l.at, l.numbers = l.at+length, l.numbers[length*width:]
			continue
		}
		for range length {
			number := l.next()
			if number.IsNull() {
				nulls = append(nulls, (len(data)-start)/width)
			}
			data = append(data, number.ByteArray()...)
		}
	}
	if len(nulls) > 0 {
		return append(data[:start], Value{l.packed, frozen(data[start:])}.withNulls(nulls).Data...), Document
	}
	return data, l.packed
}
