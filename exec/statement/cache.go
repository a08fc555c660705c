package statement

import (
	"hash/maphash"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

// CacheBytes bounds the text in a session's cache. Trees and plans take some dozens of times more.
const CacheBytes = 256 << 10

var cacheSeed = maphash.MakeSeed()

// Cache spares a text that a client sends again from being parsed, bound and planned again, whatever the
// comments around it say. A text enters when it is seen for the second time, so that one-off statements
// push nothing out.
type Cache struct {
	byCore ByText[cached]
	seen   [256]uint64 // hashes of recent cores
}

type cached struct {
	statements []*Statement
	start      int // of the core within their text, on which the locations in their trees depend
}

// Has reports whether Parse would find a text in the cache, given its parse.Core.
func (c *Cache) Has(core string, start int) bool {
	found := c.byCore.Get(core)
	return found.statements != nil && found.start == start
}

// Parse returns the statements of text, with the given types for their parameters.
func (c *Cache) Parse(text string, declared []types.OID) (statements []*Statement, err error) {
	core, start := text, 0
	if len(text) <= CacheBytes {
		core, start = parse.Core(text)
	}
	if found := c.byCore.Get(core); found.statements != nil && found.start == start {
		for _, st := range found.statements {
			if st.Text, st.End = text, min(st.End, start+len(core)); !slices.Equal(st.Declared, declared) || (st.Declared == nil) != (declared == nil) {
				st.Declared, st.Binding = declared, nil
			}
		}
		return found.statements, nil
	}
	parsed, err := parse.Shared(text)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed {
		statements = append(statements, &Statement{Text: text, Node: p.Node, Start: p.Start, End: p.Start + len(p.Text), Declared: declared})
	}
	if len(text) <= CacheBytes && statements != nil && c.recurs(core) {
		c.byCore.Add(core, cached{statements, start}, len(text))
	}
	return statements, nil
}

func (c *Cache) recurs(core string) bool {
	hash := maphash.String(cacheSeed, core)
	slot := &c.seen[hash%uint64(len(c.seen))]
	recurs := *slot == hash
	*slot = hash
	return recurs
}

// ByText is a map that forgets entries at random to stay within CacheBytes.
type ByText[V any] struct {
	entries map[string]sized[V]
	bytes   int
}

type sized[V any] struct {
	value V
	bytes int
}

// Get returns the value for key, or zero.
func (m *ByText[V]) Get(key string) V { return m.entries[key].value }

// GetBytes is Get without the copy that would make a string of key.
func (m *ByText[V]) GetBytes(key []byte) V { return m.entries[string(key)].value }

// Add enters a value that was made of so much text.
func (m *ByText[V]) Add(key string, value V, textBytes int) {
	const leastBytes = 256
	entry := sized[V]{value, max(textBytes, leastBytes)}
	m.bytes += entry.bytes - m.entries[key].bytes
	delete(m.entries, key)
	for key, victim := range m.entries { // a map's order is random enough
		if m.bytes <= CacheBytes {
			break
		}
		delete(m.entries, key)
		m.bytes -= victim.bytes
	}
	if m.entries == nil {
		m.entries = map[string]sized[V]{}
	}
	m.entries[key] = entry
}
