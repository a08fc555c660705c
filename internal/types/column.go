package types

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/simd"
)

// Column is a sequence of values of one type, any of which may be NULL.
//
// A column made by Slice, View or As shares memory with its source. Do not write to it.
type Column struct {
	Type  *Type
	nulls []bool // empty if no row is NULL, otherwise one flag per row
	data  sequence
	// extensible is set while nobody has claimed the spare memory of a column that Array.Extension made.
	extensible atomic.Bool
}

// NewColumn returns an empty column with room for capacity values.
func (t *Type) NewColumn(capacity int) *Column { return t.ops.newColumn(t, capacity) }

// Null returns a column that holds one NULL.
func (t *Type) Null() *Column {
	c := t.NewColumn(1)
	c.AppendNull()
	return c
}

// columnOf is a column and the header of its values, which take one allocation.
type columnOf[T any] struct {
	column Column
	data   slice[T]
}

// Wrap returns a column over values, without copying. nulls is empty or as long as values.
func Wrap[T any](t *Type, values []T, nulls []bool) *Column {
	both := &columnOf[T]{data: values}
	both.column = Column{Type: t, nulls: nulls, data: &both.data}
	return &both.column
}

// Rewrap points c at other values, as Wrap would.
func Rewrap[T any](c *Column, values []T, nulls []bool) {
	*c.data.(*slice[T]), c.nulls = values, nulls
}

// Values returns the column's values, which must be of type T. NULL rows hold arbitrary values.
func Values[T any](c *Column) []T { return *c.data.(*slice[T]) }

// Append adds v to the column.
func Append[T any](c *Column, v T) {
	data := c.data.(*slice[T])
	*data = append(*data, v)
	if len(c.nulls) > 0 {
		c.nulls = append(c.nulls, false)
	}
}

// Len returns the number of rows.
func (c *Column) Len() int { return c.data.len() }

// IsNull reports whether a row is NULL.
func (c *Column) IsNull(row int) bool { return len(c.nulls) > 0 && c.nulls[row] }

// Nulls returns one flag per row, or an empty slice, in which case no row is NULL.
func (c *Column) Nulls() []bool { return c.nulls }

// SetNull makes a row NULL.
func (c *Column) SetNull(row int) {
	if len(c.nulls) == 0 {
		c.growNulls()
	}
	c.nulls[row] = true
}

func (c *Column) growNulls() {
	c.nulls = lists.Extend(c.nulls, c.Len()-len(c.nulls))
}

// Reset makes the column n rows long, with arbitrary values and none NULL.
func (c *Column) Reset(n int) {
	c.data.resize(n)
	c.nulls = c.nulls[:0]
}

// ClearNulls is Reset to the same length.
func (c *Column) ClearNulls() {
	if len(c.nulls) > 0 { // on one row, a needless store costs as much as the work
		c.nulls = c.nulls[:0]
	}
}

// Grow makes room for n rows in all.
func (c *Column) Grow(n int) {
	length := c.Len()
	c.data.resize(max(n, length))
	c.data.resize(length)
}

// Spare returns how many more rows there is room for.
func (c *Column) Spare() int { return c.data.spare() }

// Truncate keeps the first n rows.
func (c *Column) Truncate(n int) {
	c.data.resize(n)
	c.nulls = c.nulls[:min(n, len(c.nulls))]
}

// AppendNull adds a NULL.
func (c *Column) AppendNull() {
	c.data.resize(c.Len() + 1)
	c.growNulls()
	c.nulls[len(c.nulls)-1] = true
}

// AppendRow adds one row of src.
func (c *Column) AppendRow(src *Column, row int) { c.AppendRange(src, row, row+1) }

// AppendRange adds rows lo to hi-1 of src.
func (c *Column) AppendRange(src *Column, lo, hi int) {
	if len(src.nulls) > 0 && slices.Contains(src.nulls[lo:hi], true) {
		c.growNulls()
		c.nulls = append(c.nulls, src.nulls[lo:hi]...)
	}
	c.data.appendRange(src.data, lo, hi)
	if len(c.nulls) > 0 {
		c.growNulls()
	}
}

// AppendRows adds the given rows of src, in any order. A negative position adds a NULL.
func (c *Column) AppendRows(src *Column, rows Selection) {
	start := c.Len()
	padded := c.data.appendRows(src.data, rows)
	if len(c.nulls) > 0 {
		c.growNulls()
	}
	if padded || len(src.nulls) > 0 {
		for k, i := range rows {
			if i < 0 || src.IsNull(int(i)) {
				c.SetNull(start + k)
			}
		}
	}
}

