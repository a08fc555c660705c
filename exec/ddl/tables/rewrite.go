package tables

import (
	"slices"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage"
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

// isProvedNotNull reports whether a valid check of a table says that a column IS NOT NULL.
func isProvedNotNull(table *catalog.Table, column *catalog.Column) bool {
	return slices.ContainsFunc(table.Checks, func(check catalog.Check) bool {
		return !check.NotValid && slices.ContainsFunc(check.Condition.Conjuncts(), expr.NewNot(expr.NewIsNull(column.Var)).Equal)
	})
}

// rewrite stores a private table with some columns changed from those of its stored version, and checks the
// constraints on them. values has, by Number, the expression on the old Vars for each.
func rewrite(ed *edit.Editor, table *catalog.Table, values map[int16]*expr.Expr) error {
	old := ed.Table(table.OID)
	var computed []int
	onlyHere := true // PostgreSQL would leave the rows alone
	for i := range table.Columns {
		column := &table.Columns[i]
		if values[column.Number] == nil {
			continue
		}
		keeps := keepsValues(ed, old, column.Number, values[column.Number])
		if !keeps || !storage.StoresAlike(old.Columns[i].Type, column.Type) {
			computed, onlyHere = append(computed, i), onlyHere && (keeps || column.Virtual)
		} else if column.Missing != nil {
			column.Missing = column.Missing.As(column.Type)
		}
	}
	if len(computed) > 0 {
		if err := computeColumns(ed, table, old, computed, values); err != nil {
			return err
		}
		table.Converted = onlyHere
	}
	if err := ed.Store(table); err != nil {
		return err
	}
	return revalidate(ed, table, old, computed, values)
}

func computeColumns(ed *edit.Editor, table, old *catalog.Table, positions []int, values map[int16]*expr.Expr) error {
	if err := ed.RefuseIfStored(table); err != nil {
		return err
	}
	scope := &eval.Scope{Env: ed.Functions}
	exprs := lists.Map(positions, func(position int) *expr.Expr { return values[table.Columns[position].Number] })
	steps := lists.Map(exprs, func(e *expr.Expr) *eval.Expr { return scope.Compile(e, old.Vars()) })
	compute := func(k int, rows *types.Batch) (*types.Column, error) { return steps[k].Eval(rows) }
	return ed.Rewrite(old, table, storage.Rewriting{Reads: old.ColumnsIn(exprs...), Writes: positions, Compute: compute})
}

// revalidate checks the constraints of a stored table on the columns that have changed. Those that have not been
// computed have their old values.
func revalidate(ed *edit.Editor, table, old *catalog.Table, computed []int, changed map[int16]*expr.Expr) error {
	isChanged := func(n depend.Need) bool { return n.OID == table.OID && changed[n.Column] != nil }
	for _, i := range computed {
		if table.Columns[i].NotNull {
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
	carried := *old // a rewrite keeps the entries of the indexes that it does not touch
	carried.Storage = table.Storage
	if err := indexes.Check(ed, table, &carried); err != nil {
		return err
	}
	hasOtherKeys := func(n depend.Need) bool {
		return isChanged(n) && (slices.Contains(computed, table.Position(n.Column)) ||
			!indexes.ComparesAlike(old.Columns[old.Position(n.Column)].Type, table.Columns[table.Position(n.Column)].Type))
	}
	references := ed.Bind.Catalog.ReferencesTo(ed.Table(table.OID))
	for i := range table.ForeignKeys {
		references = append(references, catalog.Reference{From: table, ForeignKey: &table.ForeignKeys[i]})
	}
	for _, r := range references {
		if needs := append(ed.NeedsOf(r.ForeignKey, nil), depend.ColumnNeeds(r.From, r.Columns)...); slices.ContainsFunc(needs, isChanged) {
			if err := validateForeignKey(ed, r.From, r.ForeignKey, !slices.ContainsFunc(needs, hasOtherKeys)); err != nil {
				return err
			}
		}
	}
	return nil
}
