package plan

import (
	"maps"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/storage/catalog"
)

// pruneTo returns n with exactly the given columns.
func (p *planner) pruneTo(n Node, columns []*expr.Expr) Node {
	return p.fused(p.exactly(rows{p.prune(n, setOf(columns)), columns}))
}

// prune returns n without what it computes for columns that are not needed. Others may remain.
func (p *planner) prune(n Node, needed varSet) Node {
	p.poll()
	if n = p.dropUnneeded(n, needed); isPositional(n) {
		return p.prunePositional(n, needed)
	}
	if len(inputSlots(n)) == 0 {
		return n
	}
	own, below := ownColumns(n), maps.Clone(needed)
	below.addFree(nil, Expressions(n)...)
	for _, slot := range slices.Backward(inputSlots(n)) {
		*slot = p.prune(*slot, below)
		switch n.(type) {
		case *Sort, *Window, *Lookup, *Join, *Expand: // these copy every column that they are given
			*slot = p.fused(p.exactly(rows{*slot, kept((*slot).Info().Columns, (*slot).Info().Columns, below)}))
		case *Apply:
			below.add(Outer(*slot)...)
		}
	}
	estimate := n.Info().Rows
	p.rewired(n, own)
	h := n.Info()
	switch n := n.(type) {
	case *Join, *Apply:
		h.Columns = kept(h.Columns, h.Columns, needed)
	case *Sort:
		if n.Fallback != nil {
			n.Fallback = p.pruneTo(n.Fallback, h.Columns)
		}
		if n.Presorted == 0 {
			h.Columns = kept(h.Columns, h.Columns, needed)
		}
	case *Filter:
		n.Gate, n.Cheap, n.used = p.gateOf(n), onlyCompares(n.Condition), kept(h.Columns, h.Columns, needed)
	}
	h.Rows = estimate
	if apply, ok := n.(*Apply); ok {
		return p.gated(apply)
	}
	return p.fused(n)
}

// kept returns the items that correspond to needed columns.
func kept[T any](items []T, columns []*expr.Expr, needed varSet) []T {
	var result []T
	for i, column := range columns {
		if needed.has(column) {
			if result == nil {
				result = make([]T, 0, len(columns)-i)
			}
			result = append(result, items[i])
		}
	}
	return result
}

func (n *Scan) keep(needed varSet) {
	n.Columns, n.Positions = kept(n.Columns, n.Columns, needed), kept(n.Positions, n.Columns, needed)
}

// dropUnneeded removes the columns that n itself computes in vain.
func (p *planner) dropUnneeded(n Node, needed varSet) Node {
	switch n := n.(type) {
	case *Scan:
		n.keep(needed)
	case *Write:
		n.leaveUnread(needed)
	case *Search:
		read := maps.Clone(needed)
		read.addFree(nil, n.Filter, n.Late)
		n.Columns = kept(n.Columns, n.Columns, needed)
		n.Scan.keep(read)
	case *Project:
		wanted := varSet{}
		for i, e := range n.Exprs {
			if needed.has(n.Columns[i]) || p.isVolatile(e) {
				wanted.add(n.Columns[i])
			}
		}
		n.Columns, n.Exprs = kept(n.Columns, n.Columns, wanted), kept(n.Exprs, n.Columns, wanted)
	case *Aggregate:
		n.Aggregates = slices.DeleteFunc(n.Aggregates, func(call *expr.AggregateCall) bool {
			return !needed.has(call.Var) && !slices.ContainsFunc(call.Args, p.isVolatile)
		})
	case *Window:
		if n.Calls = slices.DeleteFunc(n.Calls, func(call *expr.WindowCall) bool { return !needed.has(call.Var) }); len(n.Calls) == 0 {
			return p.dropUnneeded(n.Input, needed)
		}
	case *Join:
		kept, padded, keys := n.Left, n.Right, n.RightKeys
		if n.Kind == expr.RightJoin {
			kept, padded, keys = n.Right, n.Left, n.LeftKeys
		}
		if (n.Kind == expr.LeftJoin || n.Kind == expr.RightJoin) && !slices.ContainsFunc(padded.Info().Columns, needed.has) &&
			isUniqueOn(padded, keys) && !p.hasVolatile(n) {
			return p.dropUnneeded(kept, needed)
		}
	case *Distinct:
		line, isTable := pipelineAt(&n.Input)
		if isTable && hasPrimaryKey(n.Keys, line.scan) {
			return p.dropUnneeded(n.Input, needed)
		}
		n.Keys = p.independent(n.Keys)
	case *Apply:
		scan := filteredScan(n.Right)
		if n.Kind == expr.LeftJoin && scan != nil && scan.hasOneRow() && !slices.ContainsFunc(scan.Columns, needed.has) && !p.hasVolatile(n.Right) {
			return p.dropUnneeded(n.Left, needed)
		}
	}
	return n
}

