package exec

import (
	"time"

	"github.com/pgflat/pgflat/internal/detach"
	"github.com/pgflat/pgflat/internal/types"
)

// parse returns the statements of a client's text. The parser cannot poll, so it reads a long text,
// which no cache would keep, beside the session.
func (s *Session) parse(text string, declared []types.OID) ([]*statement, error) {
	if len(text) <= cacheBytes {
		return s.cache.parse(text, declared)
	}
	outer, start := s.env.Ctx, time.Now()
	defer func() { s.env.Ctx, s.interrupter.parsing = outer, time.Since(start) }()
	defer s.startTimeout()()
	return detach.Run(s.env.Ctx, func() ([]*statement, error) { return new(statementCache).parse(text, declared) })
}
