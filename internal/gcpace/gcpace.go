// Package gcpace keeps the collector's headroom in proportion to its work.
//
// By default Go lets the heap double between collections. Most of a vector database's heap is
// arrays without pointers, which cost nothing to mark, so doubling them only wastes memory.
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

// Running before the tables of built-ins are made saves each start a collection.
func init() { start() }

func start() {
	if os.Getenv("GOGC") == "" {
		adjust(100)
	}
}

func adjust(current int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	next := percent(samples[0].Value.Uint64(), samples[1].Value.Uint64())
	if next != current {
		debug.SetGCPercent(next)
	}
	// The next cycle finds this object dead. It is a pointer so that it gets an allocation of its own.
	runtime.AddCleanup(new(*byte), adjust, next)
}

// percent returns the GOGC that lets the heap grow by as much as has to be scanned.
func percent(live, scannable uint64) int {
	const smallestHeap = 4 << 20 // below this, Go scales its own minimum instead
	return int(max(1, 100*max(scannable, minHeadroom)/max(live, smallestHeap)))
}
