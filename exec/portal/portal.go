// Package portal keeps a session's executions of statements: the protocol's portals and SQL's cursors,
// which are one thing. It moves through their rows, and leaves it to a Starter to produce them.
//
// Invariants:
//   - A portal's statement starts at most once, however often rows are asked of it.
//   - A portal that is running or has failed refuses to run, so no function can re-enter its caller's.
//   - Serials only grow, so a savepoint needs one number to know which portals are younger.
package portal

import (
	"strconv"
	"time"

	"github.com/pgflat/pgflat/exec/cursor"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Portal is one execution of a statement.
type Portal struct {
	Name      string
	Statement *statement.Statement
	Params    []*types.Column
	Formats   Formats
	Created   time.Time
	Result

	serial  int // counts the session's portals
	started bool
	// spent is set while the portal runs, and stays set if it fails or has no rows to return.
	spent          bool
	scrolls, holds bool
	fetched        *fetched
}

// Result is the outcome of a statement.
type Result struct {
	Rows    *cursor.Cursor // nil if it returns none
	Tag     string
	Counted bool // the tag lacks the number of rows
}

// Close gives up the rows.
func (r *Result) Close() {
	if r.Rows != nil {
		r.Rows.Close()
	}
}

// WithCount returns a command tag that ends in a number of rows.
func WithCount(tag string, count int64) string { return tag + " " + strconv.FormatInt(count, 10) }

// Starter runs a portal's statement as far as its first row, or to its end if it returns none.
type Starter interface {
	Start(p *Portal) (Result, error)
}

// Start starts the portal, unless that has been done.
func (p *Portal) Start(starter Starter) (err error) {
	if !p.started {
		p.started = true
		p.Result, err = starter.Start(p)
	}
	return err
}

// acquire marks the portal as running, unless it cannot run.
func (p *Portal) acquire() error {
	if p.spent {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.Name)
	}
	p.spent = true
	return nil
}

// Deliver passes up to limit rows to emit, and returns the command tag unless more may follow.
func (p *Portal) Deliver(starter Starter, limit int64, emit cursor.Sink) (tag string, suspended bool, err error) {
	if err := p.acquire(); err != nil {
		return "", false, err
	}
	if err := p.Start(starter); err != nil || p.Rows == nil {
		return p.Tag, false, err
	}
	sent, err := p.Rows.Forward(limit, emit)
	if err != nil {
		return "", false, err
	}
	if p.spent = false; p.Counted {
		return WithCount(p.Tag, sent), !p.Rows.PastEnd(), nil
	}
	return p.Tag, !p.Rows.PastEnd(), nil
}