// Set overwrites one row with a row of src.
func (c *Column) Set(row int, src *Column, srcRow int) {
	if c.data.set(row, src.data, srcRow); len(c.nulls)+len(src.nulls) > 0 {
		c.markNull(row, src.IsNull(srcRow))
	}
}

// CopyRows overwrites the given rows with the same rows of src.
func (c *Column) CopyRows(src *Column, rows Selection) {
	c.data.copyRows(src.data, rows)
	if len(c.nulls) > 0 || len(src.nulls) > 0 {
		for _, i := range rows {
			c.markNull(int(i), src.IsNull(int(i)))
		}
	}
}

func (c *Column) markNull(row int, null bool) {
	if null {
		c.SetNull(row)
	} else if len(c.nulls) > 0 {
		c.nulls[row] = false
	}
}

// Fill makes the column n copies of one row of src.
func (c *Column) Fill(n int, src *Column, row int) {
	c.Reset(n)
	if !src.IsNull(row) {
		c.data.fill(src.data, row)
		return
	}
	c.growNulls()
	for i := range c.nulls {
		c.nulls[i] = true
	}
}

// View points c at rows lo to hi-1 of src.
func (c *Column) View(src *Column, lo, hi int) {
	c.data.view(src.data, lo, hi)
	c.nulls = nil
	if len(src.nulls) > 0 {
		c.nulls = src.nulls[lo:hi:hi]
	}
}

// Slice returns a view of rows lo to hi-1.
func (c *Column) Slice(lo, hi int) *Column {
	part := c.Type.NewColumn(0)
	part.View(c, lo, hi)
	return part
}

// As returns a view of c as another type with the same Go values.
func (c *Column) As(t *Type) *Column {
	view := t.NewColumn(0)
	view.View(c, 0, c.Len())
	return view
}

// continued returns a column with the rows of c that appends into c's spare memory, leaving c as it
// is. Only one such column of c may be appended to.
func (c *Column) continued() *Column {
	next := c.Type.NewColumn(0)
	next.data.share(c.data)
	next.nulls = c.nulls
	return next
}

// Extensible reports whether Array.Extension made c, and has not continued it.
func (c *Column) Extensible() bool { return c.extensible.Load() }

// Clone returns a new column that holds rows lo to hi-1.
func (c *Column) Clone(lo, hi int) *Column {
	clone := c.Type.NewColumn(hi - lo)
	clone.AppendRange(c, lo, hi)
	return clone
}

// sequence is a slice with its element type erased. Arguments have the receiver's element type.
type sequence interface {
	cell
	len() int
	spare() int
	resize(n int)
	appendRange(src sequence, lo, hi int)
	appendRows(src sequence, rows Selection) (padded bool)
	place(at int, src sequence, rows Selection)
	set(row int, src sequence, srcRow int)
	copyRows(src sequence, rows Selection)
	fill(src sequence, row int)
	view(src sequence, lo, hi int)
	share(src sequence)
	memory() (values unsafe.Pointer, n int)
	// lay makes the sequence n values in the given memory, and at returns another whose header is there.
	lay(values unsafe.Pointer, n int)
	at(header unsafe.Pointer) sequence
}

type slice[T any] []T

func (s *slice[T]) len() int { return len(*s) }

func (s *slice[T]) spare() int { return cap(*s) - len(*s) }

func (s *slice[T]) resize(n int) { *s = lists.Resize(*s, n) }

func (s *slice[T]) appendRange(src sequence, lo, hi int) {
	start := len(*s)
	s.resize(start + hi - lo)
	copy((*s)[start:], (*src.(*slice[T]))[lo:hi])
}

func (s *slice[T]) appendRows(src sequence, rows Selection) (padded bool) {
	start := len(*s)
	s.resize(start + len(rows))
	from, to := *src.(*slice[T]), (*s)[start:]
	simd.PrefetchItems(from, rows)
	for k, i := range rows {
		if i < 0 {
			padded = true
		} else {
			to[k] = from[i]
		}
	}
	return padded
}

func (s *slice[T]) set(row int, src sequence, srcRow int) { (*s)[row] = (*src.(*slice[T]))[srcRow] }

func (s *slice[T]) copyRows(src sequence, rows Selection) {
	from, to := *src.(*slice[T]), *s
	for _, i := range rows {
		to[i] = from[i]
	}
}

func (s *slice[T]) fill(src sequence, row int) {
	v, to := (*src.(*slice[T]))[row], *s
	for i := range to {
		to[i] = v
	}
}

func (s *slice[T]) view(src sequence, lo, hi int) { *s = (*src.(*slice[T]))[lo:hi:hi] }

func (s *slice[T]) share(src sequence) { *s = *src.(*slice[T]) }
