package types

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/decimal"
	"github.com/pgflat/pgflat/internal/raw"
)

const (
	// maxFrozenRowBytes is the average size beyond which values have too few pointers to be worth a copy.
	maxFrozenRowBytes = 512
	// maxFrozenValueBytes is the size beyond which no string or array is in a block, so Thaw need not copy it.
	maxFrozenValueBytes = 8 << 10
)

// Frozen returns a copy of c that costs the collector nothing to mark, or nil if there is none or no need.
// Otherwise every cycle would visit each string, number and array of every table.
//
// The values and all that they point to lie in one block, which the collector takes to be without pointers.
// That is sound because pointers in the block lead only into it, or to built-in types, which live for ever;
// whoever holds a part thus holds the whole. So a frozen column must never be written to.
func (c *Column) Frozen() *Column {
	if _, ok := c.data.(*slice[Array]); ok {
		return c.frozenArrays()
	}
	holds := c.Type.holds()
	if holds == otherValues || holds == plainValues {
		return nil
	}
	size, ok := holds.size(c)
	if !ok || size > maxFrozenRowBytes*c.Len() {
		return nil
	}
	b := newBlock(size)
	return holds.copy(&b, c, c.Type.NewColumn(0))
}

// frozenArrays puts the elements of all the arrays in one column, which itself lies in the block.
func (c *Column) frozenArrays() *Column {
	elem, arrays := c.Type.Underlying().Elem, Values[Array](c)
	if !isBuiltIn(elem) || elem.holds() == otherValues {
		return nil
	}
	holds := elem.holds()
	size, count := plainSize(c)+sizeOf[columnOf[byte]](1), 0
	for i := range c.present {
		if count += arrays[i].Len(); !arrays[i].mayFreeze() {
			return nil
		} else if arrays[i].shape != nil {
			size += sizeOf[[]Dimension](1) + sizeOf[Dimension](arrays[i].Rank())
		}
	}
	if count*elem.ops.width() > maxFrozenRowBytes*c.Len() {
		return nil
	}
	elements := elementsOf(c, 0, c.Len())
	more, ok := holds.size(elements)
	if size += more; !ok || size > maxFrozenRowBytes*c.Len() {
		return nil
	}
	b := newBlock(size)
	header := &carve[columnOf[byte]](&b, 1)[0] // stands for a column of any type
	header.column.Type, header.column.data = elem, elements.data.at(unsafe.Pointer(&header.data))
	frozen := plainValues.copy(&b, c, c.Type.NewColumn(0))
	frozen.moveArrays(0, c.Len(), holds.copy(&b, elements, &header.column), b.copyShape)
	runtime.KeepAlive(c) // until then the block pointed to its shapes
	return frozen
}

func (b *block) copyShape(dims []Dimension) *[]Dimension {
	shape := &carve[[]Dimension](b, 1)[0]
	*shape = carve[Dimension](b, len(dims))
	copy(*shape, dims)
	return shape
}

// moveArrays points rows lo to hi-1 at a copy of what elementsOf returned for them, and at copies of their shapes.
func (c *Column) moveArrays(lo, hi int, elements *Column, copyShape func([]Dimension) *[]Dimension) {
	arrays, start := Values[Array](c), 0
	for i := lo; i < hi; i++ {
		a := &arrays[i]
		if c.IsNull(i) {
			*a = Array{}
			continue
		}
		if *a, start = a.movedTo(elements, start), start+a.Len(); a.shape != nil {
			a.shape = copyShape(*a.shape)
		}
	}
}

// Thaw replaces rows lo to hi-1 with copies if they may lie in a frozen block. A few values that are kept for
// long would otherwise keep many blocks alive after their table has gone.
func (c *Column) Thaw(lo, hi int) {
	if _, ok := c.data.(*slice[Array]); ok {
		c.thawArrays(lo, hi)
	} else if c.Type.holds() == stringValues {
		values := c.strings()
		for i := lo; i < hi; i++ {
			if c.IsNull(i) {
				values[i] = ""
			} else if len(values[i]) <= maxFrozenValueBytes {
				values[i] = strings.Clone(values[i])
			}
		}
	}
}

