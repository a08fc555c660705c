package routine

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// A cursor variable holds the name of one of the session's cursors. Each statement on it runs as the
// DECLARE, FETCH or CLOSE of SQL, so that a client can read a cursor that a function has opened.

// boundCursor is the query with which a cursor variable has been declared.
type boundCursor struct {
	query      *query
	options    int32
	parameters []int
	types      []typeSource // of the parameters
}

// noScroll is the bit of DeclareCursorStmt.Options that forbids moving backward.
const noScroll = 1 << 2

func (p *parser) scrolling() (options int32) {
	if p.accept("no", "scroll") {
		return noScroll
	}
	p.accept("scroll")
	return 0
}

// boundCursor parses a declaration from [NO] SCROLL or CURSOR on.
func (p *parser) boundCursor() *boundCursor {
	defer p.enter("", false)()
	c := &boundCursor{options: p.scrolling()}
	if p.expect("cursor"); p.accept("(") {
		for more := true; more; more = p.accept(",") {
			name := p.name()
			c.types, c.parameters = append(c.types, p.dataType(",", ")")), append(c.parameters, p.declare(name))
		}
		p.expect(")")
	}
	if !p.accept("is") {
		p.expect("for")
	}
	c.query = p.sql("", p.span(";"), "SQL statement")
	return c
}

// cursorArguments parses the arguments of a bound cursor, and returns the step that passes them.
func (p *parser) cursorArguments(v variable) step {
	c := v.cursor
	if given := p.at("("); given && c.parameters == nil {
		panic(pgerr.New(pgerr.SyntaxError, `cursor "%s" has no arguments`, v.name))
	} else if !given && c.parameters != nil {
		panic(pgerr.New(pgerr.SyntaxError, `cursor "%s" has arguments`, v.name))
	}
	arguments := make([]step, len(c.parameters))
	for i := range arguments {
		if !p.accept("(") && !p.accept(",") {
			panic(pgerr.New(pgerr.SyntaxError, `not enough arguments for cursor "%s"`, v.name))
		}
		if p.ahead(1).Is(":=") || p.ahead(1).Is("=>") {
			name := p.name()
			if i = slices.IndexFunc(c.parameters, func(slot int) bool { return p.variables[slot].name == name }); i < 0 {
				panic(pgerr.New(pgerr.SyntaxError, `cursor "%s" has no argument named "%s"`, v.name, name))
			}
			p.position++
		}
		if arguments[i] != nil {
			panic(pgerr.New(pgerr.SyntaxError, `value for parameter "%s" of cursor "%s" specified more than once`, p.variables[c.parameters[i]].name, v.name))
		}
		arguments[i] = assigning(target{slot: c.parameters[i]}, p.expression(",", ")"))
	}
	if c.parameters != nil && !p.accept(")") {
		panic(pgerr.New(pgerr.SyntaxError, `too many arguments for cursor "%s"`, v.name))
	}
	return func(f *frame) (err error) {
		for i, slot := range c.parameters {
			if f.types[slot], err = c.types[i](f); err != nil {
				return err
			}
			if err := arguments[i](f); err != nil {
				return err
			}
		}
		return nil
	}
}

// cursorRows parses what FOR iterates over if that is a bound cursor, or else returns nil.
func (p *parser) cursorRows() rowSource {
	slot, tokens := p.lookUp()
	if tokens == 0 || p.variables[slot].cursor == nil {
		return nil
	}
	p.position += tokens
	v := p.variables[slot]
	pass := p.cursorArguments(v)
	p.noteEffects(v.cursor.query)
	return func(f *frame) (*query, *frame, error) { return v.cursor.query, f, pass(f) }
}

func (p *parser) open() step {
	slot := p.variable()
	if v := p.variables[slot]; v.cursor != nil {
		pass := p.cursorArguments(v)
		return func(f *frame) error {
			if err := pass(f); err != nil {
				return err
			}
			return f.open(slot, v.cursor.options, v.cursor.query, f)
		}
	}
	options := p.scrolling()
	if p.expect("for"); !p.accept("execute") {
		q := p.sql("", p.span(";"), "SQL statement")
		return func(f *frame) error { return f.open(slot, options, q, f) }
	}
	d := p.dynamic(";")
	return func(f *frame) error {
		q, params, err := d.soleQuery(f)
		if err != nil {
			return err
		}
		return f.open(slot, options, q, params)
	}
}

