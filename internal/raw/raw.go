// Package raw views arrays of plain data as bytes and back, without copying. The bytes are in the
// machine's order.
//
// Invariants:
//   - A view shares memory with its source: a write to one shows in the other.
package raw

import "unsafe"

// Bytes returns the memory of values, which are numbers or structs of numbers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// Numbers is the inverse of Bytes. data must be aligned for T. It returns nil if data is empty.
func Numbers[T any](data []byte) []T {
	if len(data) == 0 {
		return nil
	}
	var number T
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(number)))
}

// String returns bytes as a string. They must not change while it is in use.
func String(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Adjoins reports whether b starts within a or right after it.
func Adjoins[T any](a, b []T) bool {
	distance := uintptr(unsafe.Pointer(unsafe.SliceData(b))) - uintptr(unsafe.Pointer(unsafe.SliceData(a)))
	return distance <= uintptr(len(a))*unsafe.Sizeof(a[0])
}
