package datafile

import (
	"fmt"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pgflat/pgflat/internal/jsontext"
)

func openParquet(f *File, o Options) (err error) {
	defer recoverDamage(&err)
	if err := o.refuseText(f); err != nil {
		return err
	}
	file, err := parquet.OpenFile(f.file, f.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return fmt.Errorf("not a whole Parquet file: %w", err)
	}
	for _, column := range file.Root().Columns() {
		n, err := newNode(file, column)
		if err != nil {
			return err
		}
		described := Column{Name: column.Name(), Type: n.sqlType()}
		if described.Name == "__index_level_0__" {
			described.Name, described.Unnamed = IndexName, true
		}
		f.Columns = append(f.Columns, described)
	}
	f.read = func(wanted map[string]string, yield func(Batch, error) bool) {
		r, spares := parquetReader{File: f}, newSpares()
		for _, column := range file.Root().Columns() {
			n, _ := newNode(file, column) // it has succeeded above
			n.encodes = n.leaves[0].binary.typeName != "" && n.leaves[0].binary.typeName == wanted[column.Name()]
			r.columns = append(r.columns, n)
		}
		for total := file.NumRows(); r.done < total; {
			w := spares.take()
			err := r.readRows(w, total)
			if !yield(spares.batch(w, float64(r.done)/float64(total), w.each), err) || err != nil {
				return
			}
		}
	}
	return nil
}

// recoverDamage makes an error of a panic, which is how levels and offsets that contradict each other show.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

type parquetReader struct {
	*File
	columns []*node
	done    int64
}

func (r *parquetReader) readRows(w *window, total int64) (err error) {
	defer recoverDamage(&err)
	const fieldBytes = 40
	for len(w.text)+fieldBytes*len(w.fields) < batchBytes && r.done < total {
		r.done++
		for i, column := range r.columns {
			text, kind := column.read(w.text)
			for _, leaf := range column.leaves {
				if leaf.err != nil {
					return r.At(r.done, leaf.err, r.Columns[i].Name)
				}
			}
			w.fields, w.text = append(w.fields, Field{r.Columns[i].Name, Value{kind, frozen(text[len(w.text):])}}), text
		}
		w.rows = append(w.rows, Row{r.done, w.fields[len(w.fields)-len(r.columns):]})
	}
	return nil
}

// A node puts the values of one part of the schema together from the leaves below it.
type node struct {
	*parquet.Column
	shape    shape
	children []*node
	leaves   []*leaf
	encodes  bool // the caller takes the binary form of this column
}

type shape uint8

const (
	object  shape = iota
	wrapper       // stands for its only child
	entry         // a key and a value of a map
	scalar
)

func newNode(file *parquet.File, column *parquet.Column) (*node, error) {
	n := &node{Column: column}
	if column.Leaf() {
		l, err := newLeaf(file, column)
		n.shape, n.leaves = scalar, []*leaf{l}
		return n, err
	}
	for _, part := range column.Columns() {
		child, err := newNode(file, part)
		if err != nil {
			return nil, err
		}
		n.children, n.leaves = append(n.children, child), append(n.leaves, child.leaves...)
	}
	if len(n.children) == 0 {
		return nil, fmt.Errorf("column %q has no fields", column.Name())
	}
	switch inner := n.children[0]; annotation(column).(type) {
	case *format.ListType:
		// Old writers repeat the element itself, and give it one of these names.
		if n.shape = wrapper; len(inner.children) == 1 && inner.Name() != "array" && inner.Name() != n.Name()+"_tuple" {
			inner.shape = wrapper
		}
	case *format.MapType:
		if n.shape = wrapper; len(inner.children) == 2 {
			inner.shape = entry
		}
	case *format.VariantType:
		return nil, fmt.Errorf("column %q is a VARIANT: cast it to JSON", column.Name())
	}
	return n, nil
}

func annotation(column *parquet.Column) format.LogicalTypeValue {
	if logical := column.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// packs reports whether n's next value is a plain list of floating-point numbers that is not empty.
func (n *node) packs() bool {
	element, first := n, n.leaves[0]
	for ; element.shape == wrapper; element = element.children[0] {
		if element.Repeated() && first.definition() < element.MaxDefinitionLevel() {
			return false
		}
	}
	return element.shape == scalar && element.MaxRepetitionLevel() == 1 && first.packed != Absent &&
		(!element.Repeated() || first.definition() == element.MaxDefinitionLevel())
}

// sqlType is empty for a list, whose values show whether it is a vector.
func (n *node) sqlType() string {
	switch {
	case n.shape == scalar && !n.Repeated():
		return n.leaves[0].sqlType
	case n.shape == object:
		return "jsonb"
	}
	return ""
}

// read appends the next value of a top-level column.
func (n *node) read(dst []byte) ([]byte, Kind) {
	first := n.leaves[0]
	switch {
	case !n.Repeated() && n.skipIfAbsent():
		return dst, Null
	case n.shape == scalar && !n.Repeated():
		v := first.next()
		if n.encodes && first.binary.fits(v) {
			return first.binary.encode(dst, v), Encoded
		}
		return first.appendText(dst, v), first.kind
	case n.packs():
		return first.appendPacked(dst)
	}
	return n.appendField(dst), Document
}

// skipIfAbsent passes over a null or an empty list, which takes one entry in each leaf.
func (n *node) skipIfAbsent() bool {
	if n.leaves[0].definition() >= n.MaxDefinitionLevel() {
		return false
	}
	for _, l := range n.leaves {
		l.next()
	}
	return true
}

// appendField appends n as JSON, with all of its repetitions.
func (n *node) appendField(dst []byte) []byte {
	if !n.Repeated() {
		if n.skipIfAbsent() {
			return append(dst, "null"...)
		}
		return n.appendValue(dst)
	}
	brackets := "[]"
	if n.shape == entry {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for more := !n.skipIfAbsent(); more; more = n.leaves[0].repetition() == n.MaxRepetitionLevel() {
		dst = append(n.appendValue(dst), ',')
	}
	return closed(dst, brackets[1])
}

func (n *node) appendValue(dst []byte) []byte {
	switch n.shape {
	case scalar:
		return n.leaves[0].appendJSON(dst)
	case wrapper:
		return n.children[0].appendField(dst)
	case entry:
		key := jsontext.Value(n.children[0].appendField(nil)).Text()
		return n.children[1].appendField(append(jsontext.AppendQuoted(dst, key), ':'))
	}
	dst = append(dst, '{')
	for _, child := range n.children {
		dst = append(child.appendField(append(jsontext.AppendQuoted(dst, child.Name()), ':')), ',')
	}
	return closed(dst, '}')
}
