// Package template spares queries that differ only in their literals from being parsed and planned.
//
// Many drivers write values into the text, so that no two queries are the same. A template is such a
// query with parameters for the literals that vary, bound and planned once.
//
// Invariants:
//   - A template stands in only where no client can tell: on any doubt or error before it runs, the
//     text is parsed as it came.
//   - A template is made only from a query that has just run, and only if the binder makes the same
//     of both, with a parameter of the same type in the place of each constant.
package template

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/portal"
	"github.com/pgflat/pgflat/exec/query"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/exec/transaction"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
)

// Cache is the templates of one session.
type Cache struct {
	byShape statement.ByText[*family]
	latest  member // the simple query that is running

	tx     *transaction.Transaction
	runner *query.Runner
	env    *functions.Env
}

// New returns an empty cache.
func New(tx *transaction.Transaction, runner *query.Runner, env *functions.Env) *Cache {
	return &Cache{tx: tx, runner: runner, env: env}
}

// Forget empties the cache.
func (c *Cache) Forget() { c.byShape, c.latest = statement.ByText[*family]{}, member{} }

// Match takes the text of each simple query, and reports whether a template covers it.
func (c *Cache) Match(text string) bool {
	core, start := text, 0
	if len(text) <= maxTemplateText {
		core, start = parse.Core(text)
	}
	if c.latest.literals = c.latest.literals[:0]; c.runner.Cache.Has(core, start) {
		return false
	}
	return c.match(core, start)
}

// MatchPart is Match for one of several statements in a text, as in a script of inserts.
func (c *Cache) MatchPart(st *statement.Statement) bool {
	if c.latest.literals = c.latest.literals[:0]; st.Binding != nil || statement.QueryIn(st.Node) != st.Node {
		return false
	}
	return c.match(strings.Clone(st.Text[st.Start:st.End]), st.Start) // a family must not keep the whole script
}

func (c *Cache) match(text string, start int) bool {
	c.latest.read(text, start)
	c.latest.family = c.byShape.GetBytes(c.latest.shape)
	return c.latest.family != nil && c.latest.family.fits(c.latest.literals)
}

// Portal enters the transaction, and returns a portal for the text that has matched, or nil if that
// must run as it came.
func (c *Cache) Portal() (*portal.Portal, error) {
	f := c.latest.family
	if err := c.tx.Enter(f.template.Node); err != nil {
		return nil, err
	}
	if !c.runner.StillHolds(f.template) {
		f.template, f.sample = nil, nil
		return nil, nil
	}
	p := &portal.Portal{Statement: f.template, Params: make([]*types.Column, 0, len(f.template.Params))}
	for i, literal := range c.latest.literals {
		if f.varies[i] {
			param := f.template.Params[len(p.Params)].NewColumn(1)
			if p.Params = append(p.Params, param); portal.DecodeParam(c.env.Context, param, []byte(literal.Value()), false) != nil {
				return nil, nil //nolint:nilerr // the text fails too, and has the position
			}
		}
	}
	for _, part := range f.folded {
		if part.Apply(p.Params, types.FirstRows(1), func(*types.Column) {}) != nil {
			return nil, nil //nolint:nilerr // the planner decides whether this fails the text
		}
	}
	if err := c.tx.Lock(f.template.Binding); err != nil || !c.runner.StillHolds(f.template) {
		return nil, err
	}
	return p, nil
}

// Learn takes note of the latest member, which has just run as st.
func (c *Cache) Learn(st *statement.Statement) {
	m := &c.latest
	if len(m.literals) == 0 || !st.IsPlainQuery() || !c.runner.StillHolds(st) {
		return
	}
	f := m.family
	if f == nil {
		f = &family{varies: make([]bool, len(m.literals))}
		c.byShape.Add(string(m.shape), f, len(m.text))
	}
	if f.refused || f.fits(m.literals) {
		return
	}
	changed := false
	for i, literal := range f.sample {
		if literal.Text != m.literals[i].Text {
			f.varies[i], changed = true, true
		}
	}
	if f.sample = slices.Clone(m.literals); changed {
		f.refused = !c.makeTemplate(f, st)
	}
}

// makeTemplate reports whether the sample, which st is, means the same with parameters.
func (c *Cache) makeTemplate(f *family, st *statement.Statement) bool {
	f.template = nil
	var text strings.Builder
	var lifted []parse.Literal
	var declared []types.OID
	from := 0
	for i, literal := range f.sample {
		if f.varies[i] {
			lifted, declared = append(lifted, literal), append(declared, literal.Type.OID)
			fmt.Fprintf(&text, "%s $%d", c.latest.text[from:literal.Start], len(lifted))
			from = literal.End()
		}
	}
	parsed, err := parse.SQL(text.String() + c.latest.text[from:])
	if err != nil || len(parsed) != 1 {
		return false
	}
	b, err := c.runner.BindUnlocked(declared, func(binder *bind.Binder) (*expr.Query, error) { return binder.Query(parsed[0].Node) })
	if err != nil || b.ReadsClock || !slices.Equal(b.Columns, st.Columns) || !areValues(st, c.latest.start, lifted, b) {
		return false
	}
	folded, decides := foldedParts(b.Query)
	if decides || c.runner.Replan(st.Security, b, c.tx.Snapshot(), nil) != nil {
		return false
	}
	f.template, f.folded = &statement.Statement{Node: parsed[0].Node, Declared: declared, Binding: b}, nil
	for _, part := range folded {
		f.folded = append(f.folded, eval.NewFormula(c.env, part))
	}
	return true
}
