package types

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/pgflat/pgflat/internal/decimal"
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
	f := newFreezer(c)
	if f == nil || isPlain(f.value) || f.size > maxFrozenRowBytes*c.Len() {
		return nil
	}
	b := make(block, f.size/blockAlignment+spareWords)
	return f.copyTo(&b)
}

// Thaw replaces rows lo to hi-1 with copies if they may lie in a frozen block. A few values that are kept for
// long would otherwise keep many blocks alive after their table has gone.
func (c *Column) Thaw(lo, hi int) {
	if !c.Type.Varies() {
		return
	}
	if arrays, ok := c.data.(*slice[Array]); ok {
		for i := lo; i < hi; i++ {
			if a := &(*arrays)[i]; !c.IsNull(i) && a.mayFreeze() {
				*a = Array{a.Elements.Clone(0, a.Elements.Len()), slices.Clone(a.Dims)}
				a.Elements.Thaw(0, a.Elements.Len())
			}
		}
	} else if c.values().Type().Elem().Kind() == reflect.String {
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

func (a Array) mayFreeze() bool {
	return isBuiltIn(a.Elements.Type) && a.Elements.Len()*a.Elements.Type.ops.width() <= maxFrozenValueBytes
}

func isBuiltIn(t *Type) bool { return t != nil && t.OID < FirstUserOID && t.Base == nil }

// A block is what remains of an allocation. Its last words stay unused, so that even a value of an empty
// column would lie within it.
type block []uint64

const blockAlignment, spareWords = 8, 8

func aligned(bytes int) int { return (bytes + blockAlignment - 1) &^ (blockAlignment - 1) }

func sizeOf[T any](n int) int { return aligned(n * int(unsafe.Sizeof(*new(T)))) }

func (b *block) take(bytes int) unsafe.Pointer {
	start := unsafe.Pointer(&(*b)[0])
	*b = (*b)[aligned(bytes)/blockAlignment:]
	return start
}

func carve[T any](b *block, n int) []T { return unsafe.Slice((*T)(b.take(sizeOf[T](n))), n) }

// A freezer copies one column into a block, of which it needs size bytes.
type freezer struct {
	source   *Column
	value    reflect.Type
	size     int
	text     int      // the bytes of all strings
	elements *freezer // of all arrays, one after another
}

// A frozenList is the elements of one array.
type frozenList struct {
	column Column
	values slice[byte] // stands for a slice of any type
}

// newFreezer returns nil if the values point to something that a block cannot hold.
func newFreezer(c *Column) *freezer {
	f := &freezer{source: c, value: c.values().Type().Elem()}
	f.size = aligned(len(c.nulls)) + aligned(c.Len()*int(f.value.Size()))
	switch {
	case isPlain(f.value):
	case f.value.Kind() == reflect.String:
		for i, v := range c.strings() {
			if c.IsNull(i) {
				continue
			}
			if f.text += len(v); len(v) > maxFrozenValueBytes {
				return nil
			}
		}
		f.size += aligned(f.text)
	case f.value == reflect.TypeFor[decimal.Decimal]():
		for i, v := range Values[decimal.Decimal](c) {
			if v.Size() > 0 && !c.IsNull(i) {
				return nil
			}
		}
	case f.value != reflect.TypeFor[Array]() || !f.measureArrays():
		return nil
	}
	return f
}

func (f *freezer) measureArrays() bool {
	arrays, elem, count := Values[Array](f.source), f.source.Type.Underlying().Elem, 0
	if !isBuiltIn(elem) {
		return false
	}
	for i := range f.source.present {
		if count += arrays[i].Elements.Len(); !arrays[i].mayFreeze() {
			return false
		}
		f.size += sizeOf[frozenList](1) + sizeOf[Dimension](len(arrays[i].Dims))
	}
	if count*elem.ops.width() > maxFrozenRowBytes*len(arrays) {
		return false
	}
	if f.elements = newFreezer(elementsOf(f.source)); f.elements == nil {
		return false
	}
	f.size += f.elements.size
	return true
}

// copyTo leaves the values of NULL rows zero.
func (f *freezer) copyTo(b *block) *Column {
	c, frozen := f.source, f.source.Type.NewColumn(0)
	frozen.nulls = carve[bool](b, len(c.nulls))
	copy(frozen.nulls, c.nulls)
	frozen.data.lay(b.take(c.Len()*int(f.value.Size())), c.Len())
	switch {
	case f.value.Kind() == reflect.String:
		from, to, text := c.strings(), frozen.strings(), carve[byte](b, f.text)
		for i, v := range from {
			if v != "" && !c.IsNull(i) {
				to[i], text = unsafe.String(&text[0], len(v)), text[copy(text, v):]
			}
		}
	case f.elements != nil:
		f.copyArrays(b, Values[Array](frozen))
	default:
		from, to, width := memoryOf(c.values()), memoryOf(frozen.values()), int(f.value.Size())
		copy(to, from)
		for i, null := range c.nulls {
			if null {
				clear(to[i*width:][:width])
			}
		}
	}
	return frozen
}

func (f *freezer) copyArrays(b *block, to []Array) {
	from, all, start := Values[Array](f.source), f.elements.copyTo(b), 0
	for i := range f.source.present {
		list, end := &carve[frozenList](b, 1)[0], start+from[i].Elements.Len()
		list.column.Type, list.column.data = all.Type, all.data.at(unsafe.Pointer(&list.values))
		list.column.View(all, start, end)
		to[i].Elements, start = &list.column, end
		if dims := from[i].Dims; len(dims) > 0 {
			to[i].Dims = carve[Dimension](b, len(dims))
			copy(to[i].Dims, dims)
		}
	}
}

func (s *slice[T]) lay(values unsafe.Pointer, n int) { *s = unsafe.Slice((*T)(values), n) }

func (*slice[T]) at(header unsafe.Pointer) sequence { return (*slice[T])(header) }
