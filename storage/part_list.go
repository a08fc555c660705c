package storage

import (
	"slices"
	"sync/atomic"
)

const (
	// fewParts are copied in less time than the rest of a commit takes.
	fewParts = 64
	// fewDeletes are searched sooner than the parts are copied.
	fewDeletes = 32
)

// partList is the committed Parts of a table, in a form of which a small commit copies little, however large the table.
type partList struct {
	older   Parts   // shared with other versions; nil if the parts are few
	deleted []RowID // rows of older, which that does not show as deleted
	recent  Parts   // not empty, unless older is

	whole *atomic.Pointer[Parts] // set with older, and filled once a reader needs it
}

func listOf(parts Parts) partList {
	if len(parts) <= fewParts {
		return partList{recent: parts}
	}
	last := len(parts) - 1
	return partList{older: parts[:last:last], recent: parts[last:], whole: new(atomic.Pointer[Parts])}
}

func (l *partList) len() int { return len(l.older) + len(l.recent) }

// all returns the same Parts each time.
func (l *partList) all() Parts {
	if l.older == nil {
		return l.recent
	}
	if l.whole.Load() == nil {
		l.whole.CompareAndSwap(nil, new(append(l.older.copyWithout(l.deleted), l.recent...)))
	}
	return *l.whole.Load()
}

func (l *partList) segment(part int) *Segment {
	if part < len(l.older) {
		return l.older[part].Segment
	}
	return l.recent[part-len(l.older)].Segment
}

func (l *partList) isOlder(id RowID) bool { return l.older != nil && id < l.recent[0].first }

// locate is that of Parts.
func (l *partList) locate(id RowID) (Place, bool) {
	if l.isOlder(id) {
		at, ok := l.older.locate(id)
		return at, ok && !slices.Contains(l.deleted, id)
	}
	at, ok := l.recent.locate(id)
	return Place{len(l.older) + at.Part, at.Row}, ok
}

func (l *partList) has(id RowID) bool {
	_, ok := l.locate(id)
	return ok
}

func (l *partList) lacks(id RowID) bool { return !l.has(id) }

// copyWithout returns the list with some rows deleted. Its recent parts are a copy, to write to before anybody reads it.
func (l *partList) copyWithout(ids []RowID) partList {
	recent := l.recent.copyWithout(ids)
	if l.older == nil {
		return listOf(recent)
	}
	deleted := slices.Clip(l.deleted)
	for _, id := range ids {
		if l.isOlder(id) {
			deleted = append(deleted, id)
		}
	}
	if len(deleted) > fewDeletes || len(recent) > fewParts {
		return listOf(append(l.older.copyWithout(deleted), recent...))
	}
	return partList{l.older, deleted, recent, new(atomic.Pointer[Parts])}
}
