package types

// The methods here serve a column of one row that never moves, such as a variable. Each returns a copy
// into that row as a function that has its types and addresses at hand, and cannot fail.

// Mover copies the one row of src, which must not move either.
func (c *Column) Mover(src *Column) func() error { return c.data.mover(c, src) }

// FieldMover copies a field of the row.
func (c *Column) FieldMover(row *Row, field int) func() error {
	return c.data.fieldMover(c, row, field)
}

// ElementMover copies an element of the array, or NULL if it has none at those subscripts.
func (c *Column) ElementMover(array *Array, subscripts ...*int32) func() error {
	return c.data.elementMover(c, array, subscripts)
}

// cell is the part of a sequence that makes those.
type cell interface {
	mover(c, src *Column) func() error
	fieldMover(c *Column, row *Row, field int) func() error
	elementMover(c *Column, array *Array, subscripts []*int32) func() error
}

// flag makes the one row of c NULL if a row of src is, and otherwise leaves c without flags.
func (c *Column) flag(src *Column, row int) {
	if len(c.nulls)|len(src.nulls) != 0 {
		c.copyFlag(src, row)
	}
}

func (c *Column) copyFlag(src *Column, row int) {
	if c.ClearNulls(); src.IsNull(row) {
		c.SetNull(0)
	}
}

//go:noinline
func (s *slice[T]) mover(c, src *Column) func() error {
	to, from := &(*s)[0], &Values[T](src)[0]
	return func() error {
		c.flag(src, 0)
		*to = *from
		return nil
	}
}

//go:noinline
func (s *slice[T]) fieldMover(c *Column, row *Row, field int) func() error {
	to := &(*s)[0]
	return func() error {
		src, at := row.Columns[field], row.Index
		*to = (*src.data.(*slice[T]))[at]
		c.flag(src, at)
		return nil
	}
}

//go:noinline
func (s *slice[T]) elementMover(c *Column, array *Array, subscripts []*int32) func() error {
	to, list := &(*s)[0], make([]int32, len(subscripts))
	return func() error {
		for i, subscript := range subscripts {
			list[i] = *subscript
		}
		if at, ok := array.Find(list); ok {
			src, row := array.At(at)
			*to = (*src.data.(*slice[T]))[row]
			c.flag(src, row)
		} else {
			c.SetNull(0)
		}
		return nil
	}
}
