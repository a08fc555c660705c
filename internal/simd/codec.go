package simd

import (
	"encoding/binary"
	"math/bits"
)

// Swap copies the 32-bit words of src to dst with their bytes reversed. Of the results, it returns the
// largest without its top bit, which for float32 values is the largest magnitude, or else a NaN.
func (k *Kernels) Swap(dst, src []byte) uint32 {
	n := len(src) &^ (4*lanes - 1)
	return max(k.swap(dst[:n], src[:n]), swapGo(dst[n:len(src)], src[n:]))
}

func swapGo(dst, src []byte) (largest uint32) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		word := binary.BigEndian.Uint32(src)
		binary.LittleEndian.PutUint32(dst, word)
		largest = max(largest, word&^(1<<31))
	}
	return largest
}

const (
	mostItems = 64
	itemBytes = 32 // are loaded of each item, and searched for commas at a time
)

// Decimals is a short cut through a list of numbers. It reads an item that has, in this order: perhaps a
// space, perhaps a minus, one to four digits, perhaps a point and up to 24 digits, and a comma. It rounds
// correctly. Any item may be left to the caller, as all are on a CPU without the kernel.
type Decimals struct {
	starts [1 + mostItems + itemBytes]uint16 // always within the text, as the kernel loads by sixteens
	values [mostItems]float32
	read   uint64
}

// Split reads some of the items at the start of text, and returns their values and their length.
// Each ends with a comma. The values are valid until the next call, except at the positions in Missed.
func (d *Decimals) Split(text []byte) (values []float32, length int) {
	n := 0
	if len(text) >= 2*itemBytes {
		n = d.split(text[:min(len(text)-itemBytes, mostItems*itemBytes)])
	}
	d.read |= ^uint64(0) << n
	return d.values[:n], int(d.starts[n])
}

// Missed yields the index and the offset of each item that Split has left to the caller.
func (d *Decimals) Missed(yield func(index, offset int) bool) {
	for missed := ^d.read; missed != 0; missed &= missed - 1 {
		if i := bits.TrailingZeros64(missed); !yield(i, int(d.starts[i])) {
			return
		}
	}
}
