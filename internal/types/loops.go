package types

import (
	"hash/maphash"
	"math"
	"strings"
)

// loops apply a type's Compare and Hash to many rows, none of them NULL, without a call for each.
// They are for types that Go's own operators order; any may be nil.
type loops[T any] struct {
	compare func(a, b []T, rows Selection, holds Outcomes, out []bool)
	unequal func(a []T, rows Selection, b []T, at []int32, dst Selection) Selection
	hash    func(values []T, rows Selection, hashes []uint64)
}

// Outcomes is the result of an operator when its left operand is less, equal and greater.
type Outcomes [3]bool

func integerLoops[T Integer | ~uint32]() loops[T] {
	return loops[T]{compare: compareIntegers[T], unequal: unequalRows[T], hash: hashIntegers[T]}
}

var textLoops = loops[string]{compare: compareStrings, unequal: unequalRows[string], hash: hashStrings}

func compareIntegers[T Integer | ~uint32](a, b []T, rows Selection, holds Outcomes, out []bool) {
	for _, i := range rows {
		out[i] = holds[boolByte(a[i] >= b[i])+boolByte(a[i] > b[i])]
	}
}

func compareFloats[T Float](a, b []T, rows Selection, holds Outcomes, out []bool) {
	for _, i := range rows {
		x, y := a[i], b[i]
		if out[i] = holds[boolByte(x >= y)+boolByte(x > y)]; math.IsNaN(float64(x + y)) {
			out[i] = holds[1+CompareFloat(x, y)]
		}
	}
}

func compareStrings(a, b []string, rows Selection, holds Outcomes, out []bool) {
	if holds[0] == holds[2] {
		for _, i := range rows {
			out[i] = holds[boolByte(a[i] == b[i])]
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

func hashIntegers[T Integer | ~uint32](values []T, rows Selection, hashes []uint64) {
	for _, i := range rows {
		hashes[i] = mixHash(hashes[i], uint64(values[i]))
	}
}

func hashStrings(values []string, rows Selection, hashes []uint64) {
	for _, i := range rows {
		hashes[i] = mixHash(hashes[i], maphash.String(hashSeed, values[i]))
	}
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
