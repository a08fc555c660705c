package storage

import (
	"iter"

	"github.com/pgflat/pgflat/internal/types"
)

// oidMap is an immutable map; nil is empty. A change copies only the path to its key, so what a commit
// costs hardly depends on the number of tables.
//
// It is a digital search tree: each node has an entry, and the next bits of a key's hash pick a child.
type oidMap[V any] struct {
	key      types.OID
	value    *V
	children [4]*oidMap[V]
}

// pathOf spreads OIDs, which are given out at regular distances. No two have the same path.
func pathOf(key types.OID) uint32 { return key * 0x9E3779B1 }

// get returns the value of a key, or nil.
func (m *oidMap[V]) get(key types.OID) *V {
	for path := pathOf(key); m != nil; m, path = m.children[path>>30], path<<2 {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

// with returns the map with a value for a key or, if that is nil, without the key.
func (m *oidMap[V]) with(key types.OID, value *V) *oidMap[V] {
	return m.withAt(pathOf(key), key, value)
}

func (m *oidMap[V]) withAt(path uint32, key types.OID, value *V) *oidMap[V] {
	switch {
	case m == nil && value == nil:
		return nil
	case m == nil:
		return &oidMap[V]{key: key, value: value}
	case m.key == key && value == nil:
		return m.withoutOwnEntry()
	}
	next := *m
	if m.key == key {
		next.value = value
	} else {
		next.children[path>>30] = m.children[path>>30].withAt(path<<2, key, value)
	}
	return &next
}

// withoutOwnEntry moves up the entry of a child, whose path leads through m too.
func (m *oidMap[V]) withoutOwnEntry() *oidMap[V] {
	for i, child := range m.children {
		if child != nil {
			next := &oidMap[V]{child.key, child.value, m.children}
			next.children[i] = child.withoutOwnEntry()
			return next
		}
	}
	return nil
}

func (m *oidMap[V]) all() iter.Seq2[types.OID, *V] {
	return func(yield func(types.OID, *V) bool) { m.walk(yield) }
}

func (m *oidMap[V]) walk(yield func(types.OID, *V) bool) bool {
	if m == nil {
		return true
	}
	more := yield(m.key, m.value)
	for _, child := range m.children {
		more = more && (child == nil || child.walk(yield))
	}
	return more
}
