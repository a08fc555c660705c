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
	byText map[string][]*statement
	bytes  int
	seen   [256]uint64 // hashes of recent texts
}

// parse returns the statements of text, with the given types for their parameters.
func (c *statementCache) parse(text string, declared []types.OID) ([]*statement, error) {
	statements, cached := c.byText[text]
	if cached {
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

func entrySize(text string) int { return max(len(text), entryBytes) }

func (c *statementCache) offer(text string, statements []*statement) {
	if entrySize(text) > cacheBytes {
		return
	}
	hash := maphash.String(cacheSeed, text)
	if slot := &c.seen[hash%uint64(len(c.seen))]; *slot != hash {
		*slot = hash
		return
	}
	c.bytes += entrySize(text)
	for victim := range c.byText { // a map's order is random enough
		if c.bytes <= cacheBytes {
			break
		}
		delete(c.byText, victim)
		c.bytes -= entrySize(victim)
	}
	if c.byText == nil {
		c.byText = map[string][]*statement{}
	}
	c.byText[text] = statements
}
