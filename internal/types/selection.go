package types

import (
	"iter"
	"slices"

	"github.com/pgflat/pgflat/internal/branchless"
)

// Batches yields the bounds that cut n rows into batches.
func Batches(n int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < n && yield(lo, min(lo+BatchSize, n)); {
			lo += BatchSize
		}
	}
}

// NewColumns returns an empty column for each type.
func NewColumns(list []*Type) []*Column {
	columns := make([]*Column, len(list))
	for i, t := range list {
		columns[i] = t.NewColumn(0)
	}
	return columns
}

// All yields the positions as the ints that Column's methods take.
func (s Selection) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, i := range s {
			if !yield(int(i)) {
				return
			}
		}
	}
}

// Where returns the rows i for which flags[i] == want. It overwrites buffer, which may be s.
func (s Selection) Where(flags []bool, want bool, buffer Selection) Selection {
	kept, n := slices.Grow(buffer[:0], len(s))[:len(s)], 0
	for _, i := range s {
		kept[n] = i
		n += branchless.OneIf(flags[i] == want)
	}
	return kept[:n]
}

// Without returns the rows that are not in subset. It overwrites buffer, which may be s.
func (s Selection) Without(subset, buffer Selection) Selection {
	const few = 32 // beyond which marking beats a merge, in which each step waits for the last
	if len(s) > few && s.Extent() <= BatchSize {
		var removed [BatchSize]bool
		for _, i := range subset {
			removed[i] = true
		}
		return s.Where(removed[:], false, buffer)
	}
	kept := buffer[:0]
	for _, i := range s {
		if len(subset) > 0 && subset[0] == i {
			subset = subset[1:]
		} else {
			kept = append(kept, i)
		}
	}
	return kept
}

// AnyNull reports whether one of the columns is NULL in a row.
func AnyNull(columns []*Column, row int) bool {
	for _, c := range columns {
		if c.IsNull(row) {
			return true
		}
	}
	return false
}

// NotNull returns the rows in which no column is NULL: s itself, or rows written to buffer.
func (s Selection) NotNull(columns []*Column, buffer *Selection) Selection {
	for _, c := range columns {
		if len(c.nulls) > 0 {
			s = s.Where(c.nulls, false, *buffer)
			*buffer = s
		}
	}
	return s
}

// UnionNulls makes c NULL in each of the given rows in which one of others is.
func (c *Column) UnionNulls(others []*Column, rows Selection) {
	c.growNulls()
	for _, other := range others {
		if len(other.nulls) == 0 {
			continue
		}
		for _, i := range rows {
			c.nulls[i] = branchless.OneIf(c.nulls[i])|branchless.OneIf(other.nulls[i]) != 0
		}
	}
}
