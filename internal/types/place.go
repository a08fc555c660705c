package types

// Place overwrites the rows from at on with the given rows of src, and owns them. Others may read the
// earlier rows meanwhile. So if there are any, and c lacks the flags for NULLs, it returns
// another column over its values.
func (c *Column) Place(at int, src *Column, rows Selection) *Column {
	c.data.place(at, src.data, rows)
	for k := 0; k < len(rows) && len(src.nulls) > 0; k++ {
		if !src.nulls[rows[k]] {
			continue
		}
		if len(c.nulls) == 0 && at > 0 {
			c = c.As(c.Type)
		}
		c.SetNull(at + k)
	}
	c.own(at, at+len(rows))
	return c
}

func (s *slice[T]) place(at int, src sequence, rows Selection) {
	from, to := *src.(*slice[T]), (*s)[at:]
	for k, i := range rows {
		to[k] = from[i]
	}
}

// Pad makes the column n rows long by adding arbitrary values.
func (c *Column) Pad(n int) {
	if c.data.resize(n); len(c.nulls) > 0 {
		c.growNulls()
	}
}
