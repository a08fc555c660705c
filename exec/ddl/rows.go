package ddl

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
)

// eachBatch calls visit with the newest rows of a stored table, in the order of their insertion. The
// batches have the columns for which vars stand.
func (s *statement) eachBatch(table *catalog.Table, vars []*expr.Expr, visit func(*types.Batch) error) error {
	parts := s.Tx.Newest().Table(table.OID).Parts()
	places := make([]storage.Place, 0, parts.Live())
	for i, part := range parts {
		for row := range part.Len() {
			if !part.IsDeleted(row) {
				places = append(places, storage.Place{Part: i, Row: row})
			}
		}
	}
	slices.SortFunc(places, func(a, b storage.Place) int {
		return cmp.Compare(parts[a.Part].Ordinals[a.Row], parts[b.Part].Ordinals[b.Row])
	})
	for some := range slices.Chunk(places, types.BatchSize) {
		if err := s.Functions.Interrupted(); err != nil {
			return err
		}
		batch := types.Batch{Rows: types.FirstRows(len(some))}
		for _, v := range vars {
			column := v.Type.NewColumn(len(some))
			parts.Gather(slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Var.ID == v.ID }), column, some)
			batch.Columns = append(batch.Columns, column)
		}
		if err := visit(&batch); err != nil {
			return err
		}
	}
	return nil
}

// failIfAny returns fault if a condition on the Vars of a stored table is true of any row.
func (s *statement) failIfAny(table *catalog.Table, condition *expr.Expr, fault *pgerr.Error) error {
	var vars []*expr.Expr
	condition.FreeVars(func(v *expr.Expr) {
		if !slices.ContainsFunc(vars, v.Equal) {
			vars = append(vars, v)
		}
	})
	fault.Schema, fault.Table = table.Name.Schema, table.Name.Name
	test := (&eval.Scope{Env: s.Functions}).Compile(condition, vars)
	return s.eachBatch(table, vars, func(batch *types.Batch) error {
		rows, err := test.Select(batch)
		if len(rows) > 0 {
			return fault
		}
		return err
	})
}

func (s *statement) validateNotNull(table *catalog.Table, column *catalog.Column) error {
	fault := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, table.Name.Name)
	fault.Column = column.Name
	return s.failIfAny(table, expr.NewIsNull(column.Var), fault)
}

func (s *statement) validateCheck(table *catalog.Table, check catalog.Check) error {
	fault := pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name.Name)
	fault.Constraint = check.Name
	return s.failIfAny(table, expr.NewNot(check.Condition), fault)
}

// empty takes the rows from a private table.
func (s *statement) empty(table *catalog.Table) {
	table.Storage, table.Converted = s.Tx.NewOID(), false
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
}

// inserter returns a function that adds rows to a private table without regard to its constraints.
// The table must be stored afterwards.
func (s *statement) inserter(table *catalog.Table) func(*types.Batch) error {
	bare := &catalog.Table{Ident: table.Ident, Storage: table.Storage, Columns: slices.Clone(table.Columns), RowType: table.RowType}
	return func(batch *types.Batch) error { return s.Tx.Insert(s.Functions.Ctx, bare, batch.Columns, batch.Rows) }
}

// copyRows gives a private table, in place of its rows, what convert makes of those of its stored
// version.
func (s *statement) copyRows(old, table *catalog.Table, convert func(*types.Batch) ([]*types.Column, error)) error {
	s.empty(table)
	insert := s.inserter(table)
	return s.eachBatch(old, old.Vars(), func(batch *types.Batch) (err error) {
		if batch.Columns, err = convert(batch); err != nil {
			return err
		}
		return insert(batch)
	})
}

// rewrite stores a private table with its rows computed anew from those of its stored version, and
// checks its constraints. values has, by Number, the expression on the old Vars for each column that
// changes.
func (s *statement) rewrite(table *catalog.Table, values map[int16]*expr.Expr) error {
	if err := s.refuseIfStored(table); err != nil {
		return err
	}
	old, scope := s.table(table.OID), &eval.Scope{Env: s.Functions}
	steps := make([]*eval.Expr, len(table.Columns))
	for i, column := range table.Columns {
		value := values[column.Number]
		if value == nil {
			value = old.Columns[old.Position(column.Number)].Var
		}
		steps[i] = scope.Compile(value, old.Vars())
	}
	err := s.copyRows(old, table, func(batch *types.Batch) (columns []*types.Column, err error) {
		columns = make([]*types.Column, len(steps))
		for i := 0; i < len(steps) && err == nil; i++ {
			columns[i], err = steps[i].Eval(batch)
		}
		return columns, err
	})
	if err != nil {
		return err
	}
	return s.revalidate(table, values)
}

// revalidate stores a private table, and checks its constraints on the columns that have changed.
func (s *statement) revalidate(table *catalog.Table, changed map[int16]*expr.Expr) error {
	before := s.table(table.OID)
	if err := s.store(table); err != nil {
		return err
	}
	isChanged := func(n need) bool { return n.OID == table.OID && changed[n.Column] != nil }
	for i, column := range table.Columns {
		if column.NotNull && changed[column.Number] != nil {
			if err := s.validateNotNull(table, &table.Columns[i]); err != nil {
				return err
			}
		}
	}
	for _, check := range table.Checks {
		if !check.NotValid && slices.ContainsFunc(s.needsOf(check.Condition, table), isChanged) {
			if err := s.validateCheck(table, check); err != nil {
				return err
			}
		}
	}
	if err := s.checkIndexes(table, before); err != nil {
		return err
	}
	references := s.Bind.Catalog.ReferencesTo(s.table(table.OID))
	for i := range table.ForeignKeys {
		references = append(references, catalog.Reference{From: table, ForeignKey: &table.ForeignKeys[i]})
	}
	for _, r := range references {
		if slices.ContainsFunc(append(s.needsOf(r.ForeignKey, nil), columnNeeds(r.From, r.Columns)...), isChanged) {
			if err := s.validateForeignKey(r.From, r.ForeignKey); err != nil {
				return err
			}
		}
	}
	return nil
}
