package plan

import (
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// define gives a variable of the bound tree a new one in the plan.
func (p *lowering) define(v *expr.Expr) *expr.Expr {
	p.vars[v.ID] = newVarFor(v)
	return p.vars[v.ID]
}

func (p *lowering) defineAll(r *expr.Relation) Header {
	columns := expr.NewVars(r.Columns, (*expr.Expr).AsField)
	p.alias(r.Columns, columns)
	return Header{Columns: columns}
}

// alias makes variables of the bound tree stand for existing ones.
func (p *lowering) alias(bound, existing []*expr.Expr) {
	for i, v := range bound {
		p.vars[v.ID] = existing[i]
	}
}

// oneRow returns a single row without columns.
func (p *lowering) oneRow() Node { return p.sized(&Values{Tuples: [][]*expr.Expr{nil}}) }

func isOneRow(n Node) bool {
	values, ok := n.(*Values)
	return ok && len(values.Tuples) == 1 && len(values.Columns) == 0
}

func (p *lowering) source(s expr.Source) Node {
	if s == nil {
		return p.oneRow()
	}
	if s.Defines() != nil {
		p.countRelation()
	}
	node := p.sized(p.relation(s))
	if r := s.Defines(); r != nil && r.Lock.Strength != 0 {
		p.mark(node, r.Lock)
	}
	if r := s.Defines(); r != nil && r.Row != nil {
		row := p.lowerAll(r.Columns)
		if table, ok := s.(*expr.Table); ok && table.Stored {
			row = node.Info().Columns[:len(p.Catalog.ByOID(table.OID).(*catalog.Table).Columns)]
		}
		node, row = p.extend(node, []*expr.Expr{expr.New(expr.RowOf, r.Row.Type, row...)})
		p.vars[r.Row.ID] = row[0]
	}
	return node
}

func (p *lowering) relation(s expr.Source) Node {
	switch s := s.(type) {
	case *expr.Table:
		if view, ok := p.Catalog.ByOID(s.OID).(*catalog.View); ok { // the target of a write
			return p.view(&s.Relation, view)
		}
		return p.visible(s, p.scan(s))
	case *expr.Derived:
		if s.View != 0 { // it may have been replaced since an enclosing view was stored
			return p.view(&s.Relation, p.Catalog.ByOID(s.View).(*catalog.View))
		}
		return p.inline(&s.Relation, p.nested(s.Query))
	case *expr.Values:
		return &Values{Tuples: lists.Map(s.Rows, p.lowerAll), Header: p.defineAll(&s.Relation)}
	case *expr.Functions:
		return p.functions(s)
	case *expr.CTERef:
		return p.readCTE(s)
	case *expr.SetOperation:
		return p.setOperation(s)
	case *expr.Join:
		return p.join(s)
	case *expr.Stream:
		return &Stream{p.defineAll(&s.Relation)}
	case *expr.Write:
		return p.write(s)
	}
	panic(fmt.Sprintf("unknown source %T", s))
}

func (p *lowering) inline(r *expr.Relation, query rows) Node {
	p.alias(r.Columns, query.outputs)
	return query.node
}

func (p *lowering) scan(s *expr.Table) *Scan {
	n := &Scan{Table: p.Catalog.ByOID(s.OID).(*catalog.Table), Alias: s.Alias}
	n.Header = p.defineColumns(s, n.Table)
	if n.Table.Unpopulated {
		p.fail(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, n.Table.Name.Name).
			WithHint("Use the REFRESH MATERIALIZED VIEW command."))
	}
	n.Positions = make([]int, len(n.Columns))
	for i := range n.Columns {
		n.Positions[i] = i
	}
	rows := float64(p.Rows(s.OID))
	p.foldsNothing = p.copied == expr.Source(s) // or a dump would run the owner's functions with a superuser's rights
	n.indexes, p.foldsNothing = p.lowerIndexes(n), false
	if p.noteScan(n, rows); rows >= minSampledRows {
		p.noteIndexed(n)
	}
	if catalog.IsSystem(s.OID) {
		p.indexSystem(n, rows)
	}
	p.exposeSystem(n, &s.Relation, rows)
	if s.Sample != nil {
		n.Sample = &expr.Sample{ByBlock: s.Sample.ByBlock, Percent: p.lower(s.Sample.Percent), Seed: p.lower(s.Sample.Seed)}
	}
	if write := p.targets[s]; write != nil {
		write.Target, write.RowID, write.Ordinal = n, n.expose(storage.RowIDColumn, "row id"), n.expose(storage.OrdinalColumn, "insertion order")
	}
	return n
}

