package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// constraint is a constraint of a table or domain. foreign is empty unless it is a foreign key.
type constraint struct {
	catalog.Constraint
	owner                catalog.Object
	kind                 byte
	columns              []int16
	index                types.OID
	condition            *expr.Expr
	deferrable, deferred bool
	foreign              *catalog.ForeignKey
}

func constraints(r *Reader) (all []*constraint) {
	none := &catalog.ForeignKey{OnUpdate: ' ', OnDelete: ' '}
	for _, object := range r.own() {
		for _, c := range constraintsOf(object) {
			c.owner, c.foreign = object, cmp.Or(c.foreign, none)
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *constraint) int { return cmp.Compare(a.OID, b.OID) })
	return all
}

func constraintsOf(object catalog.Object) (all []*constraint) {
	table, domain := asTable(object), asType(object)
	if domain.NotNull {
		all = append(all, &constraint{Constraint: domain.NotNullConstraint, kind: 'n'})
	}
	for i := range table.Columns {
		if column := &table.Columns[i]; column.NotNull {
			all = append(all, &constraint{Constraint: column.NotNullConstraint, kind: 'n', columns: []int16{column.Number}})
		}
	}
	for _, check := range slices.Concat(table.Checks, domain.Checks) {
		all = append(all, &constraint{Constraint: check.Constraint, kind: 'c', condition: check.Condition, columns: usedColumns(table, check.Condition)})
	}
	for _, index := range table.Indexes {
		if index.Constraint != 0 {
			all = append(all, &constraint{
				Constraint: catalog.Constraint{OID: index.Constraint, Name: index.Name.Name, Comment: index.ConstraintComment},
				kind:       "up"[when(index.Primary, 1)], columns: index.Columns(), index: index.OID,
				deferrable: index.Deferrable, deferred: index.InitiallyDeferred,
			})
		}
	}
	for _, t := range table.Triggers {
		if t.Constraint.OID != 0 {
			all = append(all, &constraint{Constraint: t.Constraint, kind: 't', deferrable: t.Deferrable, deferred: t.InitiallyDeferred})
		}
	}
	for i := range table.ForeignKeys {
		key := &table.ForeignKeys[i]
		all = append(all, &constraint{
			Constraint: key.Constraint, kind: 'f', columns: key.Columns, index: key.Index.OID,
			deferrable: key.Deferrable, deferred: key.InitiallyDeferred, foreign: key,
		})
	}
	return all
}

// usedColumns returns the Number of each column that e reads, in order of first use.
func usedColumns(table *catalog.Table, e *expr.Expr) (numbers []int16) {
	e.FreeVars(func(v *expr.Expr) {
		i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Var.ID == v.ID })
		if i >= 0 && !slices.Contains(numbers, table.Columns[i].Number) {
			numbers = append(numbers, table.Columns[i].Number)
		}
	})
	return numbers
}

var pgConstraint = project(constraints,
	col("oid", types.OIDType, func(c *constraint) types.OID { return c.OID }).found(byOID),
	col("conname", types.Name, func(c *constraint) string { return c.Name }).found(byConstraintName),
	ask("connamespace", types.OIDType, func(r *Reader, c *constraint) types.OID { return namespaceOf(r, c.owner) }),
	col("contype", types.Char, func(c *constraint) byte { return c.kind }),
	col("condeferrable", types.Bool, func(c *constraint) bool { return c.deferrable }),
	col("condeferred", types.Bool, func(c *constraint) bool { return c.deferred }),
	same[*constraint]("conenforced", types.Bool, true),
	col("convalidated", types.Bool, func(c *constraint) bool { return !c.NotValid }),
	col("conrelid", types.OIDType, func(c *constraint) types.OID { return asTable(c.owner).OID }).found(byKnownOID),
	col("contypid", types.OIDType, func(c *constraint) types.OID { return typeOID(asType(c.owner).Type) }),
	col("conindid", types.OIDType, func(c *constraint) types.OID { return c.index }).found(byUse),
	same[*constraint]("conparentid", types.OIDType, 0),
	col("confrelid", types.OIDType, (*constraint).target).found(byUse),
	col("confupdtype", types.Char, func(c *constraint) byte { return byte(c.foreign.OnUpdate) }),
	col("confdeltype", types.Char, func(c *constraint) byte { return byte(c.foreign.OnDelete) }),
	col("confmatchtype", types.Char, func(c *constraint) byte { return " sf"[when(c.kind == 'f', 1)+when(c.foreign.MatchFull, 1)] }),
	same[*constraint]("conislocal", types.Bool, true),
	same[*constraint]("coninhcount", types.Int2, 0),
	col("connoinherit", types.Bool, func(c *constraint) bool { return c.index != 0 || c.kind == 't' }),
	same[*constraint]("conperiod", types.Bool, false),
	list("conkey", types.Int2, func(c *constraint) []int16 { return c.columns }),
	list("confkey", types.Int2, func(c *constraint) []int16 {
		return mapped(c.foreign.Referenced, func(r catalog.Ref) int16 { return r.Column })
	}),
	list("conpfeqop", types.OIDType, (*constraint).equalities),
	list("conppeqop", types.OIDType, (*constraint).equalities),
	list("conffeqop", types.OIDType, (*constraint).equalities),
	list("confdelsetcols", types.Int2, func(c *constraint) []int16 { return c.foreign.SetOnDelete }),
	null[*constraint]("conexclop", types.OIDType.Array),
	tree("conbin", func(c *constraint) (owner, part types.OID) { return when(c.kind == 'c', oidOf(c.owner)), c.OID }),
).about(0, 1)

func (c *constraint) target() types.OID {
	if c.kind != 'f' {
		return 0
	}
	return c.foreign.Target()
}

// equalities returns the operator that compares each column of a foreign key.
func (c *constraint) equalities() []types.OID {
	table := asTable(c.owner)
	return mapped(c.foreign.Columns, func(number int16) types.OID {
		return equalityOID(table.Columns[table.Position(number)].Type.Underlying())
	})
}
