package types

import "slices"

// Own makes the rows from lo on independent of storage. A vector that was read from a table may be a
// view of a mapped file, which lasts only as long as the transaction; whatever keeps a value for
// longer must own it. No other value is such a view.
func (c *Column) Own(lo int) { c.own(lo, c.Len()) }

func (c *Column) own(lo, hi int) {
	if c.Type.holds() != otherValues || !c.Type.mayBorrow() {
		return
	}
	for i := lo; i < hi; i++ {
		if c.IsNull(i) {
			continue
		}
		switch values := c.data.(type) {
		case *slice[[]float32]:
			(*values)[i] = slices.Clone((*values)[i])
		case *slice[[]Half]:
			(*values)[i] = slices.Clone((*values)[i])
		case *slice[Array]:
			a := &(*values)[i]
			*a = a.With(a.column.Owned(int(a.start), int(a.start+a.length)))
		case *slice[Row]:
			row := (*values)[i]
			owned := Row{Type: row.Type, Columns: make([]*Column, len(row.Columns))}
			for f, field := range row.Columns {
				owned.Columns[f] = field.Owned(row.Index, row.Index+1)
			}
			(*values)[i] = owned
		}
	}
}

// Owned is Clone followed by Own.
func (c *Column) Owned(lo, hi int) *Column {
	clone := c.Clone(lo, hi)
	clone.Own(0)
	return clone
}

func (t *Type) mayBorrow() bool {
	switch t = t.Underlying(); {
	case t.Elem != nil:
		return t.Elem.mayBorrow()
	case t.Is(Record):
		return true
	}
	_, isVector := t.ops.(*Def[[]float32])
	_, isHalfvec := t.ops.(*Def[[]Half])
	return isVector || isHalfvec || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.mayBorrow() })
}
