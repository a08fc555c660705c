package template

import (
	"strings"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/sql/parse"
)

// maxTemplateText leaves out bulk inserts, whose fixed cost does not matter.
const maxTemplateText = 64 << 10

// family is the queries that differ only in the values of their literals.
type family struct {
	sample []parse.Literal // of an earlier member
	varies []bool
	// refused is set if some literal that varies means more than its value, as in ORDER BY 2.
	refused bool

	template *statement.Statement // nil until two members have run, and once it is outdated
	// folded are the parts that the planner would have computed from the literals, and so might fail.
	folded []*eval.Formula
}

// member is the text of a query, taken apart.
type member struct {
	text     string
	start    int    // of that within the client's message
	shape    []byte // the text, with each literal's type in its place
	literals []parse.Literal
	family   *family // nil if it is the first
}

func (m *member) read(text string, start int) {
	m.text, m.start, m.shape, m.literals = "", start, m.shape[:0], m.literals[:0]
	if len(text) > maxTemplateText || strings.IndexByte(text, 0) >= 0 {
		return
	}
	m.text = text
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
