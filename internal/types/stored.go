package types

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/raw"
)

var errStoredForm = errors.New("malformed column")

// storedForm writes and reads the values of a column, whose length and NULLs are known by then. It
// depends on no session. docs/storage-format.md describes each form.
type storedForm struct {
	write func(dst []byte, c *Column) []byte
	read  func(r *storedReader, c *Column)
	// pick, if set, reads one value of type t into the last row of out.
	pick func(r storedReader, t *Type, at storedRow, out *Column) error
}

// storedFormOf needs only the Go type of the values, so a new type needs no form of its own.
func storedFormOf(value reflect.Type) storedForm {
	switch {
	case isPlain(value):
		return storedForm{writePlain, readPlain, pickPlain}
	case value.Kind() == reflect.String:
		return storedForm{writeStrings, readStrings, pickString}
	case value.Kind() == reflect.Slice && isPlain(value.Elem()):
		return storedForm{writeSlices, readSlices, nil}
	case value == reflect.TypeFor[Array]():
		return storedForm{writeArrays, readArrays, nil}
	case value == reflect.TypeFor[Row]():
		return storedForm{writeRows, readRows, nil}
	}
	return storedForm{writeEncoded, readEncoded, pickEncoded}
}

// AppendStored appends the column in the form that files hold. Rows in it must be of a known shape.
func (c *Column) AppendStored(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(c.Len()))
	nulls := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(c.nulls))), len(c.nulls))
	return c.Type.ops.representation().write(appendSized(dst, nulls), c)
}

// ParseStored is the inverse of AppendStored, for data whose checksum has been verified. The column
// does not refer to data.
func (t *Type) ParseStored(data []byte) (*Column, error) {
	columns, err := ParseStoredColumns(data, t)
	return columns[0], err
}

// ParseStoredColumns is ParseStored for columns that were appended one after another.
func ParseStoredColumns(data []byte, of ...*Type) ([]*Column, error) {
	r := storedReader{data: data}
	columns := lists.Map(of, r.column)
	r.require(len(r.data) == 0)
	return columns, r.err
}

// storedReader yields zeros after its first error.
type storedReader struct {
	data []byte
	err  error
}

func (r *storedReader) require(holds bool) bool {
	if !holds && r.err == nil {
		r.err = errStoredForm
	}
	return r.err == nil
}

// count reads a number of things, each of which takes at least a byte of what remains.
func (r *storedReader) count() int {
	n, width := binary.Uvarint(r.data)
	if !r.require(width > 0 && n <= uint64(len(r.data)-width)) {
		return 0
	}
	r.data = r.data[width:]
	return int(n)
}

func (r *storedReader) bytes(n int) (taken []byte) {
	if r.require(n <= len(r.data)) {
		taken, r.data = r.data[:n], r.data[n:]
	}
	return taken
}

func (r *storedReader) sized() []byte { return r.bytes(r.count()) }

func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

func (r *storedReader) column(t *Type) *Column {
	n := r.count()
	c := t.NewColumn(n)
	c.Reset(n)
	for _, flag := range r.sized() {
		c.nulls = append(c.nulls, flag != 0)
	}
	if r.require(len(c.nulls) == 0 || len(c.nulls) == n) {
		t.ops.representation().read(r, c)
	}
	return c
}

func (c *Column) values() reflect.Value { return reflect.ValueOf(c.data).Elem() }

// isPlain reports whether values of t take memory and hold no pointers.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return t.Size() > 0
	default:
		return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64
	}
}

func memoryOf(plain reflect.Value) []byte {
	return unsafe.Slice((*byte)(plain.UnsafePointer()), plain.Len()*int(plain.Type().Elem().Size()))
}

func (c *Column) plainMemory() []byte {
	values, n := c.data.memory()
	return unsafe.Slice((*byte)(values), n*c.Type.ops.width())
}

func writePlain(dst []byte, c *Column) []byte { return appendSized(dst, c.plainMemory()) }

func readPlain(r *storedReader, c *Column) {
	from, to := r.sized(), c.plainMemory()
	r.require(len(from) == len(to))
	copy(to, from)
}

func (c *Column) strings() []string {
	values, n := c.data.memory()
	return unsafe.Slice((*string)(values), n)
}

