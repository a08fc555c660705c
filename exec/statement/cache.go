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

// Cache spares a text that a client sends again from being parsed, bound and planned again. A text
// enters when it is seen for the second time, so that one-off statements push nothing out.
type Cache struct {
	byText ByText[[]*Statement]
	seen   [256]uint64 // hashes of recent texts
}

// Has reports whether Parse would find a text in the cache.
func (c *Cache) Has(text string) bool { return c.byText.Get(text) != nil }

// Parse returns the statements of text, with the given types for their parameters.
func (c *Cache) Parse(text string, declared []types.OID) ([]*Statement, error) {
	statements := c.byText.Get(text)
	if statements != nil {
		for _, st := range statements {
			if !slices.Equal(st.Declared, declared) || (st.Declared == nil) != (declared == nil) {
				st.Declared, st.Binding = declared, nil
			}
		}
		return statements, nil
	}
	parsed, err := parse.Shared(text)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed {
		statements = append(statements, &Statement{Text: text, Node: p.Node, Start: p.Start, End: p.Start + len(p.Text), Declared: declared})
	}
	c.offer(text, statements)
	return statements, nil
}

func (c *Cache) offer(text string, statements []*Statement) {
	if len(text) > CacheBytes || statements == nil {
		return
	}
	hash := maphash.String(cacheSeed, text)
	if slot := &c.seen[hash%uint64(len(c.seen))]; *slot != hash {
		*slot = hash
		return
	}
	c.byText.Add(text, statements, len(text))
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
	m.bytes += entry.bytes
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
