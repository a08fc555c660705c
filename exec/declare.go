package exec

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
)

// The bits of DeclareCursorStmt.Options.
const (
	binaryCursor = 1 << iota
	scrollCursor
	noScrollCursor
	insensitiveCursor
	asensitiveCursor
	holdCursor
)

// declare opens a cursor on the query, and with the parameters, of the portal that runs DECLARE.
func (s *Session) declare(stmt *pg.DeclareCursorStmt, declaring *portal) (err error) {
	has := func(options int32) bool { return stmt.Options&options == options }
	switch {
	case has(scrollCursor | noScrollCursor):
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(asensitiveCursor | insensitiveCursor):
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	case writes(declaring.stmt.query):
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case !has(holdCursor) && !s.inBlock():
		return needsBlock("DECLARE CURSOR")
	}
	p := &portal{
		name: stmt.Portalname, stmt: &statement{text: s.text, node: stmt.Query, binding: declaring.stmt.binding},
		created: s.env.StatementStart, started: true, scrolls: !has(noScrollCursor), holds: has(holdCursor),
	}
	if has(binaryCursor) {
		p.formats = Formats{binaryFormat}
	}
	if p.result, err = s.runQuery(p.stmt.binding, declaring.params); err != nil {
		return err
	}
	if locking := p.rows.Plan.Locking; locking != 0 {
		if has(holdCursor) || has(scrollCursor) {
			return refuseLockingCursor(has(holdCursor), locking)
		}
		p.scrolls, p.rows.Runtime.Stepwise = false, true
	}
	if err := s.keepOneMore(p.name); err != nil {
		return err
	}
	return s.portals.add(p, s.engine.defaults.Server.MaxPortals)
}

func refuseLockingCursor(holds bool, locking expr.LockStrength) error {
	if holds {
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR WITH HOLD ... %s is not supported", locking).
			WithDetail("Holdable cursors must be READ ONLY.")
	}
	return pgerr.New(pgerr.FeatureNotSupported, "DECLARE SCROLL CURSOR ... %s is not supported", locking).
		WithDetail("Scrollable cursors must be READ ONLY.")
}

func (s *Session) closeCursor(stmt *pg.ClosePortalStmt) (tag string, err error) {
	if stmt.Portalname == "" {
		for name, p := range s.portals.byName {
			if !s.portals.isRunning(p) {
				s.portals.close(name)
			}
		}
		return "CLOSE CURSOR ALL", nil
	}
	p, err := s.portals.find("cursor", stmt.Portalname)
	if err == nil && s.portals.isRunning(p) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, p.name)
	}
	s.portals.close(stmt.Portalname)
	return "CLOSE CURSOR", err
}

// fetch runs FETCH and MOVE.
func (s *Session) fetch(stmt *pg.FetchStmt) (result, error) {
	p, err := s.portals.find("cursor", stmt.Portalname)
	if err != nil {
		return result{}, err
	}
	if p.stmt.columns == nil || queryIn(p.stmt.node) != p.stmt.node {
		return result{}, pgerr.Unsupported("FETCH from a portal that is not a query")
	}
	if err := p.acquire(); err != nil {
		return result{}, err
	}
	if err := s.start(p); err != nil {
		return result{}, err
	}
	if p.holds { // must not be computed once now and again at commit
		if err := p.rows.Store(); err != nil {
			return result{}, err
		}
	}
	if stmt.Ismove {
		moved, err := p.move(stmt, cursor.Discard)
		p.spent = err != nil
		return result{tag: withCount("MOVE", moved)}, err
	}
	fetched := &cursor.Rows{Env: &s.env}
	_, err = p.move(stmt, fetched.Add)
	p.spent = err != nil
	return result{tag: "FETCH", counted: true, rows: fetched.Cursor()}, err
}

// move passes the rows that stmt asks for to emit, and returns their number.
func (p *portal) move(stmt *pg.FetchStmt, emit cursor.Sink) (int64, error) {
	count, c := stmt.HowMany, p.rows
	switch {
	case stmt.Direction == pg.FetchDirection_FETCH_ABSOLUTE && count < 0:
		if _, err := c.Forward(cursor.All, cursor.Discard); err != nil {
			return 0, err
		}
		return p.jump(count, emit)
	case stmt.Direction == pg.FetchDirection_FETCH_ABSOLUTE:
		if count == 0 && c.Position() == 0 {
			return 0, nil
		}
		return p.jump(count-c.Position(), emit)
	case count == 0 && stmt.Ismove && c.OnRow():
		return 1, nil
	case count == 0 || stmt.Direction == pg.FetchDirection_FETCH_RELATIVE:
		return p.jump(count, emit)
	case stmt.Direction == pg.FetchDirection_FETCH_BACKWARD:
		count = -count
	}
	return p.step(count, emit)
}

// jump passes only the row at an offset from the current one.
func (p *portal) jump(offset int64, emit cursor.Sink) (int64, error) {
	last := int64(1)
	switch {
	case offset == 0 && !p.rows.OnRow():
		return 0, nil
	case offset < 0:
		last = -1
	}
	if _, err := p.step(offset-last, cursor.Discard); err != nil {
		return 0, err
	}
	return p.step(last, emit)
}

// step moves over count rows, backward if that is negative.
func (p *portal) step(count int64, emit cursor.Sink) (int64, error) {
	switch {
	case count >= 0:
		return p.rows.Forward(count, emit)
	case !p.scrolls:
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	return p.rows.Backward(-count, emit)
}
