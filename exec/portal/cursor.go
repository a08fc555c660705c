package portal

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/functions"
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

// Declare returns the portal for DECLARE, whose query st is. Open gives it its rows.
func Declare(stmt *pg.DeclareCursorStmt, st *statement.Statement) (*Portal, error) {
	has := func(options int32) bool { return stmt.Options&options == options }
	switch {
	case has(scrollCursor | noScrollCursor):
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(asensitiveCursor | insensitiveCursor):
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	case statement.Writes(st.Query):
		return nil, pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	}
	p := &Portal{Name: stmt.Portalname, Statement: st, scrolls: !has(noScrollCursor), holds: has(holdCursor)}
	if has(binaryCursor) {
		p.Formats = Formats{binaryFormat}
	}
	return p, nil
}

// Holds reports whether the portal is a cursor WITH HOLD.
func (p *Portal) Holds() bool { return p.holds }

// Open gives a declared cursor the result of its query.
func (p *Portal) Open(stmt *pg.DeclareCursorStmt, result Result) error {
	p.Result, p.started = result, true
	if locking := p.Rows.Plan.Locking; locking != 0 {
		if p.holds || stmt.Options&scrollCursor != 0 {
			return refuseLockingCursor(p.holds, locking)
		}
		p.scrolls, p.Rows.Runtime.Stepwise = false, true
	}
	return nil
}

func refuseLockingCursor(holds bool, locking expr.LockStrength) error {
	if holds {
		return pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR WITH HOLD ... %s is not supported", locking).
			WithDetail("Holdable cursors must be READ ONLY.")
	}
	return pgerr.New(pgerr.FeatureNotSupported, "DECLARE SCROLL CURSOR ... %s is not supported", locking).
		WithDetail("Scrollable cursors must be READ ONLY.")
}

// Fetch runs FETCH and MOVE.
func (s *Set) Fetch(stmt *pg.FetchStmt, starter Starter, env *functions.Env) (Result, error) {
	p, err := s.Find("cursor", stmt.Portalname)
	if err != nil {
		return Result{}, err
	}
	if p.Statement.Columns == nil || statement.QueryIn(p.Statement.Node) != p.Statement.Node {
		return Result{}, pgerr.Unsupported("FETCH from a portal that is not a query")
	}
	if err := p.acquire(); err != nil {
		return Result{}, err
	}
	if err := p.Start(starter); err != nil {
		return Result{}, err
	}
	if p.holds { // must not be computed once now and again at commit
		if err := p.Rows.Store(); err != nil {
			return Result{}, err
		}
	}
	if stmt.Ismove {
		moved, err := p.move(stmt, cursor.Discard)
		p.spent = err != nil
		return Result{Tag: WithCount("MOVE", moved)}, err
	}
	fetched := &cursor.Rows{Env: env}
	_, err = p.move(stmt, fetched.Add)
	p.spent = err != nil
	return Result{Tag: "FETCH", Counted: true, Rows: fetched.Cursor()}, err
}

// move passes the rows that stmt asks for to emit, and returns their number.
func (p *Portal) move(stmt *pg.FetchStmt, emit cursor.Sink) (int64, error) {
	count, c := stmt.HowMany, p.Rows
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
func (p *Portal) jump(offset int64, emit cursor.Sink) (int64, error) {
	last := int64(1)
	switch {
	case offset == 0 && !p.Rows.OnRow():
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
func (p *Portal) step(count int64, emit cursor.Sink) (int64, error) {
	switch {
	case count >= 0:
		return p.Rows.Forward(count, emit)
	case !p.scrolls:
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
			WithHint("Declare it with SCROLL option to enable backward scan.")
	}
	return p.Rows.Backward(-count, emit)
}
