package types

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/branchless"
	"github.com/pgflat/pgflat/internal/simd"
)

// loops apply a type's Compare and Hash to many rows, none of them NULL, without a call for each.
// They are for types that Go's own operators order; any may be nil.
type loops[T any] struct {
	compare func(a, b []T, rows Selection, holds Outcomes, out []bool)
	unequal func(a []T, rows Selection, b []T, at []int32, dst Selection) Selection
	hash    func(values []T, rows Selection, hashes []uint64)
	size    func(values []T, rows Selection) int // the sum of Size
	sort    func(values []T)
	index   func(values []T, v T) int
	// rank does the work of Column.Ranks. It alone is given NULL rows too.
	rank func(values []T, nulls []bool, rows Selection, ranks []int64) (unit int, ok bool)
}

// Outcomes is the result of an operator when its left operand is less, equal and greater.
type Outcomes [3]bool

func integerLoops[T Integer | ~uint32]() loops[T] {
	return loops[T]{compare: compareIntegers[T], unequal: unequalRows[T], hash: hashIntegers[T], sort: slices.Sort[[]T],
		index: slices.Index[[]T], rank: rankIntegers[T]}
}

var textLoops = loops[string]{compare: compareStrings, unequal: unequalStrings, hash: hashStrings, size: sizeStrings, sort: slices.Sort[[]string],
	index: slices.Index[[]string]}

func compareIntegers[T Integer | ~uint32](a, b []T, rows Selection, holds Outcomes, out []bool) {
	for _, i := range rows {
		out[i] = holds[branchless.OneIf(a[i] >= b[i])+branchless.OneIf(a[i] > b[i])]
	}
}

func compareFloats[T Float](a, b []T, rows Selection, holds Outcomes, out []bool) {
	for _, i := range rows {
		x, y := a[i], b[i]
		if out[i] = holds[branchless.OneIf(x >= y)+branchless.OneIf(x > y)]; math.IsNaN(float64(x + y)) {
			out[i] = holds[1+CompareFloat(x, y)]
		}
	}
}

func compareStrings(a, b []string, rows Selection, holds Outcomes, out []bool) {
	if holds[0] == holds[2] {
		for _, i := range rows {
			out[i] = holds[branchless.OneIf(a[i] == b[i])]
		}
		return
	}
	for _, i := range rows {
		out[i] = holds[1+strings.Compare(a[i], b[i])]
	}
}

func unequalRows[T comparable](a []T, rows Selection, b []T, at []int32, dst Selection) Selection {
	for _, i := range rows {
		if a[i] != b[at[i]] {
			dst = append(dst, i)
		}
	}
	return dst
}

// cachedStrings is the most strings that are likely to be in the cache.
const cachedStrings = 1 << 13

func unequalStrings(a []string, rows Selection, b []string, at []int32, dst Selection) Selection {
	if len(b) > cachedStrings {
		simd.PrefetchTexts(b, at, rows)
	}
	return unequalRows(a, rows, b, at, dst)
}

// hashKeys returns the loop for a type that is hashed by its keys.
func hashKeys[T any](appendKey func([]byte, T) []byte) func([]T, Selection, []uint64) {
	return func(values []T, rows Selection, hashes []uint64) {
		var key []byte
		for _, i := range rows {
			key = appendKey(key[:0], values[i])
			hashes[i] = mixHash(hashes[i], maphash.Bytes(hashSeed, key))
		}
	}
}

func hashIntegers[T Integer | ~uint32](values []T, rows Selection, hashes []uint64) {
	for _, i := range rows {
		hashes[i] = mixHash(hashes[i], uint64(values[i]))
	}
}

func hashStrings(values []string, rows Selection, hashes []uint64) {
	for _, i := range rows {
		hashes[i] = mixHash(hashes[i], hashString(values[i]))
	}
}

func sizeStrings(values []string, rows Selection) (total int) {
	for _, i := range rows {
		total += len(values[i])
	}
	return total
}

func rankIntegers[T Integer | ~uint32](values []T, _ []bool, rows Selection, ranks []int64) (int, bool) {
	for _, i := range rows {
		ranks[i] = int64(values[i])
	}
	return 0, true
}

func rankFloats[T Float](values []T, _ []bool, rows Selection, ranks []int64) (int, bool) {
	for _, i := range rows {
		ranks[i] = int64(floatRank(values[i]) ^ 1<<63)
	}
	return 0, true
}

// Ranks sets ranks[i] to an integer that compares as row offset+i does, unless that row is NULL. It
// reports false if the values have no such integers. Those of two calls compare only if their units are
// equal, as they always are for a type of fixed length. The unit may be negative if all rows are NULL.
func (c *Column) Ranks(offset int, rows Selection, ranks []int64) (unit int, ok bool) {
	return c.Type.ops.ranks(c, offset, rows, ranks)
}

func (d *Def[T]) ranks(c *Column, offset int, rows Selection, ranks []int64) (unit int, ok bool) {
	if d.loops.rank == nil {
		return 0, false
	}
	return d.loops.rank(Values[T](c)[offset:], c.nulls[min(offset, len(c.nulls)):], rows, ranks)
}

// CompareRows sets out[i] to the outcome of comparing row i of a and of b, neither being NULL.
func (t *Type) CompareRows(a, b *Column, rows Selection, holds Outcomes, out []bool) {
	t.ops.compareRows(a, b, rows, holds, out)
}

func (d *Def[T]) compareRows(a, b *Column, rows Selection, holds Outcomes, out []bool) {
	x, y := Values[T](a), Values[T](b)
	if d.loops.compare != nil {
		d.loops.compare(x, y, rows, holds, out)
		return
	}
	for _, i := range rows {
		out[i] = holds[1+max(-1, min(d.Compare(x[i], y[i]), 1))]
	}
}

// Unequal appends to dst each selected row i that Compare tells from row at[i] of other.
func (c *Column) Unequal(rows Selection, other *Column, at []int32, dst Selection) Selection {
	return c.Type.ops.unequal(c, rows, other, at, dst)
}

func (d *Def[T]) unequal(a *Column, rows Selection, b *Column, at []int32, dst Selection) Selection {
	x, y := Values[T](a), Values[T](b)
	simd.PrefetchItemsAt(y, at, rows)
	if d.loops.unequal != nil && len(a.nulls)+len(b.nulls) == 0 {
		return d.loops.unequal(x, rows, y, at, dst)
	}
	for _, i := range rows {
		j := at[i]
		if null := a.IsNull(int(i)); null != b.IsNull(int(j)) || !null && d.Compare(x[i], y[j]) != 0 {
			dst = append(dst, i)
		}
	}
	return dst
}
