// Package datafile reads the rows of Parquet, .npy, .fvecs, JSON Lines and CSV files. It knows no
// table and no server.
//
// Invariants:
//   - A reader holds a batch at a time, whatever the size of the file, and can start over.
//   - Every row is yielded, or is blank, or is the cause of an error that says where it is.
//   - A value arrives as it was written. What it means is for the caller to decide.
package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// batchBytes is about how much of a file goes into a batch.
const batchBytes = 512 << 10

// vectorName is the name of the column in a file that holds nothing but vectors.
const vectorName = "embedding"

// Options say what cannot be told from a file. The zero value suits most.
type Options struct {
	Format     string   // one of Formats; by default the file's extension
	Encoding   string   // of a text file without a byte-order mark; by default UTF-8
	Delimiter  string   // of CSV
	HeaderLine int      // of CSV
	Names      []string // the columns of CSV without a header, or of a file of vectors
	Null       string   // how CSV spells NULL, besides an empty cell
	// SkipLines are rows of CSV to leave out, and KeepLines those that are data though they look like totals or units.
	SkipLines, KeepLines []int64
}

// A File is an open data file.
type File struct {
	// Columns are those that are known before any row is read. JSON Lines has none.
	Columns []Column
	// Notes say what was passed over on the way to the first row.
	Notes []string
	// Matrix is set for a file of nothing but vectors, which have only their positions to identify them.
	Matrix bool

	// Sheet is set for CSV, which people lay out by hand.
	Sheet *Sheet

	read    func(wanted map[string]string, yield func(Batch, error) bool)
	file    *os.File
	name    string
	unpack  func(io.Reader) (io.Reader, error) // set if the file is compressed
	spooled bool                               // file is a temporary copy
	size    int64
	unit    string // what Row.Number counts
}

// A Sheet is what a caller needs to know of CSV to read its cells.
type Sheet struct {
	Delimiter byte
	KeepLines []int64
}

// A Column is a name, and the SQL type that the file declares for it, if any.
type Column struct {
	Name, Type string
	// Unnamed is set if Name is made up, because the file gives none.
	Unnamed bool
}

// IndexName is the Name made up for the row labels that pandas writes.
const IndexName = "index"

// A Batch is a run of rows. Different batches may be read at the same time.
type Batch struct {
	// Each passes the rows to visit, which borrows them, and stops at the first error. It must be called
	// once, unless the caller takes no further batch: the reader may wait for it.
	Each func(visit func(Row) error) error
	// Progress is the share of the file that ends with this batch.
	Progress float64
}

// A Row without Fields is blank, but could have been meant as a row of nulls.
type Row struct {
	Number int64 // the line on which it starts or, in a file without lines, its position from 1
	Fields []Field
}

// A Field is a value in a named column.
type Field struct {
	Name string
	Value
}

var formats = map[string]func(*File, Options) error{
	"parquet": openParquet, "npy": openNPY, "fvecs": openFvecs, "jsonl": openJSONLines, "csv": openCSV,
}

var otherExtensions = map[string]string{"pq": "parquet", "ndjson": "jsonl", "json": "jsonl", "tsv": "csv", "tab": "csv", "txt": "csv"}

// Formats returns the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Open reads as far as the first row. The path "-" is standard input. The caller must close the file.
func Open(path string, o Options) (*File, error) {
	name := strings.ToLower(path)
	unpack := unpackers[filepath.Ext(name)]
	if unpack != nil {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	format := cmp.Or(o.Format, otherExtensions[extension], extension)
	switch {
	case format == "":
		return nil, fmt.Errorf("no extension tells the format: --format takes %s", strings.Join(Formats(), ", "))
	case formats[format] == nil:
		return nil, fmt.Errorf("unknown format %q: --format takes %s", format, strings.Join(Formats(), ", "))
	}
	f := &File{name: path, unpack: unpack, unit: "row"}
	if err := f.open(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	if err := formats[format](f, o); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) open() (err error) {
	if f.name == "-" {
		return f.spool(os.Stdin)
	}
	source, err := os.Open(f.name)
	if err != nil {
		return errors.Unwrap(err)
	}
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		f.file, f.size = source, info.Size()
		return nil
	}
	defer source.Close()
	return f.spool(source)
}

// spool copies what can be read only once into a temporary file.
func (f *File) spool(source *os.File) error {
	if info, err := source.Stat(); err != nil || info.Mode()&(os.ModeDir|os.ModeDevice) != 0 {
		return errors.New("neither a file nor a pipe")
	}
	file, err := os.CreateTemp("", "pgflat-import")
	if err != nil {
		return err
	}
	f.file, f.spooled = file, true
	if f.size, err = io.Copy(file, source); err != nil {
		return err
	} else if f.size == 0 {
		return errors.New("the file is empty")
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

// Close releases the file.
func (f *File) Close() error {
	switch {
	case f.file == nil:
		return nil
	case f.spooled:
		return errors.Join(f.file.Close(), os.Remove(f.file.Name()))
	}
	return f.file.Close()
}

// Batches reads the rows from the start. The caller may name columns, each with the pg_type name of a type
// whose binary form it takes. Those that the file stores as that type may then come Encoded.
func (f *File) Batches(wanted map[string]string) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) { f.read(wanted, yield) }
}

// Each passes every row to visit in order, and stops at the first error.
func (f *File) Each(visit func(Row) error) error {
	for batch, err := range f.Batches(nil) {
		if err == nil {
			err = batch.Each(visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// At adds to err the place that it is about: a row's number, and columns if they are known.
func (f *File) At(number int64, err error, columns ...string) error {
	place := fmt.Sprint(f.unit, " ", number)
	for _, column := range columns {
		place += fmt.Sprintf(", column %q", column)
	}
	return fmt.Errorf("%s: %w", place, err)
}

// refuseText fails if there are options that only text files take.
func (o Options) refuseText(f *File) error {
	switch {
	case f.unpack != nil:
		return errors.New("only CSV and JSON Lines can be read compressed: unpack the file")
	case o.Encoding != "":
		return errors.New("--encoding is for CSV and JSON Lines")
	}
	return o.refuseCSV(f)
}

// refuseCSV fails if there are options that only CSV takes.
func (o Options) refuseCSV(f *File) error {
	switch {
	case o.Delimiter != "" || o.HeaderLine != 0 || o.Null != "" || o.SkipLines != nil || o.KeepLines != nil:
		return errors.New("--delimiter, --header-line, --null, --skip-line and --keep-line are for CSV")
	case len(o.Names) > 1 || len(o.Names) == 1 && !f.Matrix:
		return errors.New("--columns is for CSV without a header, or names the one column of .npy and .fvecs")
	}
	return nil
}
