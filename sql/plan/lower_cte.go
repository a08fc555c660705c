package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

func modifiesData(cte *expr.CTE) bool {
	_, ok := cte.Query.From.(*expr.Write)
	return ok
}

// declare starts a WITH list. A CTE is planned when it is first read, unless it must run anyway.
func (p *lowering) declare(with []*expr.CTE) {
	for _, cte := range with {
		delete(p.ctes, cte) // of an earlier use of the same view
	}
	for _, cte := range with {
		if modifiesData(cte) {
			if p.ctes[cte] == nil {
				p.share(cte, p.query(cte.Query))
			}
			p.plan.Writes, p.plan.Write = append(p.plan.Writes, p.ctes[cte]), nil
		}
	}
}

func (p *lowering) readCTE(s *expr.CTERef) Node {
	cte := s.CTE
	if s.Working {
		return &WorkingScan{Header: p.defineAll(&s.Relation), Working: p.working[cte]}
	}
	if p.ctes[cte] == nil {
		query := p.cteQuery(cte)
		wanted := cte.NotMaterialized || cte.References == 1 && !cte.Materialized
		if wanted && cte.Step == nil && !modifiesData(cte) && !p.hasVolatile(query.node) {
			return p.inline(&s.Relation, query)
		}
		p.share(cte, query)
	}
	return &SharedScan{Header: p.defineAll(&s.Relation), Shared: p.ctes[cte]}
}

func (p *lowering) share(cte *expr.CTE, query rows) {
	root := p.optimize(query)
	p.ctes[cte] = &Shared{Name: cte.Name, Root: root, Outer: Outer(root)}
}

func (p *lowering) cteQuery(cte *expr.CTE) rows {
	initial := p.query(cte.Query)
	if cte.Step == nil {
		return initial
	}
	working := &WorkingTable{Name: cte.Name, Round: expr.NewVar("round", types.Bool.Type, types.NoTypmod)}
	p.working[cte] = working
	n := &Recursion{Initial: p.exactly(initial), Step: p.exactly(p.query(cte.Step)), All: cte.All, Working: working}
	n.Columns = lists.Map(initial.outputs, newVarFor)
	return rows{p.sized(n), n.Columns}
}
