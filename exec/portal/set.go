package portal

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/operator"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/pgcatalog"
)

// Set is the portals of a session.
type Set struct {
	// Active has the plans that are computing rows, outermost first.
	Active []*operator.Runtime

	byName map[string]*Portal
	opened int
}

// NewSet returns an empty set.
func NewSet() *Set { return &Set{byName: map[string]*Portal{}} }

// Len returns the number of open portals.
func (s *Set) Len() int { return len(s.byName) }

// Opened returns the serial of the newest portal.
func (s *Set) Opened() int { return s.opened }

// Get returns the portal with a name, or nil.
func (s *Set) Get(name string) *Portal { return s.byName[name] }

// Add replaces the unnamed portal, but no other.
func (s *Set) Add(p *Portal, limit int) error {
	if p.Name != "" && s.byName[p.Name] != nil {
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, p.Name)
	}
	if err := statement.CheckRoom(p.Name, len(s.byName), limit, "portals", "pgflat.max_portals"); err != nil {
		return err
	}
	s.Close(p.Name)
	s.opened++
	p.serial, s.byName[p.Name] = s.opened, p
	return nil
}

// Find takes the word by which the client knows a portal.
func (s *Set) Find(kind, name string) (*Portal, error) {
	if p := s.byName[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, kind, name)
}

// isRunning reports whether the current statement stands in a function that the portal has called.
func (s *Set) isRunning(p *Portal) bool {
	return p.Rows != nil && slices.Contains(s.Active, p.Rows.Runtime)
}

// Close closes a portal, if it exists.
func (s *Set) Close(name string) {
	if p := s.byName[name]; p != nil {
		delete(s.byName, name)
		p.Close()
	}
}

// CloseSince closes the portals that were opened after the one with that serial.
func (s *Set) CloseSince(serial int) {
	for name, p := range s.byName {
		if p.serial > serial {
			s.Close(name)
		}
	}
}

// OutliveTransaction is CloseSince for a commit, which cursors WITH HOLD survive.
func (s *Set) OutliveTransaction(serial int) error {
	for name, p := range s.byName {
		switch {
		case p.serial <= serial:
		case !p.holds || p.spent:
			s.Close(name)
		default:
			if err := p.Rows.Hold(); err != nil {
				return err
			}
		}
	}
	return nil
}

// CloseCursor runs CLOSE.
func (s *Set) CloseCursor(stmt *pg.ClosePortalStmt) (tag string, err error) {
	if stmt.Portalname == "" {
		for name, p := range s.byName {
			if !s.isRunning(p) {
				s.Close(name)
			}
		}
		return "CLOSE CURSOR ALL", nil
	}
	p, err := s.Find("cursor", stmt.Portalname)
	if err == nil && s.isRunning(p) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, p.Name)
	}
	s.Close(stmt.Portalname)
	return "CLOSE CURSOR", err
}

// Intents returns the relations of running statements and of cursors that have more to read.
func (s *Set) Intents() (all []bind.Intent) {
	for _, runtime := range s.Active {
		all = append(all, runtime.Intents...)
	}
	for _, p := range s.byName {
		if p.Rows != nil && p.Rows.Runtime != nil && !p.Rows.PastEnd() {
			all = append(all, p.Rows.Runtime.Intents...)
		}
	}
	return all
}

// List returns the rows of pg_cursors.
func (s *Set) List() (all []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		if p := s.byName[name]; name != "" {
			all = append(all, pgcatalog.Cursor{
				Name: name, Text: p.Statement.Text, Created: p.Created, Holds: p.holds, Binary: p.Formats.Binary(0), Scrolls: p.scrolls,
			})
		}
	}
	return all
}
