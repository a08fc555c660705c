package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/sql/plan"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Many drivers write values into the text, so that no two queries are the same. A template is such a
// query with parameters for the literals that vary, bound and planned once. It stands in only where
// no client can tell: on any doubt or error before it runs, the text is parsed as it came.

// maxTemplateText leaves out bulk inserts, whose fixed cost does not matter.
const maxTemplateText = 64 << 10

// family is the queries that differ only in the values of their literals.
type family struct {
	sample []parse.Literal // of an earlier member
	varies []bool
	// refused is set if some literal that varies means more than its value, as in ORDER BY 2.
	refused bool

	template *statement // nil until two members have run, and once it is outdated
	// folded are the parts that the planner would have computed from the literals, and so might fail.
	folded []*eval.Formula
}

// member is the text of a query, taken apart.
type member struct {
	shape    []byte // the text, with each literal's type in its place
	literals []parse.Literal
}

func (m *member) read(text string) {
	m.shape, m.literals = m.shape[:0], m.literals[:0]
	if len(text) > maxTemplateText || strings.IndexByte(text, 0) >= 0 {
		return
	}
	from := 0
	for literal := range parse.Literals(text) {
		m.shape = append(append(append(m.shape, text[from:literal.Start]...), 0), literal.Type.Name...)
		m.shape, m.literals, from = append(m.shape, 0), append(m.literals, literal), literal.End()
	}
	m.shape = append(m.shape, text[from:]...)
}

// fits reports whether the family's template covers a member.
func (f *family) fits(literals []parse.Literal) bool {
	if f.template == nil {
		return false
	}
	for i, literal := range literals {
		if !f.varies[i] && literal.Text != f.sample[i].Text {
			return false
		}
	}
	return true
}

// fromTemplate returns a portal for the latest member, or nil if it must run as it came.
func (s *Session) fromTemplate(f *family) (*portal, error) {
	if !s.stillHolds(f.template) {
		f.template, f.sample = nil, nil
		return nil, nil
	}
	p := &portal{stmt: f.template, params: make([]*types.Column, 0, len(f.template.params))}
	for i, literal := range s.cache.latest.literals {
		if f.varies[i] {
			param := f.template.params[len(p.params)].NewColumn(1)
			if p.params = append(p.params, param); s.decodeParam(param, []byte(literal.Value()), false) != nil {
				return nil, nil //nolint:nilerr // the text fails too, and has the position
			}
		}
	}
	for _, part := range f.folded {
		if part.Apply(p.params, types.FirstRows(1), func(*types.Column) {}) != nil {
			return nil, nil //nolint:nilerr // the planner decides whether this fails the text
		}
	}
	if err := s.lock(f.template.binding); err != nil || !s.stillHolds(f.template) {
		return nil, err
	}
	return p, nil
}

// learn takes note of the latest member, which has just run as st.
func (s *Session) learn(st *statement) {
	m := &s.cache.latest
	if len(m.literals) == 0 || queryIn(st.node) != st.node || st.query == nil || st.node.GetCallStmt() != nil || !s.stillHolds(st) {
		return
	}
	f := s.cache.latestFamily(len(st.text))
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
		f.refused = !s.makeTemplate(f, st)
	}
}

// makeTemplate reports whether the sample, which st is, means the same with parameters.
func (s *Session) makeTemplate(f *family, st *statement) bool {
	f.template = nil
	var text strings.Builder
	var lifted []parse.Literal
	var declared []types.OID
	from := 0
	for i, literal := range f.sample {
		if f.varies[i] {
			lifted, declared = append(lifted, literal), append(declared, literal.Type.OID)
			fmt.Fprintf(&text, "%s $%d", st.text[from:literal.Start], len(lifted))
			from = literal.End()
		}
	}
	parsed, err := parse.SQL(text.String() + st.text[from:])
	if err != nil || len(parsed) != 1 {
		return false
	}
	b, err := s.bindOnce(declared, func(binder *bind.Binder) (*expr.Query, error) { return binder.Query(parsed[0].Node) })
	if err != nil || b.readsClock || !slices.Equal(b.columns, st.columns) || !areValues(st, lifted, b) {
		return false
	}
	folded, decides := foldedParts(b.query)
	if decides || s.replan(st.security, b, s.snapshot()) != nil || len(b.sizes) > 0 && (joinsMany(st.plan) || joinsMany(b.plan)) {
		return false
	}
	f.template, f.folded = &statement{node: parsed[0].Node, declared: declared, binding: b}, nil
	for _, part := range folded {
		f.folded = append(f.folded, eval.NewFormula(&s.env, part))
	}
	return true
}

// areValues reports whether the binder made each literal of st a constant, where the template has a
// parameter of the same type.
func areValues(st *statement, literals []parse.Literal, template *binding) bool {
	values, constants := valuesIn(st.query), map[int][]*types.Type{} // by offset
	for _, e := range values {
		constants[int(e.Position)-1] = append(constants[int(e.Position)-1], e.Type)
	}
	// An offset alone could be that of a constant in some stored definition.
	if len(values) != len(valuesIn(template.query)) {
		return false
	}
	for i, literal := range literals {
		found := constants[literal.Start]
		if found == nil && !literal.Type.Is(types.Unknown) && st.text[literal.Start-1] == '-' {
			found = constants[literal.Start-1]
		}
		// What the numbers of an interval mean depends on the fields of its type, which a parameter ignores.
		wanted := template.params[i]
		if found == nil || wanted.Category == types.TimespanCategory || slices.ContainsFunc(found, func(t *types.Type) bool { return !t.Is(wanted) }) {
			return false
		}
	}
	return true
}

// valuesIn returns the constants and parameters of a query.
func valuesIn(q *expr.Query) (values []*expr.Expr) {
	tree.Walk(q, func(place any) bool {
		if e, ok := place.(*expr.Expr); ok && (e.Kind == expr.Const || e.Kind == expr.Param) {
			values = append(values, e)
		}
		return true
	})
	return values
}

// foldedParts returns the largest expressions that compute a constant from parameters, and whether
// one is a condition: folding that could have removed a part that fails.
func foldedParts(q *expr.Query) (parts []*expr.Expr, decides bool) {
	tree.Walk(q, func(place any) bool {
		e, ok := place.(*expr.Expr)
		if !ok || !plan.FoldsGivenParams(e) {
			return true
		}
		if e.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Param }) {
			if decides = decides || e.Type.Is(types.Bool); e.Kind != expr.Param {
				parts = append(parts, e)
			}
		}
		return false
	})
	return parts, decides
}

// joinsMany reports whether a plan joins so many rows that knowing the values may be worth planning anew.
// That never goes for system relations alone, of whose values the planner knows nothing.
func joinsMany(p *plan.Plan) (many bool) {
	large := func(n plan.Node) bool { return n.Info().Rows > types.BatchSize }
	tree.Walk(p, func(place any) bool {
		switch node := place.(type) {
		case *plan.Join:
			many = many || large(node.Left) || large(node.Right)
		case *plan.Apply:
			many = many || large(node.Left)
		case *catalog.Table:
			return false
		}
		return !many
	})
	return many
}
