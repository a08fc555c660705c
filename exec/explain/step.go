package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/sql/plan"
)

func newEntry(kind string, details ...property) *entry {
	return &entry{kind: kind, title: kind, details: details}
}

// on names what a step reads or writes.
func (e *entry) on(property, name, alias string) *entry {
	alias = cmp.Or(alias, name)
	if e.title += " on " + ident.Quote(name); alias != name {
		e.title += " " + ident.Quote(alias)
	}
	e.subject = append(e.subject, text(property, name), text("Alias", alias))
	return e
}

// step describes n without its inputs.
func (d *describer) step(n plan.Node) *entry {
	switch n := n.(type) {
	case *plan.Scan:
		return d.scan(n)
	case *plan.Search:
		return d.search(n)
	case *plan.Values:
		if len(n.Tuples) > 1 {
			return newEntry("Values Scan")
		}
		return newEntry("Result")
	case *plan.Expand:
		return newEntry("ProjectSet", d.exprs("Function Call", plan.Expressions(n)))
	case *plan.Join:
		return d.join(n)
	case *plan.Apply:
		return joinEntry("Nested Loop", n.Kind)
	case *plan.Lookup:
		return newEntry("Hash Lookup", d.equalities("Hash Cond", n.Keys, n.Probes))
	case *plan.Aggregate:
		return d.aggregate(n)
	case *plan.Window:
		return newEntry("WindowAgg")
	case *plan.Sort:
		return d.sort(n)
	case *plan.Distinct:
		return newEntry("Unique", d.exprs("Hash Key", n.Keys))
	case *plan.Limit:
		return newEntry("Limit")
	case *plan.LockRows:
		return newEntry("LockRows")
	case *plan.Append:
		return newEntry("Append")
	case *plan.SetOperation:
		return setOperation(n)
	case *plan.SharedScan:
		d.showCTE(n.Shared)
		return newEntry("CTE Scan").on("CTE Name", n.Shared.Name, "")
	case *plan.Recursion:
		return newEntry("Recursive Union")
	case *plan.WorkingScan:
		return newEntry("WorkTable Scan").on("CTE Name", n.Working.Name, "")
	case *plan.Write:
		verb := n.Kind.String()[:1] + strings.ToLower(n.Kind.String()[1:])
		e := &entry{kind: "ModifyTable", title: verb, subject: []property{text("Operation", verb)}}
		if n.Choice != nil && n.Kind == expr.Insert {
			e.details = d.conflict(n.Choice)
		}
		return e.on("Relation Name", n.Table.Name.Name, "")
	}
	panic(fmt.Sprintf("explain: no description of %T", n))
}

func (d *describer) scan(n *plan.Scan) *entry {
	e := newEntry("Seq Scan")
	switch {
	case n.Sample != nil:
		e = newEntry("Sample Scan", text("Sampling Percent", d.Expr(n.Sample.Percent)))
	case n.Access != nil && len(n.Access.Ranges()) > 0:
		e = d.indexScan(n.Access)
	}
	if n.Access != nil && n.Access.Fed != nil {
		e.details = append(e.details, list("Indexes for Join Keys", lists.Map(n.Access.Fed, func(r plan.FedRange) string { return r.Index.Name.Name })))
	}
	return e.on("Relation Name", n.Table.Name.Name, n.Alias)
}

func joinEntry(kind string, join expr.JoinKind) *entry {
	name := [...]string{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Right Semi", "Right Anti"}[join]
	e := newEntry(kind)
	if e.subject = []property{text("Join Type", name)}; join != expr.InnerJoin {
		e.title = strings.TrimSuffix(kind, " Join") + " " + name + " Join"
	}
	return e
}

func (d *describer) join(n *plan.Join) *entry {
	e := joinEntry("Nested Loop", n.Kind)
	if len(n.LeftKeys) > 0 {
		e = joinEntry("Hash Join", n.Kind)
		e.details = append(e.details, d.equalities("Hash Cond", n.LeftKeys, n.RightKeys))
	}
	if n.Condition != nil {
		e.details = append(e.details, text("Join Filter", d.Expr(n.Condition)))
	}
	return e
}

func (d *describer) aggregate(n *plan.Aggregate) *entry {
	e := newEntry("Aggregate")
	if len(n.Keys) > 0 {
		e.title, e.details = "HashAggregate", []property{d.exprs("Group Key", n.Columns[:len(n.Keys)])}
	}
	return e
}

func (d *describer) sort(n *plan.Sort) *entry {
	keys := make([]string, len(n.Keys))
	for i, key := range n.Keys {
		keys[i] = d.SortKey(key)
	}
	e := newEntry("Sort", list("Sort Key", keys))
	if n.Presorted > 0 {
		return newEntry("Incremental Sort", list("Sort Key", keys), list("Presorted Key", keys[:n.Presorted]))
	}
	if n.Limit != nil {
		e.details = append(e.details, d.heapSize(n.Limit, n.Offset))
	}
	if n.Paging != nil && n.Paging.Limited {
		e.details = append(e.details, text("First Pages By", n.Paging.Index().Name.Name))
	}
	return e
}

func (d *describer) heapSize(limit, offset *expr.Expr) property {
	bare := func(e *expr.Expr) string { return strings.Trim(strings.TrimSuffix(d.Expr(e), "::bigint"), "'") }
	if offset == nil {
		return text("Heap Size", bare(limit))
	}
	return text("Heap Size", bare(limit)+" + "+bare(offset))
}

func setOperation(n *plan.SetOperation) *entry {
	command := [...]string{expr.Intersect: "Intersect", expr.Except: "Except"}[n.Kind]
	if n.All {
		command += " All"
	}
	return &entry{kind: "SetOp", title: "HashSetOp " + command, subject: []property{text("Command", command)}}
}
