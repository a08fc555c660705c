package types

import (
	"unsafe"

	"github.com/pgflat/pgflat/internal/simd"
)

// The loop over a column overlaps the cache misses of its rows. Those of a few rows of many columns come one
// after another, unless they are asked for ahead.

// Prefetch asks for the value in a row.
func (c *Column) Prefetch(row int, through *simd.Prefetcher) {
	values, _ := c.data.memory()
	through.Add(uintptr(values) + uintptr(row*c.Type.ops.width()))
	if len(c.nulls) > 0 {
		through.Add(uintptr(unsafe.Pointer(&c.nulls[row])))
	}
}

// PrefetchTexts asks for the start of each value, if they are strings.
func (c *Column) PrefetchTexts(through *simd.Prefetcher) {
	if c.Type.holds() == stringValues {
		for _, text := range c.strings() {
			through.Add(uintptr(unsafe.Pointer(unsafe.StringData(text))))
		}
	}
}
