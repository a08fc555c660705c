package exec

import (
	"slices"
	"time"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// portal is one execution of a statement. A cursor that DECLARE makes is a portal too.
type portal struct {
	name    string
	stmt    *statement
	params  []*types.Column
	formats Formats
	serial  int // counts the session's portals
	created time.Time

	started bool
	// spent is set while the portal runs, and stays set if it fails or has no rows to return.
	spent bool
	result

	scrolls, holds bool
}

// result is the outcome of a statement.
type result struct {
	rows    *cursor.Cursor // nil if it returns none
	tag     string
	counted bool // the tag lacks the number of rows
}

func (r *result) close() {
	if r.rows != nil {
		r.rows.Close()
	}
}

// acquire marks the portal as running, unless it cannot run.
func (p *portal) acquire() error {
	if p.spent {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.name)
	}
	p.spent = true
	return nil
}

// start runs the portal's statement as far as its first row, unless that has been done.
func (s *Session) start(p *portal) (err error) {
	if !p.started {
		p.started = true
		p.result, err = s.run(p)
	}
	return err
}

// deliver sends the client up to limit rows of the portal, and returns the command tag unless more
// may follow.
func (s *Session) deliver(p *portal, limit int64) (tag string, suspended bool, err error) {
	if err := p.acquire(); err != nil {
		return "", false, err
	}
	if err := s.start(p); err != nil || p.rows == nil {
		return p.tag, false, err
	}
	sent, err := p.rows.Forward(limit, func(batch *types.Batch) error { return s.client.Rows(&s.codec, batch, p.formats) })
	if err != nil {
		return "", false, err
	}
	if p.spent = false; p.counted {
		return withCount(p.tag, sent), !p.rows.PastEnd(), nil
	}
	return p.tag, !p.rows.PastEnd(), nil
}

// portals is the portals of a session.
type portals struct {
	byName map[string]*portal
	opened int // the serial of the newest
	// active has the plans that are computing rows, outermost first.
	active []*operator.Runtime
}

// add replaces the unnamed portal, but no other.
func (ps *portals) add(p *portal, limit int) error {
	if p.name != "" && ps.byName[p.name] != nil {
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, p.name)
	}
	if err := checkRoom(p.name, len(ps.byName), limit, "portals", "pgflat.max_portals"); err != nil {
		return err
	}
	ps.close(p.name)
	ps.opened++
	p.serial, ps.byName[p.name] = ps.opened, p
	return nil
}

// find takes the word by which the client knows a portal.
func (ps *portals) find(kind, name string) (*portal, error) {
	if p := ps.byName[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, kind, name)
}

// isRunning reports whether the current statement stands in a function that the portal has called.
func (ps *portals) isRunning(p *portal) bool {
	return p.rows != nil && slices.Contains(ps.active, p.rows.Runtime)
}

func (ps *portals) close(name string) {
	if p := ps.byName[name]; p != nil {
		delete(ps.byName, name)
		p.close()
	}
}

// closeSince closes the portals that were opened after the one with that serial.
func (ps *portals) closeSince(serial int) {
	for name, p := range ps.byName {
		if p.serial > serial {
			ps.close(name)
		}
	}
}

// outliveTransaction is closeSince for a commit, which cursors WITH HOLD survive.
func (ps *portals) outliveTransaction(serial int) error {
	for name, p := range ps.byName {
		switch {
		case p.serial <= serial:
		case !p.holds || p.spent:
			ps.close(name)
		default:
			if err := p.rows.Hold(); err != nil {
				return err
			}
		}
	}
	return nil
}
