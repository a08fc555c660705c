package simd

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// An Overlap counts the bits that are set in both of two strings, and those that are set in either.
type Overlap struct{ Both, Either uint32 }

// Overlaps compares the query with one row after another, each as long as it, until counts is full.
func (k *Kernels) Overlaps(counts []Overlap, rows, query string) {
	stride, n := len(query), len(query)&^(wordBytes-1)
	rows = rows[:len(counts)*stride]
	pairs := unsafe.Slice((*[2]uint32)(unsafe.Pointer(unsafe.SliceData(counts))), len(counts))
	if k.overlaps(pairs, rows, stride, query[:n]); n < stride {
		for i := range pairs {
			addOverlap(&pairs[i], rows[i*stride+n:], query[n:])
		}
	}
}

func overlapsGo(counts [][2]uint32, rows string, stride int, query string) {
	clear(counts)
	for i := range counts {
		addOverlap(&counts[i], rows[i*stride:], query)
	}
}

func addOverlap(count *[2]uint32, row, query string) {
	add := func(x, y uint64) {
		count[0] += uint32(bits.OnesCount64(x & y))
		count[1] += uint32(bits.OnesCount64(x | y))
	}
	for ; len(query) >= 8; row, query = row[8:], query[8:] {
		add(binary.LittleEndian.Uint64([]byte(row[:8])), binary.LittleEndian.Uint64([]byte(query[:8])))
	}
	for i := range len(query) {
		add(uint64(row[i]), uint64(query[i]))
	}
}
