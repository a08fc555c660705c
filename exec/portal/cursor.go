package portal

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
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
	p, err := s.ready(stmt.Portalname, starter)
	if err != nil {
		return Result{}, err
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

// FetchRow is Fetch for at most one row, and returns the count. The row has only its type if there is none.
func (s *Set) FetchRow(stmt *pg.FetchStmt, starter Starter) (row types.Row, count int64, err error) {
	p, err := s.ready(stmt.Portalname, starter)
	if err != nil {
		return row, 0, err
	}
	if p.fetched == nil {
		p.fetched = &fetched{last: types.Row{Type: types.RecordOf(statement.Fields(p.Statement.Columns))}}
		p.fetched.sink = p.fetched.add
	}
	if stmt.Ismove {
		count, err = p.move(stmt, cursor.Discard)
	} else if count, err = p.move(stmt, p.fetched.sink); count > 0 {
		row = p.fetched.last
	}
	row.Type, p.spent = p.fetched.last.Type, err != nil
	return row, count, err
}

// fetched has the latest rows of FetchRow, several of which share columns that only grow.
type fetched struct {
	last types.Row
	sink cursor.Sink
}

func (f *fetched) add(batch *types.Batch) error {
	const sharing = 16
	if f.last.Index++; f.last.Columns == nil || f.last.Index == sharing {
		f.last.Columns, f.last.Index = make([]*types.Column, len(batch.Columns)), 0
		for i, field := range f.last.Type.Fields {
			f.last.Columns[i] = field.Type.NewColumn(sharing)
		}
	}
	for i, column := range f.last.Columns {
		column.AppendRows(batch.Columns[i], batch.Rows)
	}
	return nil
}

// ready returns a cursor that has been started and acquired.
func (s *Set) ready(name string, starter Starter) (*Portal, error) {
	p, err := s.Find("cursor", name)
	if err != nil {
		return nil, err
	}
	if p.Statement.Columns == nil || statement.QueryIn(p.Statement.Node) != p.Statement.Node {
		return nil, pgerr.Unsupported("FETCH from a portal that is not a query")
	}
	if err := p.acquire(); err != nil {
		return nil, err
	}
	if err := p.Start(starter); err != nil || !p.holds {
		return p, err
	}
	return p, p.Rows.Store() // or it would be computed once now and again at commit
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
