package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Limits on arrays, as in PostgreSQL.
const (
	MaxDimensions = 6
	MaxElements   = MaxValueBytes / 8
)

// Array is a value of an array type. Its elements are a span of a column, in row-major order, which
// is never written to again. Many arrays may lie in one column, so that they take no allocation each.
type Array struct {
	column        *Column
	start, length int32
	shape         *[]Dimension // nil for a list that is counted from 1, or empty
}

// Dimension is the extent of an array along one axis.
type Dimension struct{ Length, Lower int32 }

// Upper returns the highest subscript.
func (d Dimension) Upper() int32 { return d.Lower + (d.Length - 1) }

// NewArray returns the list, counted from 1, that takes over elements.
func NewArray(elements *Column) Array { return Array{column: elements, length: int32(elements.Len())} }

// ArrayIn returns the list, counted from 1, of rows lo to hi-1 of a column. Rows may yet be appended to that.
func ArrayIn(c *Column, lo, hi int) Array {
	if hi > math.MaxInt32 {
		c, lo, hi = c.Slice(lo, hi), 0, hi-lo
	}
	return Array{column: c, start: int32(lo), length: int32(hi - lo)}
}

// Shaped returns the elements of a in a copy of dims, which must span them unless there are none.
func (a Array) Shaped(dims ...Dimension) Array {
	if a.shape = nil; a.length > 0 && (len(dims) > 1 || dims[0].Lower != 1) {
		a.shape = new(slices.Clone(dims))
	}
	return a
}

// With returns the array that has the shape of a, and takes over as many other elements.
func (a Array) With(elements *Column) Array { return a.movedTo(elements, 0) }

func (a Array) movedTo(c *Column, start int) Array {
	moved := ArrayIn(c, start, start+a.Len())
	moved.shape = a.shape
	return moved
}

// Len returns the number of elements.
func (a Array) Len() int { return int(a.length) }

// Rank returns the number of dimensions. An empty array has none.
func (a Array) Rank() int {
	if a.shape != nil {
		return len(*a.shape)
	}
	return int(min(a.length, 1))
}

// Dims returns the dimensions, which must not be written to.
func (a Array) Dims() []Dimension {
	switch n := int(a.length); {
	case a.shape != nil:
		return *a.shape
	case n < len(shortLists):
		return shortLists[n:][:min(n, 1)]
	}
	return []Dimension{{a.length, 1}}
}

// Elem returns the type of the elements.
func (a Array) Elem() *Type { return a.column.Type }

// Span returns where the elements are: in rows lo to hi-1 of c.
func (a Array) Span() (c *Column, lo, hi int) { return a.column, int(a.start), int(a.start + a.length) }

// At returns where an element is, counted from 0.
func (a Array) At(i int) (c *Column, row int) { return a.column, int(a.start) + i }

// Elements returns them as a column, which takes an allocation if they share theirs.
func (a Array) Elements() *Column {
	if a.Len() == a.column.Len() {
		return a.column
	}
	return a.column.Slice(int(a.start), int(a.start+a.length))
}

// Elements returns those of an array, which must be of type T. NULLs hold arbitrary values.
func Elements[T any](a Array) []T { return Values[T](a.column)[a.start:][:a.length:a.length] }

// IsNull reports whether an element is NULL.
func (a Array) IsNull(i int) bool { return a.column.IsNull(int(a.start) + i) }

// Nulls returns one flag per element, or an empty slice, in which case none is NULL.
func (a Array) Nulls() []bool {
	if len(a.column.nulls) == 0 {
		return nil
	}
	return a.column.nulls[a.start:][:a.length:a.length]
}

// HasNull reports whether any element is NULL.
func (a Array) HasNull() bool { return slices.Contains(a.Nulls(), true) }

// shortLists holds the shapes that most arrays share, by length.
var shortLists = func() (shapes [256]Dimension) {
	for n := range shapes {
		shapes[n] = Dimension{int32(n), 1}
	}
	return shapes
}()

// CountElements returns how many elements dims span, or an error if they exceed a limit.
func CountElements(dims []Dimension) (int, error) {
	if len(dims) > MaxDimensions {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded,
			"number of array dimensions (%d) exceeds the maximum allowed (%d)", len(dims), MaxDimensions)
	}
	count := min(len(dims), 1)
	for _, d := range dims {
		if count *= int(d.Length); d.Length < 0 || count > MaxElements {
			return 0, TooManyElements()
		}
		if int64(d.Lower)+int64(d.Length) > math.MaxInt32 {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return count, nil
}

// TooManyElements refuses an array of more than MaxElements.
func TooManyElements() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxElements)
}

