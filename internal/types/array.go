package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// Limits on arrays, as in PostgreSQL.
const (
	MaxDimensions = 6
	MaxElements   = MaxValueBytes / 8
)

// Array is a value of an array type. Its elements are in row-major order, in a column that is
// never written to again. An empty array has no dimensions.
type Array struct {
	Elements *Column
	Dims     []Dimension
}

// Dimension is the extent of an array along one axis.
type Dimension struct{ Length, Lower int32 }

// Upper returns the highest subscript.
func (d Dimension) Upper() int32 { return d.Lower + d.Length - 1 }

// HasNull reports whether any element is NULL.
func (a Array) HasNull() bool { return slices.Contains(a.Elements.Nulls(), true) }

// NewArray returns the one-dimensional array, counted from 1, that takes over elements.
func NewArray(elements *Column) Array { return Array{elements, listShape(elements.Len())} }

func listShape(n int) []Dimension {
	switch {
	case n == 0:
		return nil
	case n < len(shortLists):
		return shortLists[n : n+1 : n+1]
	default:
		return []Dimension{{int32(n), 1}}
	}
}

// length is the number of elements, which for a list takes no look at them.
func (a Array) length() int {
	if len(a.Dims) == 1 {
		return int(a.Dims[0].Length)
	}
	return a.Elements.Len()
}

// Arrays is the memory of several arrays of T, which takes one allocation.
type Arrays[T any] []columnOf[T]

// Next returns the one-dimensional array that takes over values, as long as a has room.
func (a *Arrays[T]) Next(elem Of[T], values []T) Array {
	c := &(*a)[0]
	*a = (*a)[1:]
	elements := c.init(elem.Type, values)
	c.data = c.data[:len(values)]
	return NewArray(elements)
}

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
		return a.length() * elem.ops.width()
	}
	return a.Elements.totalBytes()
}

func (c *Column) totalBytes() (total int) {
	if n := c.Len(); n <= BatchSize {
		return c.Bytes(FirstRows(n))
	}
	for lo := 0; lo < c.Len(); lo += BatchSize {
		total += c.Slice(lo, min(lo+BatchSize, c.Len())).totalBytes()
	}
	return total
}

func fitArray(a Array, typmod Typmod, explicit bool) (Array, error) {
	n := a.Elements.Len()
	fitted := a.Elements.Clone(0, n)
	for lo := 0; lo < n; lo += BatchSize {
		part := fitted.Slice(lo, min(lo+BatchSize, n))
		if err := part.Fit(FirstRows(part.Len()), typmod, explicit); err != nil {
			return Array{}, err
		}
	}
	return Array{fitted, a.Dims}, nil
}

// compareArrays orders by elements, then by their number, then by shape.
func compareArrays(a, b Array) int {
	for i := range min(a.Elements.Len(), b.Elements.Len()) {
		if c := a.Elements.Compare(i, b.Elements, i); c != 0 {
			return c
		}
	}
	return cmp.Or(
		cmp.Compare(a.Elements.Len(), b.Elements.Len()),
		cmp.Compare(len(a.Dims), len(b.Dims)),
		slices.CompareFunc(a.Dims, b.Dims, func(x, y Dimension) int { return cmp.Compare(x.Length, y.Length) }),
		slices.CompareFunc(a.Dims, b.Dims, func(x, y Dimension) int { return cmp.Compare(x.Lower, y.Lower) }),
	)
}

func appendArrayKey(dst []byte, a Array) []byte {
	for i := range a.Elements.Len() {
		dst = bounded(nil, a.Elements.AppendKey(dst, i))
	}
	dst = append(dst, 0, byte(len(a.Dims)))
	for _, d := range a.Dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
	}
	for _, d := range a.Dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower)^1<<31)
	}
	return dst
}

func appendArrayBinary(ctx *Context, dst []byte, elem *Type, a Array) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(a.Dims)))
	dst = binary.BigEndian.AppendUint32(dst, uint32(branchless.OneIf(a.HasNull())))
	dst = binary.BigEndian.AppendUint32(dst, elem.OID)
	for _, d := range a.Dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower))
	}
	for i := range a.Elements.Len() {
		dst = a.Elements.FormatNullable(ctx, dst, i, true)
	}
	return dst
}

func parseArrayBinary(p *Parser, ctx *Context, elem *Type, data []byte, typmod Typmod) (Array, error) {
	r := binaryReader{data: data}
	rank, flags, oid := r.int32(), r.int32(), OID(r.int32())
	switch {
	case r.short:
		return Array{}, r.finish()
	case rank < 0:
		return Array{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", rank)
	case flags&^1 != 0:
		return Array{}, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array flags")
	case oid != elem.OID && oid < FirstUserOID && elem.OID < FirstUserOID:
		return Array{}, pgerr.New(pgerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, elem.OID, elem)
	}
	dims := make([]Dimension, MaxDimensions+1)[:min(rank, MaxDimensions+1)]
	for i := range dims {
		dims[i] = Dimension{r.int32(), r.int32()}
	}
	count, err := CountElements(dims)
	if err != nil {
		return Array{}, err
	}
	likely := min(count, len(data)/4)
	elements, values, shared := p.elementsFor(elem, likely), p.part(0, 1, elem, likely), sharedText(ctx, elem, r.data)
	for range count {
		switch value, present, err := r.field(); {
		case err != nil:
			return Array{}, err
		case !present:
			elements.AppendNull()
		case shared != "" && CheckEncoding(value) == nil:
			end := len(shared) - len(r.data)
			Append(elements, shared[end-len(value):end])
		default:
			if err := values.Parse(ctx, elements, value, typmod, true); err != nil {
				return Array{}, err
			}
		}
	}
	a := p.array(elements)
	if count > 0 && !slices.Equal(a.Dims, dims) {
		a.Dims = append([]Dimension(nil), dims...)
	}
	return a, r.finish()
}

// maxSharedText bounds the memory that one element of an array may keep alive beyond its own.
const maxSharedText = 256

// sharedText returns a copy of the input of a short array of text, of which its elements can be parts, or "".
func sharedText(ctx *Context, elem *Type, input []byte) string {
	if elem.OID != textOID || len(input) > maxSharedText {
		return ""
	}
	return ctx.keep(input)
}

// elementsOf returns those of all the arrays in a column, one after another.
func elementsOf(c *Column) *Column {
	arrays, count := Values[Array](c), 0
	for i := range c.present {
		count += arrays[i].length()
	}
	all := c.Type.Underlying().Elem.NewColumn(count)
	for i := range c.present {
		all.AppendRange(arrays[i].Elements, 0, arrays[i].length())
	}
	return all
}