// thawArrays copies each run of arrays that may be frozen, a batch at most, into one column.
func (c *Column) thawArrays(lo, hi int) {
	for arrays := Values[Array](c); lo < hi && isBuiltIn(c.Type.Underlying().Elem); {
		end := lo
		for end < min(hi, lo+BatchSize) && (c.IsNull(end) || arrays[end].mayFreeze()) {
			end++
		}
		elements := elementsOf(c, lo, end)
		elements.Thaw(0, elements.Len())
		c.moveArrays(lo, end, elements, func(dims []Dimension) *[]Dimension { return new(slices.Clone(dims)) })
		lo = max(end, lo+1)
	}
}

func (a Array) mayFreeze() bool { return a.Len()*a.Elem().ops.width() <= maxFrozenValueBytes }

func isBuiltIn(t *Type) bool { return t != nil && t.OID < FirstUserOID && t.Base == nil }

// A block is what remains of an allocation. Its last words stay unused, so that even a value of an empty
// column would lie within it.
type block []uint64

const blockAlignment, spareWords = 8, 8

func newBlock(size int) block { return make(block, size/blockAlignment+spareWords) }

func aligned(bytes int) int { return (bytes + blockAlignment - 1) &^ (blockAlignment - 1) }

func sizeOf[T any](n int) int { return aligned(n * int(unsafe.Sizeof(*new(T)))) }

func (b *block) take(bytes int) unsafe.Pointer {
	start := unsafe.Pointer(&(*b)[0])
	*b = (*b)[aligned(bytes)/blockAlignment:]
	return start
}

func carve[T any](b *block, n int) []T { return unsafe.Slice((*T)(b.take(sizeOf[T](n))), n) }

// contents says what the values of a type point to.
type contents uint8

const (
	plainValues contents = iota
	stringValues
	numericValues
	otherValues // which a block cannot hold
)

func contentsOf(value reflect.Type) contents {
	switch {
	case value.Kind() == reflect.String:
		return stringValues
	case value == reflect.TypeFor[decimal.Decimal]():
		return numericValues
	case isPlain(value):
		return plainValues
	}
	return otherValues
}

func (t *Type) holds() contents { return t.ops.representation().holds }

// plainSize returns how much of a block c needs for itself, without what its values point to.
func plainSize(c *Column) int { return aligned(len(c.nulls)) + aligned(c.Len()*c.Type.ops.width()) }

// size returns how much of a block the values of c need, and fails if any does not belong in one.
func (holds contents) size(c *Column) (size int, ok bool) {
	values, n := c.data.memory()
	for i := 0; i < n && holds != plainValues; i++ {
		switch {
		case c.IsNull(i):
		case holds == stringValues:
			length := len(unsafe.Slice((*string)(values), n)[i])
			if size += length; length > maxFrozenValueBytes {
				return 0, false
			}
		case unsafe.Slice((*decimal.Decimal)(values), n)[i].Size() > 0:
			return 0, false
		}
	}
	return aligned(size) + plainSize(c), true
}

// copy gives frozen the values of c, and returns it. It leaves the values of NULL rows zero.
func (holds contents) copy(b *block, c, frozen *Column) *Column {
	if len(c.nulls) > 0 {
		frozen.nulls = carve[bool](b, len(c.nulls))
		copy(frozen.nulls, c.nulls)
	}
	from, n := c.data.memory()
	width := c.Type.ops.width()
	to := b.take(n * width)
	if frozen.data.lay(to, n); holds == stringValues {
		b.copyStrings(unsafe.Slice((*string)(to), n), unsafe.Slice((*string)(from), n), c)
		return frozen
	}
	values := unsafe.Slice((*byte)(to), n*width)
	copy(values, unsafe.Slice((*byte)(from), n*width))
	for i, null := range c.nulls {
		if null {
			clear(values[i*width:][:width])
		}
	}
	return frozen
}

func (b *block) copyStrings(to, from []string, c *Column) {
	text, used := raw.Bytes(*b), 0
	for i, v := range from {
		if v != "" && !c.IsNull(i) {
			to[i] = unsafe.String(&text[used], len(v))
			used += copy(text[used:], v)
		}
	}
	b.take(used)
}

func (s *slice[T]) memory() (values unsafe.Pointer, n int) {
	return unsafe.Pointer(unsafe.SliceData(*s)), len(*s)
}

func (s *slice[T]) lay(values unsafe.Pointer, n int) { *s = unsafe.Slice((*T)(values), n) }

func (*slice[T]) at(header unsafe.Pointer) sequence { return (*slice[T])(header) }
