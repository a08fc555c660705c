package exec

import (
	"github.com/pgflat/pgflat/exec/trigger"
	"github.com/pgflat/pgflat/internal/memory"
)

// heavyBytes is the memory of a statement after which the session drops its caches.
const heavyBytes = 64 * memory.Large

// settleMemory runs when the session goes idle. Plans and compiled expressions keep the last values
// that they have computed, which after a heavy statement may be huge.
func (s *Session) settleMemory() {
	s.env.Memory.Hold(s.env.Reserved()) // work that was abandoned may have reported last
	if s.env.Memory.End() < min(heavyBytes, s.env.MemoryLimit) {
		return
	}
	s.cache = statementCache{}
	s.calls.programs, s.calls.conversions, s.calls.triggers = nil, nil, trigger.Cache{}
	for _, st := range s.statements {
		if st.binding != nil {
			st.planned = planned{}
		}
	}
}

// keepOneMore fails if the server is crowded, and the session has many prepared statements and portals.
func (s *Session) keepOneMore(name string) error {
	const few = 64
	if name == "" || len(s.statements)+len(s.portals.byName) < few {
		return nil
	}
	return s.env.Keep()
}
