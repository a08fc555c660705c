package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// instead lowers a write to a view, which its triggers carry out.
func (p *lowering) instead(s *expr.Write, view *catalog.View) Node {
	n := &Write{Kind: s.Kind, Table: view.AsTable(), Instead: true}
	p.lowerChange(n, s)
	if s.Target != nil {
		n.Old = p.lowerAll(s.Target.Columns)
	}
	if s.Kind == expr.Delete {
		p.alias(s.Columns, n.Old)
	} else {
		n.Columns = slices.Concat(n.Columns, p.defineAll(&s.Relation).Columns)
	}
	p.plan.Write = n
	return n
}