// open opens the cursor of a variable on q, which sees the variables of params.
func (f *frame) open(slot int, options int32, q *query, params *frame) error {
	if q.node.GetSelectStmt() == nil {
		return pgerr.Unsupported("OPEN for a statement that is not SELECT")
	}
	if f.values[slot].IsNull(0) && f.values[slot].Type.Is(types.RefCursor) {
		overwrite(f.values[slot], f.host.CursorName())
	}
	name, err := f.cursorName(slot)
	if err != nil {
		return err
	}
	stmt := &pg.DeclareCursorStmt{Portalname: name, Options: options, Query: q.node}
	if err = q.prepare(params).Declare(&params.resolver, q.copies(params), stmt); err != nil && pgerr.From(err).Code == pgerr.DuplicateCursor {
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already in use`, name)
	}
	return err
}

func (f *frame) cursorName(slot int) (string, error) {
	switch value, name := f.values[slot], f.variables[slot].name; {
	case !value.Type.Is(types.RefCursor):
		return "", pgerr.New(pgerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, name)
	case value.IsNull(0):
		return "", pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, name)
	case types.Values[string](value)[0] == "":
		return "", pgerr.New(pgerr.InvalidCursorName, "invalid cursor name: must not be empty")
	default:
		return types.Values[string](value)[0], nil
	}
}

// movement is the direction of FETCH or MOVE. It goes as far as count says, or else steps.
type movement struct {
	direction pg.FetchDirection
	steps     int64
	count     *query
}

func (p *parser) movement() (m movement) {
	m = movement{direction: pg.FetchDirection_FETCH_FORWARD, steps: 1}
	if _, tokens := p.lookUp(); tokens > 0 && (p.ahead(tokens).Is("into") || p.ahead(tokens).Is(";")) {
		return m
	}
	counts := false
	switch {
	case p.accept("next"):
	case p.accept("prior"):
		m.steps = -1
	case p.accept("first"):
		m.direction = pg.FetchDirection_FETCH_ABSOLUTE
	case p.accept("last"):
		m.direction, m.steps = pg.FetchDirection_FETCH_ABSOLUTE, -1
	case p.accept("absolute"):
		m.direction, counts = pg.FetchDirection_FETCH_ABSOLUTE, true
	case p.accept("relative"):
		m.direction, counts = pg.FetchDirection_FETCH_RELATIVE, true
	case p.accept("backward"):
		m.direction, counts = pg.FetchDirection_FETCH_BACKWARD, true
	default:
		p.accept("forward")
		counts = true
	}
	if counts && p.accept("all") {
		m.steps = math.MaxInt64
	} else if counts && !p.at("from", "in") {
		m.count = p.expression("from", "in")
	}
	if !p.accept("from") {
		p.expect("in")
	}
	return m
}

func (m movement) passesOneRow() bool {
	return m.direction == pg.FetchDirection_FETCH_ABSOLUTE || m.direction == pg.FetchDirection_FETCH_RELATIVE || m.count == nil && m.steps <= 1
}

func (p *parser) fetch(isMove bool) step {
	m, slot := p.movement(), p.variable()
	var targets []target
	if !isMove {
		if p.expect("into"); !m.passesOneRow() {
			panic(pgerr.New(pgerr.FeatureNotSupported, "FETCH statement cannot return multiple rows"))
		}
		targets = p.targets()
	}
	return func(f *frame) (err error) {
		stmt := &pg.FetchStmt{Direction: m.direction, HowMany: m.steps, Ismove: isMove}
		if stmt.Portalname, err = f.cursorName(slot); err != nil {
			return err
		}
		if m.count != nil {
			count, valid, err := evaluate(f, m.count, types.Int4)
			if err != nil {
				return err
			}
			if stmt.HowMany = int64(count); !valid {
				return pgerr.New(pgerr.NullValueNotAllowed, "relative or absolute cursor position is null")
			}
		}
		row, count, err := f.host.Fetch(stmt)
		f.unsettle()
		if f.count(Result{Processed: count}); err != nil || isMove {
			return err
		}
		if count == 0 {
			row = f.nullRow(row.Type)
		}
		return f.assignRow(targets, row)
	}
}

func (p *parser) close() step {
	slot := p.variable()
	return func(f *frame) error {
		name, err := f.cursorName(slot)
		if err != nil {
			return err
		}
		return f.host.Close(name)
	}
}
