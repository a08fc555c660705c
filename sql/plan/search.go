package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
)

// pipeline is a scan beneath an optional filter and any projections.
type pipeline struct {
	projects []*Project // outermost first
	source   *Node      // where the filter or else the scan hangs
	filter   *Filter
	scan     *Scan
}

func belowProjects(slot *Node) (projects []*Project, below *Node) {
	for {
		project, ok := (*slot).(*Project)
		if !ok {
			return projects, slot
		}
		projects, slot = append(projects, project), &project.Input
	}
}

func pipelineAt(slot *Node) (line pipeline, ok bool) {
	line.projects, line.source = belowProjects(slot)
	source := *line.source
	if line.filter, ok = source.(*Filter); ok {
		source = line.filter.Input
	}
	line.scan, ok = source.(*Scan)
	return line, ok
}

// resolve returns an expression on the pipeline's output in terms of the scan's columns.
func (line pipeline) resolve(e *expr.Expr) *expr.Expr {
	for _, project := range line.projects {
		e = substitute(project.Columns, project.Exprs).apply(e)
	}
	return e
}

func metricOf(e *expr.Expr) *metric.Metric {
	if e.Kind != expr.Call || e.Func.OID != 0 || len(e.Args) != 2 || !e.Args[0].Type.Underlying().Is(types.Vector) {
		return nil
	}
	return metric.ByFunction(e.Func.Name)
}

// bound tells the sort beneath a limit how many rows are needed, and lets a search find them.
func (p *planner) bound(limit *Limit) {
	_, slot := belowProjects(&limit.Input)
	slot, locks := belowLocks(slot)
	sort, ok := (*slot).(*Sort)
	if !ok || limit.Limit == nil || p.isVolatile(limit.Limit) || p.isVolatile(limit.Offset) {
		return
	}
	if locks != nil && !p.boundLocks(locks, limit) {
		return
	}
	if limit.Ties == nil {
		sort.Limit, sort.Offset = limit.Limit, limit.Offset
	}
	line, ok := pipelineAt(&sort.Input)
	if !ok {
		return
	}
	search := p.searchFor(line, sort.Keys[0])
	if search == nil {
		return
	}
	search.Limit, search.Offset, search.WithTies = limit.Limit, limit.Offset, len(sort.Keys) > 1 || limit.Ties != nil
	if *line.source = p.sized(search); len(sort.Keys) == 1 {
		*slot = sort.Input
	}
}

// searchFor returns the search that orders a pipeline's rows by key, or nil.
func (p *planner) searchFor(line pipeline, key expr.SortKey) *Search {
	scan, score := line.scan, line.resolve(key.Expr)
	m := metricOf(score)
	if m == nil || scan.Sample != nil || p.isVolatile(score) {
		return nil
	}
	search := &Search{Scan: scan, Metric: m, Descending: key.Descending, NullsFirst: key.NullsFirst}
	columns := setOf(scan.Columns)
	column, query := uncast(score.Args[0]), score.Args[1]
	if !columns.has(column) {
		column, query, search.Swapped = uncast(query), score.Args[0], true
	}
	if !columns.has(column) || columns.usedBy(query) {
		return nil
	}
	if line.filter != nil {
		filterScan := *scan
		// Rows that a key or an outer variable picks out are better fetched and sorted.
		if keys, _, _ := p.correlatedEqualities(line.filter); len(keys) > 0 || p.probe(&filterScan, line.filter.Condition.Conjuncts()) && filterScan.byKey() {
			return nil
		}
		search.Filter, search.FilterScan = line.filter.Condition, &filterScan
	}
	search.Position, search.Query = scan.Positions[slices.IndexFunc(scan.Columns, column.Equal)], query
	search.Columns = append(slices.Clip(scan.Columns), newVarFor(score))
	return search
}

// breakTiesByInsertion makes a sort of one table by score order its ties as a search would. A scan
// alone does not, because an updated row moves to the end.
func (p *planner) breakTiesByInsertion(sort *Sort) {
	line, ok := pipelineAt(&sort.Input)
	byScore := func(key expr.SortKey) bool {
		return line.resolve(key.Expr).Contains(func(e *expr.Expr) bool { return metricOf(e) != nil })
	}
	if !ok || !slices.ContainsFunc(sort.Keys, byScore) {
		return
	}
	ordinal := line.scan.expose(storage.OrdinalColumn, "insertion order")
	for _, project := range line.projects {
		project.Columns, project.Exprs = append(slices.Clip(project.Columns), ordinal), append(slices.Clip(project.Exprs), ordinal)
	}
	sort.Keys = append(slices.Clip(sort.Keys), expr.SortKey{Expr: ordinal})
}
