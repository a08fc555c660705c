package parse

import (
	"hash/maphash"
	"sync/atomic"
)

// A test suite or a pool sends the same texts over ever new connections. Their trees mean the same
// to every session, so the process keeps those of short texts that have come twice.

const (
	sharedSlots = 2048
	// sharedBytes bounds the text whose trees are kept. They take some twenty times more.
	sharedBytes, longestShared = 512 << 10, 8 << 10
)

var shared struct {
	slots [sharedSlots]sharedSlot
	bytes atomic.Int64
	hand  atomic.Uint32 // the slot that was last emptied to make room
}

var sharedSeed = maphash.MakeSeed()

type sharedSlot struct {
	kept atomic.Pointer[parsedText]
	seen atomic.Uint64 // the hash of the latest text that has missed
}

type parsedText struct {
	text       string
	statements []Statement
}

// Shared is SQL for a caller that never changes the statements, which other goroutines may have too.
func Shared(text string) ([]Statement, error) {
	if len(text) > longestShared {
		return SQL(text)
	}
	hash := maphash.String(sharedSeed, text)
	slot := &shared.slots[hash%sharedSlots]
	if kept := slot.kept.Load(); kept != nil && kept.text == text {
		return kept.statements, nil
	}
	statements, err := SQL(text)
	if err == nil && slot.seen.Swap(hash) == hash {
		slot.keep(&parsedText{text, statements})
		for shared.bytes.Load() > sharedBytes {
			shared.slots[shared.hand.Add(1)%sharedSlots].keep(nil)
		}
	}
	return statements, err
}

func (s *sharedSlot) keep(p *parsedText) { shared.bytes.Add(p.size() - s.kept.Swap(p).size()) }

func (p *parsedText) size() int64 {
	if p == nil {
		return 0
	}
	return int64(len(p.text))
}
