package simd

import (
	"slices"
	"unsafe"

	"github.com/pgflat/pgflat/internal/branchless"
)

// The functions here ask for scattered memory before a loop uses it. A load that misses the cache holds up
// all that follows, so few of them overlap. A prefetch does not, and cannot fault: positions may be out of range.

const (
	// cachedBytes is the size up to which an array is taken to be in the cache.
	cachedBytes = 1 << 20
	// fewPrefetches overlap without help.
	fewPrefetches = 16
	// prefetchRun is how many addresses are worked out at a time.
	prefetchRun = 128
)

// uncached reports whether reading n of the items, in no order, is worth prefetching them.
func uncached[T any](items []T, n int) bool {
	return n > fewPrefetches && uintptr(len(items))*unsafe.Sizeof(items[0]) > cachedBytes
}

// PrefetchItems asks for items[i], for each i of rows.
func PrefetchItems[T any](items []T, rows []int32) {
	if uncached(items, len(rows)) {
		prefetchItems(uintptr(unsafe.Pointer(&items[0])), unsafe.Sizeof(items[0]), nil, rows)
	}
}

// PrefetchItemsAt asks for items[at[i]], for each i of rows.
func PrefetchItemsAt[T any](items []T, at, rows []int32) {
	if uncached(items, len(rows)) {
		prefetchItems(uintptr(unsafe.Pointer(&items[0])), unsafe.Sizeof(items[0]), at, rows)
	}
}

func prefetchItems(start, size uintptr, at, rows []int32) {
	var addresses [prefetchRun]uintptr
	for run := range slices.Chunk(rows, prefetchRun) {
		for k, i := range run {
			if at != nil {
				i = at[i]
			}
			addresses[k] = start + uintptr(i)*size
		}
		prefetchEach(addresses[:len(run)])
	}
}

// PrefetchTexts asks for both ends of texts[at[i]], or of texts[i] if at is nil, for each i of rows.
func PrefetchTexts(texts []string, at, rows []int32) {
	const lineBytes = 64
	var addresses [2 * prefetchRun]uintptr
	for run := range slices.Chunk(rows, prefetchRun) {
		n := 0
		for _, i := range run {
			if at != nil {
				i = at[i]
			}
			first := uintptr(unsafe.Pointer(unsafe.StringData(texts[i])))
			last := first + uintptr(len(texts[i])) - 1
			addresses[n], addresses[n+1] = first, last
			n += 1 + branchless.OneIf(first^last >= lineBytes)
		}
		prefetchEach(addresses[:n])
	}
}

// A Prefetcher collects addresses, as a call for each would cost more than it saves.
type Prefetcher struct {
	addresses [prefetchRun / 4]uintptr
	count     int
}

// Add asks for the line with an address, by the next Flush at the latest.
func (p *Prefetcher) Add(address uintptr) {
	if p.count == len(p.addresses) {
		p.Flush()
	}
	p.addresses[p.count] = address
	p.count++
}

// Flush asks for all that has been added.
func (p *Prefetcher) Flush() {
	prefetchEach(p.addresses[:p.count])
	p.count = 0
}