func newArrayType(elem *Type, oid OID) *Type {
	def := Def[Array]{
		OID: oid, Name: "_" + elem.Name, SQLName: elem.SQLName + "[]",
		Category: ArrayCategory, Extension: elem.Extension,
		parseParts: func(p *Parser, ctx *Context, input []byte, typmod Typmod, binary bool) (Array, error) {
			if binary {
				return parseArrayBinary(p, ctx, elem, input, typmod)
			}
			return parseArrayText(p, ctx, elem, input, typmod)
		},
		AppendText:   appendArrayText,
		AppendBinary: func(ctx *Context, dst []byte, a Array) []byte { return appendArrayBinary(ctx, dst, elem, a) },
		AppendKey:    appendArrayKey,
		Compare:      compareArrays,
		Size:         func(a Array) int { return a.bytes(elem) },
		partsOrdered: elem.Ordered,
	}
	def.loops.size = func(arrays []Array, rows Selection) int { return sizeArrays(elem, arrays, rows) }
	def.ParseText = func(ctx *Context, text []byte) (Array, error) { return parseArrayText(nil, ctx, elem, text, NoTypmod) }
	if elem.HasTypmod() {
		def.ParseTypmod, def.Fit = elem.ParseTypmod, fitArray
		def.FormatTypmod = func(typmod Typmod) string { return elem.Format(typmod) + "[]" }
	}
	t := build(def)
	t.Elem, t.depth = elem, elem.depth+1
	return t
}

// bytes spares a list of numbers the look at its elements, which would miss the cache.
func (a Array) bytes(elem *Type) int {
	if !elem.Varies() {
		return a.Len() * elem.ops.width()
	}
	return a.column.SpanBytes(int(a.start), int(a.start+a.length))
}

func sizeArrays(elem *Type, arrays []Array, rows Selection) (total int) {
	var run Array
	for _, i := range rows {
		if !run.absorb(arrays[i]) {
			total, run = total+run.bytes(elem), arrays[i]
		}
	}
	return total + run.bytes(elem)
}

// absorb lengthens a by the elements of next if those follow its own, as after a load, and so spoils its shape.
func (a *Array) absorb(next Array) bool {
	follows := next.column == a.column && next.start == a.start+a.length
	if follows {
		a.length += next.length
	}
	return follows
}

func fitArray(a Array, typmod Typmod, explicit bool) (Array, error) {
	c, lo, hi := a.Span()
	fitted := c.Clone(lo, hi)
	for lo, hi := range Batches(a.Len()) {
		if err := fitted.Slice(lo, hi).Fit(FirstRows(hi-lo), typmod, explicit); err != nil {
			return Array{}, err
		}
	}
	return a.With(fitted), nil
}

// compareArrays orders by elements, then by their number, then by shape.
func compareArrays(a, b Array) int {
	for i := range min(a.Len(), b.Len()) {
		if c := a.column.Compare(int(a.start)+i, b.column, int(b.start)+i); c != 0 {
			return c
		}
	}
	if a.length != b.length || a.shape == b.shape {
		return cmp.Compare(a.length, b.length)
	}
	return cmp.Or(
		cmp.Compare(a.Rank(), b.Rank()),
		slices.CompareFunc(a.Dims(), b.Dims(), func(x, y Dimension) int { return cmp.Compare(x.Length, y.Length) }),
		slices.CompareFunc(a.Dims(), b.Dims(), func(x, y Dimension) int { return cmp.Compare(x.Lower, y.Lower) }),
	)
}

func appendArrayKey(dst []byte, a Array) []byte {
	for i := range a.Len() {
		dst = bounded(nil, a.column.AppendKey(dst, int(a.start)+i))
	}
	dst = append(dst, 0, byte(a.Rank()))
	for _, d := range a.Dims() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
	}
	for _, d := range a.Dims() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower)^1<<31)
	}
	return dst
}

// elementsOf returns those of rows lo to hi-1 of a column of arrays, one after another.
func elementsOf(c *Column, lo, hi int) *Column {
	arrays, count := Values[Array](c), 0
	for i := lo; i < hi; i++ {
		if !c.IsNull(i) {
			count += arrays[i].Len()
		}
	}
	all := c.Type.Underlying().Elem.NewColumn(count)
	run := NewArray(all)
	for i := lo; i < hi; i++ {
		if !c.IsNull(i) && !run.absorb(arrays[i]) {
			all.AppendRange(run.Span())
			run = arrays[i]
		}
	}
	all.AppendRange(run.Span())
	return all
}
