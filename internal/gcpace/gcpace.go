// Package gcpace keeps the collector's headroom in proportion to its work.
//
// By default Go lets the heap double between collections. Most of a vector database's heap is
// large arrays without pointers, which cost nothing to mark, so doubling them only wastes memory.
//
// Importing the package adjusts the collector after each cycle. That affects the whole process,
// so it is for main packages.
//
// Invariant: only the collector's pace is changed, never its limit, and not at all if GOGC is set.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minHeadroom keeps a small heap from being collected all the time.
const minHeadroom = 64 << 20

// Each cycle marks every small object and sweeps its page, with pointers or without. So many bytes of
// them, such as the texts of a table, earn one of headroom.
const smallPerHeadroom = 3

// Running before the tables of built-ins are made saves each start a collection.
func init() { start() }

func start() {
	if os.Getenv("GOGC") == "" {
		adjust(100)
	}
}

func adjust(current int) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"},
		{Name: "/gc/heap/allocs-by-size:bytes"}, {Name: "/gc/heap/frees-by-size:bytes"},
	}
	metrics.Read(samples)
	live, scannable := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	small := smallBytes(samples[2].Value.Float64Histogram(), samples[3].Value.Float64Histogram())
	next := percent(live, max(scannable, min(small, live)/smallPerHeadroom))
	if next != current {
		debug.SetGCPercent(next)
	}
	// The next cycle finds this object dead. It is a pointer so that it gets an allocation of its own.
	runtime.AddCleanup(new(*byte), adjust, next)
}

// smallBytes is about what the heap has in objects that share their pages, some of which may be dead.
func smallBytes(allocs, frees *metrics.Float64Histogram) (bytes uint64) {
	for class, n := range allocs.Counts[:len(allocs.Counts)-1] { // the last has the large ones
		bytes += (n - frees.Counts[class]) * uint64(allocs.Buckets[class+1]-1)
	}
	return bytes
}

// percent returns the GOGC that lets the heap grow by so many bytes.
func percent(live, headroom uint64) int {
	const smallestHeap = 4 << 20 // below this, Go scales its own minimum instead
	return int(max(1, 100*max(headroom, minHeadroom)/max(live, smallestHeap)))
}
