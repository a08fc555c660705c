package types

// ParseText appends the value that text spells, fitted to typmod as on assignment.
func (c *Column) ParseText(ctx *Context, text []byte, typmod Typmod) error {
	return (*Parser)(nil).Parse(ctx, c, text, typmod, false)
}

// ParseBinary appends the value that data encodes, fitted to typmod as on assignment.
func (c *Column) ParseBinary(ctx *Context, data []byte, typmod Typmod) error {
	return (*Parser)(nil).Parse(ctx, c, data, typmod, true)
}

// FormatText appends the text form of a row that is not NULL.
func (c *Column) FormatText(ctx *Context, dst []byte, row int) []byte {
	return c.Type.ops.formatText(ctx, dst, c, row)
}

// FormatBinary appends the binary form of a row that is not NULL.
func (c *Column) FormatBinary(ctx *Context, dst []byte, row int) []byte {
	return c.Type.ops.formatBinary(ctx, dst, c, row)
}

// Fit makes the given rows conform to typmod, in place. The type must have modifiers.
func (c *Column) Fit(rows Selection, typmod Typmod, explicit bool) error {
	return c.Type.ops.fit(c, rows, typmod, explicit)
}

// Compare orders row i of c and row j of other. NULL equals NULL and sorts after every value.
func (c *Column) Compare(i int, other *Column, j int) int {
	if a, b := c.IsNull(i), other.IsNull(j); a || b {
		return compareBool(a, b)
	}
	return c.Type.ops.compare(c, i, other, j)
}

// Comparer returns the order of the values of a type that has one.
func (t Of[T]) Comparer() func(a, b T) int { return t.ops.(*Def[T]).Compare }

// Index returns the first of rows lo to hi-1 that Compare finds equal to a row of wanted; or -1.
func (c *Column) Index(lo, hi int, wanted *Column, row int) int {
	if !wanted.IsNull(row) {
		return c.Type.ops.index(c, lo, hi, wanted, row)
	}
	for i := lo; i < min(hi, len(c.nulls)); i++ {
		if c.nulls[i] {
			return i
		}
	}
	return -1
}

// Sort orders a column without NULLs, in place.
func (c *Column) Sort(descending bool) { c.Type.ops.sort(c, descending) }

// AppendKey appends bytes that sort as Compare does. Keys may be concatenated, and inverted to
// reverse their order. The first byte is 1 for a value and 2 for NULL.
func (c *Column) AppendKey(dst []byte, row int) []byte {
	if c.IsNull(row) {
		return append(dst, 2)
	}
	return c.Type.ops.appendKey(append(dst, 1), c, row)
}

// AppendValueKey is AppendKey, without its first byte, for a row that is not NULL.
func (c *Column) AppendValueKey(dst []byte, row int) []byte { return c.Type.ops.appendKey(dst, c, row) }

// Hash folds each selected row i into hashes[i].
func (c *Column) Hash(rows Selection, hashes []uint64) { c.Type.ops.hash(c, rows, hashes) }

// Bytes estimates the memory that the given rows hold.
func (c *Column) Bytes(rows Selection) int { return c.Type.ops.bytes(c, 0, rows) }

// RowBytes is Bytes for one row.
func (c *Column) RowBytes(row int) int { return c.Type.ops.bytes(c, row, FirstRows(1)) }

// SpanBytes is Bytes for rows lo to hi-1.
func (c *Column) SpanBytes(lo, hi int) (total int) {
	for ; lo < hi; lo += BatchSize {
		total += c.Type.ops.bytes(c, lo, FirstRows(min(hi-lo, BatchSize)))
	}
	return total
}
