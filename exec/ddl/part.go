package ddl

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// part is an object, or something within one that can be dropped alone.
type part struct {
	owner catalog.Object
	// id is the part's OID or, for a column, its table's with its Number.
	id       catalog.Ref
	describe func() string
	// The part is dropped unasked with any of goesWith, and only by CASCADE with any of needs.
	needs, goesWith []need
	// remove takes the part out of a private copy of its owner. It is nil for the whole object.
	remove func(private catalog.Object)
}

// need is a reference from a part.
type need struct {
	catalog.Ref
	via *types.Type // the type that is mentioned, if that is how the object is needed
}

func (s *statement) whole(object catalog.Object) *part {
	return &part{owner: object, id: catalog.Ref{OID: object.Identity().OID}, describe: func() string { return s.describe(object) }}
}

// parts returns the whole of an object, followed by its parts.
func (s *statement) parts(object catalog.Object) []*part {
	whole := s.whole(object)
	parts := []*part{whole}
	switch o := object.(type) {
	case *catalog.Table:
		if whole.needs = s.needsOf(o.Query, nil); o.Query == nil {
			parts = append(parts, s.columnParts(o)...)
		}
		parts = slices.Concat(parts, s.defaultParts(o), s.checkParts(o, o.Checks), s.indexParts(o), s.foreignKeyParts(o), s.triggerParts(o), s.policyParts(o))
	case *catalog.View:
		whole.needs, parts = s.needsOf(o.Query, nil), slices.Concat(parts, s.defaultParts(o), s.triggerParts(o))
	case *catalog.Type:
		whole.needs = s.needsOf([]*expr.Expr{o.Value, o.Default}, nil)
		parts = slices.Concat(parts, s.columnParts(o), s.checkParts(o, o.Checks))
	case *catalog.Sequence:
		whole.goesWith = []need{{Ref: o.OwnedBy}}
	case *catalog.Function:
		whole.needs = slices.Concat(s.needsOf(o.Params, nil), s.needsOfType(o.Routine.Result), s.needsOf(o.Inline, nil))
	}
	return parts
}

// partOf returns the part of an object that has the given id.
func (s *statement) partOf(owner catalog.Object, id catalog.Ref) *part {
	parts := s.parts(owner)
	return parts[slices.IndexFunc(parts, func(p *part) bool { return p.id == id })]
}

func columnRef(owner catalog.Object, number int16) catalog.Ref {
	return catalog.Ref{OID: owner.Identity().OID, Column: number}
}

func (s *statement) columnParts(owner catalog.Object) (parts []*part) {
	for _, column := range catalog.ColumnsOf(owner) {
		p := &part{
			owner: owner, id: columnRef(owner, column.Number), needs: s.needsOfType(column.Type),
			describe: func() string { return s.describeColumn(owner, column.Name) },
			remove:   func(private catalog.Object) { removeColumn(private, column.Number) },
		}
		if column.Generated {
			p.needs = append(p.needs, s.needsOf(column.Default, owner)...)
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

func (s *statement) defaultParts(owner catalog.Object) (parts []*part) {
	for _, column := range catalog.ColumnsOf(owner) {
		if column.DefaultOID == 0 || column.Generated {
			continue
		}
		parts = append(parts, &part{
			owner: owner, id: catalog.Ref{OID: column.DefaultOID},
			needs: s.needsOf(column.Default, nil), goesWith: []need{{Ref: columnRef(owner, column.Number)}},
			describe: func() string { return "default value for " + s.describeColumn(owner, column.Name) },
			remove: func(private catalog.Object) {
				if c, err := columnOf(private, column.Name); err == nil { // it may have gone first
					c.Default, c.DefaultOID = nil, 0
				}
			},
		})
	}
	return parts
}

// dependentPart returns a part that goes with the columns of its own table that it uses.
func (s *statement) dependentPart(owner catalog.Object, oid types.OID, describe func() string, needs []need) *part {
	p := &part{owner: owner, id: catalog.Ref{OID: oid}, describe: describe, remove: func(private catalog.Object) { removePart(private, oid) }}
	for _, n := range needs {
		if n.OID == owner.Identity().OID && n.Column != 0 {
			p.goesWith = append(p.goesWith, n)
		} else {
			p.needs = append(p.needs, n)
		}
	}
	return p
}

// removePart takes out the constraint, index or policy that has the OID.
func removePart(owner catalog.Object, oid types.OID) {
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

func (s *statement) describesConstraint(owner catalog.Object, name string) func() string {
	return func() string {
		if catalog.KindOf(owner) == catalog.DomainKind {
			return "constraint " + name
		}
		return "constraint " + name + " on " + s.describe(owner)
	}
}

func (s *statement) checkParts(owner catalog.Object, checks []catalog.Check) (parts []*part) {
	for _, check := range checks {
		parts = append(parts, s.dependentPart(owner, check.OID, s.describesConstraint(owner, check.Name), s.needsOf(check.Condition, owner)))
	}
	return parts
}

func columnNeeds(table *catalog.Table, numbers []int16) (needs []need) {
	for _, number := range numbers {
		needs = append(needs, need{Ref: columnRef(table, number)})
	}
	return needs
}

func (s *statement) indexParts(table *catalog.Table) (parts []*part) {
	for _, index := range table.Indexes {
		describe := func() string { return s.describe(index) }
		if index.Constraint != 0 {
			describe = s.describesConstraint(table, index.Name.Name)
		}
		needs := append(s.needsOf(append(table.KeyExprs(index), index.Where), table), columnNeeds(table, index.Include)...)
		parts = append(parts, s.dependentPart(table, index.OID, describe, needs))
	}
	return parts
}

func (s *statement) foreignKeyParts(table *catalog.Table) (parts []*part) {
	for _, key := range table.ForeignKeys {
		p := s.dependentPart(table, key.OID, s.describesConstraint(table, key.Name), columnNeeds(table, key.Columns))
		p.needs = s.needsOf(&key, nil)
		parts = append(parts, p)
	}
	return parts
}
