package routine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/parse"
)

// dynamic is EXECUTE's text and its USING list.
type dynamic struct {
	text  *query
	using []*query

	// Recent short texts keep their plans, if they are one statement: a first may change what a second means.
	recent []parsed
}

type parsed struct {
	text  string
	query *query
}

const longestKeptText, mostKeptTexts = 4 << 10, 16

func (p *parser) execute() step {
	d, in := &dynamic{text: p.expression("into", "using", ";")}, into{}
	p.acts, p.commits = true, p.commits+1
	for !p.at(";") {
		if in.targets == nil && p.accept("into") {
			in = p.into()
		} else {
			p.expect("using")
			d.using = p.expressions("into", ";")
		}
	}
	return func(f *frame) error {
		result, err := d.run(f)
		f.unsettle()
		if f.rowCount = max(result.Processed, 0); err != nil || in.targets == nil {
			return err
		}
		return in.store(f, result, false)
	}
}

// dynamic parses what follows EXECUTE where INTO cannot, up to stop.
func (p *parser) dynamic(stop string) *dynamic {
	d := &dynamic{text: p.expression("using", stop)}
	if p.acts = true; p.accept("using") {
		d.using = p.expressions(stop)
	}
	return d
}

// run returns the result of the last statement.
func (d *dynamic) run(f *frame) (result Result, err error) {
	text, err := d.evaluate(f)
	if err != nil {
		return result, err
	}
	isAllText := d.using == nil && f.tables == tableNames{} && d.kept(text) == nil
	if isAllText {
		if result, ran, err := f.host.RunAlike(text); err != nil {
			return result, within(err, contextOf(text))
		} else if ran {
			return result, nil
		}
	}
	queries, params, err := d.prepare(f, text)
	for i := 0; err == nil && i < len(queries); i++ {
		result, err = queries[i].run(params, allRows)
	}
	if err == nil && len(queries) > 0 && isSelectInto(queries[len(queries)-1].node) {
		err = pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
			WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
	}
	if isAllText && err == nil && len(queries) == 1 {
		queries[0].statement.Exemplify(text)
	}
	return result, err
}

func isSelectInto(node *pg.Node) bool {
	return node.GetSelectStmt().GetIntoClause() != nil || node.GetCreateTableAsStmt().GetIsSelectInto()
}

// soleQuery is a rowSource.
func (d *dynamic) soleQuery(f *frame) (*query, *frame, error) {
	text, err := d.evaluate(f)
	if err != nil {
		return nil, nil, err
	}
	queries, params, err := d.prepare(f, text)
	switch {
	case err != nil:
		return nil, nil, err
	case len(queries) != 1:
		return nil, nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	return queries[0], params, nil
}

func (d *dynamic) evaluate(f *frame) (string, error) {
	text, valid, err := d.text.text(f)
	if err == nil && !valid {
		err = pgerr.New(pgerr.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	return text, err
}

// prepare returns the statements, and the frame in which they run. It has the USING list as $1, $2, ...,
// any transition tables, and no names.
func (d *dynamic) prepare(f *frame, text string) (queries []*query, params *frame, err error) {
	params = (&Program{variables: make([]variable, len(d.using))}).newFrame(f.host, nil)
	for i, q := range d.using {
		if params.values[i], err = q.value(f); err != nil {
			return nil, nil, err
		}
	}
	params.tables, params.values = f.tables, append(params.values, f.values[len(f.variables):]...)
	queries, err = d.parse(text)
	return queries, params, err
}

// kept returns the statement of a recent text, or nil.
func (d *dynamic) kept(text string) *query {
	i := slices.IndexFunc(d.recent, func(p parsed) bool {
		return p.text == text && (p.query.statement == nil || p.query.statement.IsFresh())
	})
	if i < 0 {
		return nil
	}
	return d.recent[i].query
}

func (d *dynamic) parse(text string) (queries []*query, err error) {
	if q := d.kept(text); q != nil {
		return []*query{q}, nil
	}
	names := &scope{}
	for i := range d.using {
		names.numbered = append(names.numbered, i)
	}
	statements, err := parse.SQL(text)
	for _, statement := range statements {
		queries = append(queries, &query{node: statement.Node, context: contextOf(text), scope: names})
	}
	if len(queries) == 1 && len(text) <= longestKeptText {
		d.recent = slices.Insert(d.recent[:min(len(d.recent), mostKeptTexts-1)], 0, parsed{text, queries[0]})
	}
	return queries, err
}

func contextOf(text string) string { return `SQL statement "` + text + `"` }