// independent returns keys without the columns of a table that follow from its primary key among them.
func (p *planner) independent(keys []*expr.Expr) []*expr.Expr {
	return slices.DeleteFunc(slices.Clone(keys), func(key *expr.Expr) bool {
		scan := p.scanned.of(key).scan
		return key.Kind == expr.Var && scan != nil && hasPrimaryKey(keys, scan) && !slices.ContainsFunc(primaryKey(scan), key.Equal)
	})
}

func primaryKey(scan *Scan) []*expr.Expr {
	index := scan.Table.PrimaryKey()
	if index == nil || index.Deferrable {
		return nil
	}
	return lists.Map(scan.index(index).keys, func(k key) *expr.Expr { return k.Expr })
}

func hasPrimaryKey(keys []*expr.Expr, scan *Scan) bool {
	columns := primaryKey(scan)
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(v *expr.Expr) bool { return !slices.ContainsFunc(keys, v.Equal) })
}

// hasOneRow reports whether the scan finds one row at most.
func (n *Scan) hasOneRow() bool {
	return n.byKey() && !n.Access.Choices[0][0].HasList() && !n.Access.Choices[0][0].Index.Deferrable
}

// isUniqueOn reports whether n is a table, filtered or not, in which no two rows have equal keys.
func isUniqueOn(n Node, keys []*expr.Expr) bool {
	line, ok := pipelineAt(&n)
	if !ok {
		return false
	}
	isUnkeyed := func(key catalog.IndexKey) bool {
		at := slices.Index(line.scan.Positions, line.scan.Table.Position(key.Column))
		return key.Expr != nil || at < 0 || !slices.ContainsFunc(keys, func(e *expr.Expr) bool { return uncast(line.resolve(e)).Equal(line.scan.Columns[at]) })
	}
	return slices.ContainsFunc(line.scan.Table.Indexes, func(index *catalog.Index) bool {
		return index.Unique && !index.Deferrable && index.Where == nil && !slices.ContainsFunc(index.Keys, isUnkeyed)
	})
}

func (p *planner) prunePositional(n Node, needed varSet) Node {
	h := n.Info()
	if _, ok := n.(*Append); !ok {
		needed = setOf(h.Columns) // whole rows are compared, or fed back
	}
	for _, slot := range inputSlots(n) {
		*slot = p.pruneTo(*slot, kept((*slot).Info().Columns, h.Columns, needed))
	}
	h.Columns = kept(h.Columns, h.Columns, needed)
	return n
}

// fused removes a projection that changes nothing, and merges two if the outer only picks columns.
func (p *planner) fused(n Node) Node {
	outer, ok := n.(*Project)
	if !ok {
		return n
	}
	if !slices.EqualFunc(outer.Columns, outer.Exprs, (*expr.Expr).Equal) {
		return n
	}
	if slices.EqualFunc(outer.Columns, outer.Input.Info().Columns, (*expr.Expr).Equal) {
		return outer.Input
	}
	if inner, ok := outer.Input.(*Project); ok && !slices.ContainsFunc(inner.Exprs, p.isVolatile) {
		outer.Input, outer.Exprs = inner.Input, lists.Map(outer.Exprs, substitute(inner.Columns, inner.Exprs).apply)
	}
	return n
}
