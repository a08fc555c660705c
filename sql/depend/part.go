// Package depend says what each part of an object needs, and names parts as PostgreSQL's messages do.
// It only reads a catalog.
//
// Invariants:
//   - Needs are computed from an object's own definition, so there is no record to keep in step with it.
//   - Storable trees refer to objects by OID and to columns by Number, never by name or position.
package depend

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Graph reads the dependencies in a catalog.
type Graph struct{ Names *bind.Env }

// Part is an object, or something within one that can be dropped alone.
type Part struct {
	Owner catalog.Object
	// ID is the part's OID or, for a column, its table's with its Number.
	ID       catalog.Ref
	Describe func() string
	// The part is dropped unasked with any of GoesWith, and only by CASCADE with any of Needs.
	Needs, GoesWith []Need
	// Remove takes the part out of a private copy of its owner. It is nil for the whole object.
	Remove func(private catalog.Object)
}

// Need is a reference from a part.
type Need struct {
	catalog.Ref
	Via *types.Type // the type that is mentioned, if that is how the object is needed
}

// Whole returns the part that is all of an object.
func (g Graph) Whole(object catalog.Object) *Part {
	return &Part{Owner: object, ID: catalog.Ref{OID: object.Identity().OID}, Describe: func() string { return g.Describe(object) }}
}

// Parts returns the whole of an object, followed by its parts.
func (g Graph) Parts(object catalog.Object) []*Part { return g.PartsBeyond(object, nil) }

// PartsBeyond is Parts, but may leave out those of a table that another version of it has with the same needs.
func (g Graph) PartsBeyond(object, version catalog.Object) []*Part {
	whole := g.Whole(object)
	parts := []*Part{whole}
	switch o := object.(type) {
	case *catalog.Table:
		own := o
		if other, ok := version.(*catalog.Table); ok {
			own = beyond(o, other)
		}
		if whole.Needs = g.NeedsOf(o.Query, nil); o.Query == nil {
			parts = append(parts, g.columnParts(o, own.Columns)...)
		}
		parts = slices.Concat(parts, g.defaultParts(o, own.Columns), g.checkParts(o, own.Checks), g.indexParts(o, own.Indexes),
			g.foreignKeyParts(o, own.ForeignKeys), g.triggerParts(o, own.Triggers), g.PolicyParts(o, own.Security.Policies))
	case *catalog.View:
		whole.Needs, parts = g.NeedsOf(o.Query, nil), slices.Concat(parts, g.defaultParts(o, o.Columns), g.triggerParts(o, o.Triggers))
	case *catalog.Type:
		whole.Needs = g.NeedsOf([]*expr.Expr{o.Value, o.Default}, nil)
		parts = slices.Concat(parts, g.columnParts(o, o.Columns), g.checkParts(o, o.Checks))
	case *catalog.Sequence:
		whole.GoesWith = []Need{{Ref: o.OwnedBy}}
	case *catalog.Function:
		whole.Needs = slices.Concat(g.NeedsOf(o.Params, nil), g.needsOfType(o.Routine.Result), g.NeedsOf(o.Inline, nil))
	}
	return parts
}

// beyond returns lists of a table's parts that have at least those that may need other objects than in
// another version. Versions share the trees that have not changed.
func beyond(t, other *catalog.Table) *catalog.Table {
	return &catalog.Table{
		Columns: lists.Changed(t.Columns, other.Columns, func(a, b *catalog.Column) bool {
			return a.Type == b.Type && a.Default == b.Default && a.DefaultOID == b.DefaultOID && a.Generated == b.Generated
		}),
		Checks: lists.Changed(t.Checks, other.Checks, func(a, b *catalog.Check) bool { return a.Condition == b.Condition }),
		Indexes: lists.Changed(t.Indexes, other.Indexes, func(a, b **catalog.Index) bool {
			return (*a).Where == (*b).Where && slices.EqualFunc((*a).Keys, (*b).Keys, func(x, y catalog.IndexKey) bool { return x.Expr == y.Expr })
		}),
		ForeignKeys: lists.Changed(t.ForeignKeys, other.ForeignKeys, func(a, b *catalog.ForeignKey) bool { return a.Target() == b.Target() }),
		Triggers:    lists.Changed(t.Triggers, other.Triggers, func(a, b *catalog.Trigger) bool { return a.Function == b.Function }),
		Security: catalog.RowSecurity{Policies: lists.Changed(t.Security.Policies, other.Security.Policies, func(a, b *catalog.Policy) bool {
			return a.Using == b.Using && a.Check == b.Check
		})},
	}
}

