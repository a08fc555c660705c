package routine

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// into is an INTO clause; it has no targets if there is none.
type into struct {
	targets []target
	strict  bool
}

func (p *parser) into() into {
	strict := p.accept("strict")
	return into{p.targets(), strict}
}

func (in into) store(f *frame, result Result, atMostOne bool) error {
	switch {
	case result.Shape == nil:
		return pgerr.New(pgerr.SyntaxError, "INTO used with a command that cannot return data")
	case result.Rows == 0 && in.strict:
		return pgerr.New(pgerr.NoDataFound, "query returned no rows")
	case result.Rows > 1 && (in.strict || atMostOne):
		return pgerr.New(pgerr.TooManyRows, "query returned more than one row").
			WithHint("Make sure the query returns a single row, or use LIMIT 1.")
	}
	return f.assignRow(in.targets, f.row(result, 0))
}

// count notes how many rows a statement has processed, if it is of a kind that says.
func (f *frame) count(result Result) {
	if f.rowCount = max(result.Processed, 0); result.Processed >= 0 {
		f.setFound(result.Processed > 0)
	}
}

// embedded parses an ordinary SQL statement, from which it takes any INTO clause.
func (p *parser) embedded() step {
	var in into
	text, start := "", p.peek().Start
	for !p.at(";") {
		switch {
		case p.position == len(p.tokens):
			panic(p.syntaxError("unexpected end of function definition"))
		case !p.at("into") || p.ahead(-1).Is("insert") || p.ahead(-1).Is("merge"):
			p.position++
		case in.targets != nil:
			panic(p.syntaxError("INTO specified more than once"))
		default:
			text = p.text[start:p.peek().Start]
			p.position++
			in = p.into()
			start = p.peek().Start
		}
	}
	q := p.sql("", text+p.text[start:p.peek().Start], "SQL statement")
	p.noteEffects(q)
	writes, limit := q.node.GetSelectStmt() == nil, int64(1)
	if writes || in.strict {
		limit = 2
	}
	return func(f *frame) error {
		result, err := q.run(f, limit)
		if err != nil {
			return err
		}
		switch f.count(result); {
		case in.targets != nil:
			return in.store(f, result, writes)
		case result.Targets != nil:
			return f.takeOutputs(result)
		case result.Shape != nil:
			return noDestination(writes)
		}
		return nil
	}
}

func noDestination(writes bool) error {
	e := pgerr.New(pgerr.SyntaxError, "query has no destination for result data")
	if writes {
		return e
	}
	return e.WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
}

// takeOutputs assigns the variables that were passed for a procedure's OUT parameters.
func (f *frame) takeOutputs(result Result) error {
	for i, slot := range result.Targets {
		if slot < 0 || f.variables[slot].constant {
			return pgerr.New(pgerr.SyntaxError,
				`procedure parameter "%s" is an output parameter but corresponding argument is not writable`, result.Shape.Fields[i].Name)
		}
		if err := f.assign(target{slot: slot}, result.Columns[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) perform() step {
	q := p.sql("", "SELECT "+p.span(";"), "SQL statement")
	return func(f *frame) error {
		result, err := q.run(f, allRows)
		f.count(result)
		return err
	}
}

// rowSource returns the query of FOR, and the frame in which it runs.
type rowSource func(*frame) (*query, *frame, error)

// rowSource parses one up to stop.
func (p *parser) rowSource(stop string) rowSource {
	if p.accept("execute") {
		return p.dynamic(stop).soleQuery
	}
	q := p.sql("", p.span(stop), "SQL statement")
	p.noteEffects(q)
	return func(f *frame) (*query, *frame, error) { return q, f, nil }
}

// noteEffects takes note of what a statement may do besides reading.
func (p *parser) noteEffects(q *query) {
	if p.acts = p.acts || q.node.GetSelectStmt() == nil; q.node.GetCallStmt() != nil || q.node.GetDoStmt() != nil {
		p.commits++
	}
}

func (p *parser) diagnostics() step {
	stacked := p.accept("stacked")
	p.accept("current")
	p.expect("diagnostics")
	var targets []target
	var items []func(*frame) *types.Column
	for more := true; more; more = p.accept(",") {
		if targets = append(targets, p.target()); !p.accept(":=") {
			p.expect("=")
		}
		items = append(items, p.diagnosticsItem(stacked))
	}
	return func(f *frame) error {
		if stacked && f.caught == nil {
			return pgerr.New(pgerr.StackedDiagnosticsAccessedWithoutActiveHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
		}
		for i, t := range targets {
			if err := f.assign(t, items[i](f)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *parser) diagnosticsItem(stacked bool) func(*frame) *types.Column {
	name := p.peek().Name
	for _, field := range errorFields {
		if stacked && p.accept(field.item) {
			return func(f *frame) *types.Column { return types.Text.Column(*field.of(f.caught)) }
		}
	}
	switch {
	case !stacked && p.accept("row_count"):
		return func(f *frame) *types.Column { return types.Int8.Column(f.rowCount) }
	case !stacked && p.accept("pg_routine_oid"):
		return func(f *frame) *types.Column { return types.Int8.Column(int64(f.function.OID)) }
	case name == "pg_context":
		panic(pgerr.Unsupported("PG_CONTEXT"))
	}
	panic(p.syntaxError("unrecognized GET DIAGNOSTICS item"))
}
