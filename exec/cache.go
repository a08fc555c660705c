package exec

import (
	"hash/maphash"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

const (
	// cacheBytes bounds the text in a session's cache. Trees and plans take some dozens of times more.
	cacheBytes = 256 << 10
	// entryBytes is the least that an entry counts for.
	entryBytes = 256
)

var cacheSeed = maphash.MakeSeed()

// statementCache spares a text that a client sends again from being parsed, bound and planned again.
// A text enters when it is seen for the second time, so that one-off statements push nothing out.
type statementCache struct {
	byText  boundedMap[[]*statement]
	seen    [256]uint64 // hashes of recent texts
	byShape boundedMap[*family]
	latest  member // the simple query that is running
}

// boundedMap forgets entries at random to stay within cacheBytes.
type boundedMap[V any] struct {
	entries map[string]sized[V]
	bytes   int
}

type sized[V any] struct {
	value V
	bytes int
}

func (m *boundedMap[V]) add(key string, value V, textBytes int) {
	entry := sized[V]{value, max(textBytes, entryBytes)}
	m.bytes += entry.bytes
	for key, victim := range m.entries { // a map's order is random enough
		if m.bytes <= cacheBytes {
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

// parse returns the statements of text, with the given types for their parameters.
func (c *statementCache) parse(text string, declared []types.OID) ([]*statement, error) {
	statements := c.byText.entries[text].value
	if statements != nil {
		for _, st := range statements {
			if !slices.Equal(st.declared, declared) || (st.declared == nil) != (declared == nil) {
				st.declared, st.binding = declared, nil
			}
		}
		return statements, nil
	}
	parsed, err := parse.SQL(text)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed {
		statements = append(statements, &statement{text: text, node: p.Node, declared: declared})
	}
	c.offer(text, statements)
	return statements, nil
}

func (c *statementCache) offer(text string, statements []*statement) {
	if len(text) > cacheBytes || statements == nil {
		return
	}
	hash := maphash.String(cacheSeed, text)
	if slot := &c.seen[hash%uint64(len(c.seen))]; *slot != hash {
		*slot = hash
		return
	}
	c.byText.add(text, statements, len(text))
}

// match makes text the latest member, and returns its family if that has a template for it.
func (c *statementCache) match(text string) *family {
	if c.latest.literals = c.latest.literals[:0]; c.byText.entries[text].value != nil {
		return nil
	}
	c.latest.read(text)
	if f := c.byShape.entries[string(c.latest.shape)].value; f != nil && f.fits(c.latest.literals) {
		return f
	}
	return nil
}

// latestFamily founds the family of the latest member if need be.
func (c *statementCache) latestFamily(textBytes int) *family {
	f := c.byShape.entries[string(c.latest.shape)].value
	if f == nil {
		f = &family{varies: make([]bool, len(c.latest.literals))}
		c.byShape.add(string(c.latest.shape), f, textBytes)
	}
	return f
}