// PartOf returns the part of an object that has the given id.
func (g Graph) PartOf(owner catalog.Object, id catalog.Ref) *Part {
	parts := g.Parts(owner)
	return parts[slices.IndexFunc(parts, func(p *Part) bool { return p.ID == id })]
}

// ColumnRef refers to a column by its Number.
func ColumnRef(owner catalog.Object, number int16) catalog.Ref {
	return catalog.Ref{OID: owner.Identity().OID, Column: number}
}

func (g Graph) columnParts(owner catalog.Object, columns []catalog.Column) (parts []*Part) {
	for i := range columns {
		column := &columns[i]
		p := &Part{
			Owner: owner, ID: ColumnRef(owner, column.Number), Needs: g.needsOfType(column.Type),
			Describe: func() string { return g.DescribeColumn(owner, column.Name) },
			Remove:   func(private catalog.Object) { removeColumn(private, column.Number) },
		}
		if column.Generated {
			p.Needs = append(p.Needs, g.NeedsOf(column.Default, owner)...)
		}
		parts = append(parts, p)
	}
	return parts
}

func removeColumn(owner catalog.Object, number int16) {
	isIt := func(c catalog.Column) bool { return c.Number == number }
	switch o := owner.(type) {
	case *catalog.Table:
		o.Columns = slices.DeleteFunc(o.Columns, isIt)
	case *catalog.Type:
		o.Columns = slices.DeleteFunc(o.Columns, isIt)
	}
}

func (g Graph) defaultParts(owner catalog.Object, columns []catalog.Column) (parts []*Part) {
	for i := range columns {
		column := &columns[i]
		if column.DefaultOID == 0 || column.Generated {
			continue
		}
		parts = append(parts, &Part{
			Owner: owner, ID: catalog.Ref{OID: column.DefaultOID},
			Needs: g.NeedsOf(column.Default, nil), GoesWith: []Need{{Ref: ColumnRef(owner, column.Number)}},
			Describe: func() string { return "default value for " + g.DescribeColumn(owner, column.Name) },
			Remove: func(private catalog.Object) {
				if c, err := ColumnOf(private, column.Name); err == nil { // it may have gone first
					c.Default, c.DefaultOID = nil, 0
				}
			},
		})
	}
	return parts
}

// dependentPart returns a part that goes with the columns of its own table that it uses.
func (g Graph) dependentPart(owner catalog.Object, oid types.OID, describe func() string, needs []Need) *Part {
	p := &Part{Owner: owner, ID: catalog.Ref{OID: oid}, Describe: describe, Remove: func(private catalog.Object) { RemovePart(private, oid) }}
	for _, n := range needs {
		if n.OID == owner.Identity().OID && n.Column != 0 {
			p.GoesWith = append(p.GoesWith, n)
		} else {
			p.Needs = append(p.Needs, n)
		}
	}
	return p
}

// RemovePart takes out the constraint, index or policy that has the OID.
func RemovePart(owner catalog.Object, oid types.OID) {
	isCheck := func(c catalog.Check) bool { return c.OID == oid }
	switch o := owner.(type) {
	case *catalog.Table:
		o.Checks = slices.DeleteFunc(o.Checks, isCheck)
		o.Indexes = slices.DeleteFunc(o.Indexes, func(index *catalog.Index) bool { return index.OID == oid })
		o.ForeignKeys = slices.DeleteFunc(o.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == oid })
		o.Security.Policies = slices.DeleteFunc(o.Security.Policies, func(p catalog.Policy) bool { return p.OID == oid })
	case *catalog.Type:
		o.Checks = slices.DeleteFunc(o.Checks, isCheck)
	}
}

