package tables

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

func AddColumn(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetColumnDef()
	if taken := ColumnTaken(relation, def.Colname); taken != nil {
		return ed.Present(taken, cmd.MissingOk)
	}
	if composite, ok := relation.(*catalog.Type); ok {
		return edit.Modify(ed, composite, func(private *catalog.Type) error { return AddAttribute(ed, private, def) })
	}
	table := tree.Shell(relation.(*catalog.Table))
	clauses, err := defineColumn(ed, table, def)
	if err != nil {
		return err
	}
	column := &table.Columns[len(table.Columns)-1]
	if err := cmp.Or(CheckNotSystemColumn(column.Name), checkColumnType(table, *column)); err != nil {
		return err
	}
	if err := defineValues(ed, table, clauses); err != nil {
		return err
	}
	if err := fillColumn(ed, table, column); err != nil || len(clauses) == 0 {
		return err
	}
	if table.Storage == relation.(*catalog.Table).Storage { // all rows have the same value
		satisfied := pg.ConstrType_CONSTR_NOTNULL
		if column.Missing == nil {
			satisfied = pg.ConstrType_CONSTR_FOREIGN
		}
		for i := range clauses {
			clauses[i].holds = clauses[i].Contype == satisfied
		}
	}
	return Constrain(ed, table, clauses, false)
}

// fillColumn gives the rows of a private table their values of a new column, and stores the table.
// That takes no time if the values are all the same.
func fillColumn(ed *edit.Editor, table *catalog.Table, column *catalog.Column) (err error) {
	value := column.Default
	if !column.Generated {
		if value, err = ed.Binder.DefaultOf(column); err != nil {
			return err
		}
	}
	// A domain must object only if there are rows.
	varies := func(e *expr.Expr) bool {
		return e.Kind == expr.Var || e.Kind == expr.Require || e.Func != nil && e.Func.Volatility == expr.Volatile
	}
	if value.Contains(varies) {
		return rewrite(ed, table, map[int16]*expr.Expr{column.Number: value})
	}
	missing, err := eval.Constant(ed.Functions, value)
	if err != nil {
		return err
	}
	if !missing.IsNull(0) {
		column.Missing = missing.Owned(0, 1)
		if err := ed.RefuseIfStored(table); err != nil {
			return err
		}
	}
	return ed.Store(table)
}

func DropColumn(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	column, err := depend.ColumnOf(relation, cmd.Name)
	if err != nil {
		return ed.Absent(depend.UndefinedColumn(relation, cmd.Name), cmd.MissingOk)
	}
	return cascade.Drop(ed, cmd.Behavior, ed.PartOf(relation, depend.ColumnRef(relation, column.Number)))
}

func AlterDefault(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	return edit.Modify(ed, relation, func(private catalog.Object) error {
		column, err := depend.ColumnOf(private, cmd.Name)
		switch {
		case err != nil:
			return err
		case column.Identity != catalog.NoIdentity && cmd.Def == nil:
			return columnIs(private, column, "an identity column").WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP IDENTITY instead.")
		case column.Identity != catalog.NoIdentity:
			return columnIs(private, column, "an identity column")
		case column.Generated && cmd.Def == nil:
			return columnIs(private, column, "a generated column").WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP EXPRESSION instead.")
		case column.Generated:
			return columnIs(private, column, "a generated column").WithHint("Use ALTER TABLE ... ALTER COLUMN ... SET EXPRESSION instead.")
		}
		return setDefault(ed, column, cmd.Def)
	})
}

func AlterNotNull(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if cmd.Subtype == pg.AlterTableType_AT_DropNotNull {
		return dropNotNull(table, column)
	}
	return setNotNull(ed, table, column, "")
}

func SetExpression(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if !column.Generated {
		return unfitColumn(table, column, "is not a generated column")
	}
	if column.Virtual && len(table.Checks) > 0 {
		return cannotAlterVirtual(table, column, "SET EXPRESSION", " in tables with check constraints")
	}
	if err := setGeneration(ed, table, column, cmd.Def); err != nil {
		return err
	}
	return rewrite(ed, table, map[int16]*expr.Expr{column.Number: column.Default})
}

func DropExpression(ed *edit.Editor, table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if !column.Generated {
		return ed.Absent(unfitColumn(table, column, "is not a generated column"), cmd.MissingOk)
	}
	if column.Virtual {
		return cannotAlterVirtual(table, column, "DROP EXPRESSION", "")
	}
	column.Generated = false
	return setDefault(ed, column, nil)
}

// TuneColumn sets a property that is only kept.
func TuneColumn(ed *edit.Editor, _ *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) (err error) {
	const highestTarget = 10000
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetStorage:
		return setStorageMode(column, parse.Word(cmd.Def))
	case pg.AlterTableType_AT_SetCompression:
		return setCompression(column, parse.Word(cmd.Def))
	case pg.AlterTableType_AT_SetOptions:
		column.Options, err = tuning.ColumnParameters.With(column.Options, cmd.Def.GetList().Items)
		return err
	case pg.AlterTableType_AT_ResetOptions:
		column.Options = tuning.WithoutOptions(column.Options, cmd.Def.GetList().Items)
		return nil
	}
	switch target := cmd.Def.GetInteger().GetIval(); {
	case cmd.Def == nil || target == -1:
		column.Statistics = nil
	case target < 0:
		return pgerr.New(pgerr.InvalidParameterValue, "statistics target %d is too low", target)
	default:
		if column.Statistics = new(min(target, highestTarget)); target > highestTarget {
			ed.Notify(pgerr.Warning(pgerr.InvalidParameterValue, "lowering statistics target to %d", highestTarget))
		}
	}
	return nil
}

func AddAttribute(ed *edit.Editor, composite *catalog.Type, def *pg.ColumnDef) error {
	if composite.LastNumber++; composite.LastNumber > maxColumns {
		return tooManyColumns()
	}
	column, err := plainColumn(ed, def.Colname, def, composite.LastNumber)
	if err != nil {
		return err
	}
	if composite.Columns = append(composite.Columns, column); composite.Type == nil {
		return nil
	}
	return checkColumnType(composite, column)
}