func writeStrings(dst []byte, c *Column) []byte {
	values, total := c.strings(), 0
	for i, v := range values {
		if !c.IsNull(i) {
			dst, total = binary.AppendUvarint(dst, uint64(len(v))), total+len(v)
		}
	}
	dst = slices.Grow(dst, total)
	for i, v := range values {
		if !c.IsNull(i) {
			dst = append(dst, v...)
		}
	}
	return dst
}

func readStrings(r *storedReader, c *Column) {
	lengths, total := make([]int, c.Len()), 0
	for i := range lengths {
		if !c.IsNull(i) {
			lengths[i] = r.count()
			total += lengths[i]
		}
	}
	all, values := string(r.bytes(total)), c.strings()
	for i := 0; i < len(values) && r.err == nil; i++ {
		values[i], all = all[:lengths[i]], all[lengths[i]:]
	}
}

// present yields the rows that are not NULL.
func (c *Column) present(yield func(row int) bool) {
	for i := range c.Len() {
		if !c.IsNull(i) && !yield(i) {
			return
		}
	}
}

func writeSlices(dst []byte, c *Column) []byte {
	dst = slices.Grow(dst, c.SpanBytes(0, c.Len()))
	for i := range c.present {
		dst = appendSized(dst, memoryOf(c.values().Index(i)))
	}
	return dst
}

func readSlices(r *storedReader, c *Column) {
	for i := range c.present {
		from, to := r.sized(), c.values().Index(i)
		n := len(from) / int(to.Type().Elem().Size())
		to.Set(reflect.MakeSlice(to.Type(), n, n))
		copy(memoryOf(to), from)
	}
}

func writeArrays(dst []byte, c *Column) []byte {
	arrays := Values[Array](c)
	for i := range c.present {
		dst = appendSized(dst, raw.Bytes(arrays[i].Dims()))
	}
	return elementsOf(c, 0, c.Len()).AppendStored(dst)
}

func readArrays(r *storedReader, c *Column) {
	arrays := Values[Array](c)
	var room [MaxDimensions]Dimension
	for i := range c.present {
		dims := room[:copy(raw.Bytes(room[:]), r.sized())/int(unsafe.Sizeof(room[0]))]
		n, err := CountElements(dims)
		r.require(err == nil)
		arrays[i] = Array{length: int32(n)}.Shaped(dims...)
	}
	elements, start := r.column(c.Type.Underlying().Elem), 0
	for i := range c.present {
		end := start + arrays[i].Len()
		if !r.require(end <= elements.Len()) {
			return
		}
		arrays[i], start = arrays[i].movedTo(elements, start), end
	}
}

func writeRows(dst []byte, c *Column) []byte {
	rows := Values[Row](c)
	for f, field := range c.Type.Underlying().Fields {
		values := field.Type.NewColumn(len(rows))
		for i := range c.present {
			values.AppendRow(rows[i].Columns[f], rows[i].Index)
		}
		dst = values.AppendStored(dst)
	}
	return append(dst, make([]byte, len(rows))...) // as count requires, even if there are no fields
}

func readRows(r *storedReader, c *Column) {
	row := Row{Type: c.Type.Underlying()}
	for _, field := range row.Type.Fields {
		row.Columns = append(row.Columns, r.column(field.Type))
	}
	for i := range c.present {
		Values[Row](c)[i] = row
		row.Index++
	}
	r.require(!slices.ContainsFunc(row.Columns, func(field *Column) bool { return field.Len() != row.Index }))
	r.bytes(c.Len())
}

// noSession is the Context of the binary forms that files hold. Nothing writes to it.
var noSession Context

func writeEncoded(dst []byte, c *Column) []byte {
	for i := range c.present {
		start := len(dst)
		dst = c.FormatBinary(&noSession, dst, i)
		var length [binary.MaxVarintLen64]byte
		dst = slices.Insert(dst, start, binary.AppendUvarint(length[:0], uint64(len(dst)-start))...)
	}
	return dst
}

func readEncoded(r *storedReader, c *Column) {
	value := c.Type.Underlying().NewColumn(1)
	for i := range c.present {
		if !r.encoded(value) {
			return
		}
		c.Set(i, value, 0)
	}
}

// encoded makes the next value the only one of a column.
func (r *storedReader) encoded(value *Column) bool {
	value.Truncate(0)
	data := r.sized()
	return r.require(r.err == nil && value.ParseBinary(&noSession, data, NoTypmod) == nil)
}