// defineColumns gives a variable to each column that a table has now.
func (p *lowering) defineColumns(s *expr.Table, table *catalog.Table) Header {
	if !s.Stored {
		return p.defineAll(&s.Relation)
	}
	columns := expr.NewVars(table.Vars(), (*expr.Expr).AsField)
	for i, number := range s.Numbers {
		p.vars[s.Columns[i].ID] = columns[table.Position(number)]
	}
	return Header{Columns: columns}
}

// expose adds one of the storage layer's own columns to a scan.
func (n *Scan) expose(position int, name string) *expr.Expr {
	v := expr.NewVar(name, types.Int8.Type, types.NoTypmod)
	n.Columns, n.Positions = append(slices.Clip(n.Columns), v), append(slices.Clip(n.Positions), position)
	return v
}

func (p *lowering) join(s *expr.Join) Node {
	left, right := p.source(s.Left), p.source(s.Right)
	on := p.chosenFilter(p.lower(s.On))
	if !slices.ContainsFunc(Outer(right), columnsOf(left).has) {
		return &Join{Kind: s.Kind, Left: left, Right: right, Condition: on}
	}
	if expand, ok := right.(*Expand); ok && s.Kind == expr.InnerJoin && isOneRow(expand.Input) {
		expand.Input, expand.Columns = left, slices.Concat(left.Info().Columns, expand.Columns)
		return p.filter(p.sized(expand), on.Conjuncts())
	}
	return &Apply{Kind: s.Kind, Left: left, Right: p.filter(right, on.Conjuncts())}
}

func (p *lowering) setOperation(s *expr.SetOperation) Node {
	left, right := p.exactly(p.query(s.Left)), p.exactly(p.query(s.Right))
	header := p.defineAll(&s.Relation)
	if s.Kind != expr.Union {
		return &SetOperation{Header: header, Kind: s.Kind, All: s.All, Left: left, Right: right}
	}
	all := &Append{Header: header}
	for _, input := range []Node{left, right} {
		if nested, ok := input.(*Append); ok {
			all.Inputs = append(all.Inputs, nested.Inputs...)
		} else {
			all.Inputs = append(all.Inputs, input)
		}
	}
	if s.All {
		return all
	}
	return &Distinct{Input: p.sized(all), Keys: header.Columns}
}

// exactly returns a node whose columns are the outputs of r.
func (p *planner) exactly(r rows) Node {
	if slices.EqualFunc(r.node.Info().Columns, r.outputs, (*expr.Expr).Equal) {
		return r.node
	}
	seen := varSet{}
	columns := lists.Map(r.outputs, func(v *expr.Expr) *expr.Expr {
		if seen.has(v) {
			return newVarFor(v)
		}
		seen.add(v)
		return v
	})
	return p.sized(&Project{Header: Header{Columns: columns}, Input: r.node, Exprs: r.outputs})
}

// lowerChange lowers the rows that a write changes, and their new values.
func (p *lowering) lowerChange(n *Write, s *expr.Write) {
	n.Input = p.where(p.source(s.Input), s.Where)
	for _, shared := range s.Shared {
		var vars []*expr.Expr
		n.Input, vars = p.extend(n.Input, []*expr.Expr{p.lower(shared.Expr)})
		p.vars[shared.Var.ID] = vars[0]
	}
	n.Values = p.lowerAll(s.Values)
	n.Columns = n.Input.Info().Columns
}

func (p *lowering) write(s *expr.Write) Node {
	if view, ok := p.Catalog.ByOID(s.Table).(*catalog.View); ok {
		return p.instead(s, view)
	}
	n := &Write{Kind: s.Kind, Table: p.Catalog.ByOID(s.Table).(*catalog.Table), reads: s.Reads}
	if p.targets[s.Target] = n; s.Taken != nil {
		p.choosing(n, s)
	} else if p.lowerChange(n, s); s.Kind == expr.Delete {
		p.alias(s.Columns, n.Target.Columns)
	} else {
		n.Columns = slices.Concat(n.Columns, p.defineAll(&s.Relation).Columns)
	}
	p.yieldSystem(n, &s.Relation)
	p.plan.Write = n
	p.findUntouched(n)
	p.secure(n, s)
	return n
}