func (g Graph) DescribesConstraint(owner catalog.Object, name string) func() string {
	return func() string {
		if catalog.KindOf(owner) == catalog.DomainKind {
			return "constraint " + name
		}
		return "constraint " + name + " on " + g.Describe(owner)
	}
}

func (g Graph) checkParts(owner catalog.Object, checks []catalog.Check) (parts []*Part) {
	for _, check := range checks {
		parts = append(parts, g.dependentPart(owner, check.OID, g.DescribesConstraint(owner, check.Name), g.NeedsOf(check.Condition, owner)))
	}
	return parts
}

// ColumnNeeds returns a need for each of some columns.
func ColumnNeeds(table *catalog.Table, numbers []int16) (needs []Need) {
	for _, number := range numbers {
		needs = append(needs, Need{Ref: ColumnRef(table, number)})
	}
	return needs
}

func (g Graph) indexParts(table *catalog.Table, indexes []*catalog.Index) (parts []*Part) {
	for _, index := range indexes {
		describe := func() string { return g.Describe(index) }
		if index.Constraint != 0 {
			describe = g.DescribesConstraint(table, index.Name.Name)
		}
		needs := append(g.NeedsOf(append(table.KeyExprs(index), index.Where), table), ColumnNeeds(table, index.Include)...)
		parts = append(parts, g.dependentPart(table, index.OID, describe, needs))
	}
	return parts
}

func (g Graph) foreignKeyParts(table *catalog.Table, keys []catalog.ForeignKey) (parts []*Part) {
	for _, key := range keys {
		p := g.dependentPart(table, key.OID, g.DescribesConstraint(table, key.Name), ColumnNeeds(table, key.Columns))
		p.Needs = g.NeedsOf(&key, nil)
		parts = append(parts, p)
	}
	return parts
}

// Dropped returns the part that goes when an object is dropped.
func (g Graph) Dropped(object catalog.Object) *Part {
	if index, ok := object.(*catalog.Index); ok {
		return g.PartOf(g.Table(index.Table), catalog.Ref{OID: index.OID})
	}
	return g.Whole(object)
}

// PolicyParts returns a part for each of some policies of a table.
func (g Graph) PolicyParts(table *catalog.Table, policies []catalog.Policy) (parts []*Part) {
	for _, p := range policies {
		parts = append(parts, &Part{
			Owner: table, ID: catalog.Ref{OID: p.OID}, Needs: g.NeedsOf(p.Conditions(), table),
			Describe: func() string { return g.DescribePolicy(table, p) },
			Remove:   func(private catalog.Object) { RemovePart(private, p.OID) },
		})
	}
	return parts
}

// IsPolicy reports whether a part is a policy.
func (p *Part) IsPolicy() bool {
	table, ok := p.Owner.(*catalog.Table)
	return ok && slices.ContainsFunc(table.Security.Policies, func(policy catalog.Policy) bool { return policy.OID == p.ID.OID })
}

func (g Graph) triggerParts(owner catalog.Object, triggers []catalog.Trigger) (parts []*Part) {
	table := catalog.Triggered(owner)
	for _, t := range triggers {
		parts = append(parts, &Part{
			Owner: owner, ID: catalog.Ref{OID: t.OID},
			Describe: func() string { return "trigger " + t.Name + " on " + g.Describe(owner) },
			Needs:    append(ColumnNeeds(table, slices.Concat(t.UpdateOf, t.WhenColumns)), Need{Ref: catalog.Ref{OID: t.Function}}),
			Remove: func(private catalog.Object) {
				triggers := catalog.TriggersOf(private)
				*triggers = slices.DeleteFunc(*triggers, func(other catalog.Trigger) bool { return other.OID == t.OID })
			},
		})
	}
	return parts
}
