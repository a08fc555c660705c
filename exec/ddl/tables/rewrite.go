package tables

import (
	"slices"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

func validateNotNull(ed *edit.Editor, table *catalog.Table, column *catalog.Column) error {
	fault := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, table.Name.Name)
	fault.Column = column.Name
	return ed.FailIfAny(table, expr.NewIsNull(column.Var), fault)
}

func validateCheck(ed *edit.Editor, table *catalog.Table, check catalog.Check) error {
	fault := pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name.Name)
	fault.Constraint = check.Name
	return ed.FailIfAny(table, expr.NewNot(check.Condition), fault)
}

// rewrite stores a private table with its rows computed anew from those of its stored version, and
// checks its constraints. values has, by Number, the expression on the old Vars for each column that
// changes.
func rewrite(ed *edit.Editor, table *catalog.Table, values map[int16]*expr.Expr) error {
	if err := ed.RefuseIfStored(table); err != nil {
		return err
	}
	old, scope := ed.Table(table.OID), &eval.Scope{Env: ed.Functions}
	steps := make([]*eval.Expr, len(table.Columns))
	for i, column := range table.Columns {
		value := values[column.Number]
		if value == nil {
			value = old.Columns[old.Position(column.Number)].Var
		}
		steps[i] = scope.Compile(value, old.Vars())
	}
	err := ed.CopyRows(old, table, func(batch *types.Batch) (columns []*types.Column, err error) {
		columns = make([]*types.Column, len(steps))
		for i := 0; i < len(steps) && err == nil; i++ {
			columns[i], err = steps[i].Eval(batch)
		}
		return columns, err
	})
	if err != nil {
		return err
	}
	return revalidate(ed, table, values)
}

// revalidate stores a private table, and checks its constraints on the columns that have changed.
func revalidate(ed *edit.Editor, table *catalog.Table, changed map[int16]*expr.Expr) error {
	before := ed.Table(table.OID)
	if err := ed.Store(table); err != nil {
		return err
	}
	isChanged := func(n depend.Need) bool { return n.OID == table.OID && changed[n.Column] != nil }
	for i, column := range table.Columns {
		if column.NotNull && changed[column.Number] != nil {
			if err := validateNotNull(ed, table, &table.Columns[i]); err != nil {
				return err
			}
		}
	}
	for _, check := range table.Checks {
		if !check.NotValid && slices.ContainsFunc(ed.NeedsOf(check.Condition, table), isChanged) {
			if err := validateCheck(ed, table, check); err != nil {
				return err
			}
		}
	}
	if err := indexes.Check(ed, table, before); err != nil {
		return err
	}
	references := ed.Bind.Catalog.ReferencesTo(ed.Table(table.OID))
	for i := range table.ForeignKeys {
		references = append(references, catalog.Reference{From: table, ForeignKey: &table.ForeignKeys[i]})
	}
	for _, r := range references {
		if slices.ContainsFunc(append(ed.NeedsOf(r.ForeignKey, nil), depend.ColumnNeeds(r.From, r.Columns)...), isChanged) {
			if err := validateForeignKey(ed, r.From, r.ForeignKey); err != nil {
				return err
			}
		}
	}
	return nil
}
