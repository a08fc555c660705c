package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// ByTID stands for an index on ctid, which every table has in effect. A range of it has one probe, or edges.
var ByTID = &catalog.Index{Ident: catalog.Ident{Name: catalog.Name{Name: "ctid"}}, Unique: true, Keys: make([]catalog.IndexKey, 1)}

var systemPositions = map[int16]int{catalog.CTID: storage.TIDColumn, catalog.XMin: storage.WriterColumn}

// exposeSystem adds to a scan the system columns that the query uses.
func (p *lowering) exposeSystem(n *Scan, r *expr.Relation, rows float64) {
	for _, bound := range r.System {
		v, position := p.define(bound), systemPositions[catalog.SystemColumn(bound.Name).Number]
		n.Columns, n.Positions = append(slices.Clip(n.Columns), v), append(n.Positions, position)
		p.scanned.add(n, len(n.Columns)-1, rows)
		p.scanned.of(v).unique = position == storage.TIDColumn
	}
}

// yieldSystem adds to a write the system columns that RETURNING uses.
func (p *lowering) yieldSystem(n *Write, r *expr.Relation) {
	n.System = lists.Map(r.System, func(v *expr.Expr) int16 { return catalog.SystemColumn(v.Name).Number })
	n.Columns = slices.Concat(n.Columns, lists.Map(r.System, p.define))
}

// tidRanges returns the range of ByTID that holds the rows which meet conditions, if there is one.
func (p *estimator) tidRanges(scan *Scan, conditions []*expr.Expr) []*IndexRange {
	i := slices.Index(scan.Positions, storage.TIDColumn)
	if i < 0 || scan.Sample != nil {
		return nil
	}
	r := &IndexRange{Index: ByTID}
	matcher{&p.inspector, setOf(scan.Columns), conditions}.restrict(r, []key{{scan.Columns[i], &ByTID.Keys[0]}})
	if len(r.used) == 0 || len(r.Probes) > 0 && r.Probes[0].Value == nil {
		return nil
	}
	return []*IndexRange{r}
}
