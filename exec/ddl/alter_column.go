package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) addColumn(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetColumnDef()
	if taken := columnTaken(relation, def.Colname); taken != nil {
		return s.present(taken, cmd.MissingOk)
	}
	if composite, ok := relation.(*catalog.Type); ok {
		return modify(s, composite, func(private *catalog.Type) error { return s.addAttribute(private, def) })
	}
	table := tree.Clone(relation.(*catalog.Table))
	clauses, err := s.defineColumn(table, def)
	if err != nil {
		return err
	}
	column := &table.Columns[len(table.Columns)-1]
	if err := cmp.Or(checkNotSystemColumn(column.Name), checkColumnType(table, *column)); err != nil {
		return err
	}
	if err := s.defineValues(table, clauses); err != nil {
		return err
	}
	if err := s.fillColumn(table, column); err != nil {
		return err
	}
	return s.constrain(table, clauses, false)
}

// fillColumn gives the rows of a private table their values of a new column, and stores the table.
// That takes no time if the values are all the same.
func (s *statement) fillColumn(table *catalog.Table, column *catalog.Column) (err error) {
	value := column.Default
	if !column.Generated {
		if value, err = s.binder.DefaultOf(column); err != nil {
			return err
		}
	}
	// A domain must object only if there are rows.
	varies := func(e *expr.Expr) bool {
		return e.Kind == expr.Var || e.Kind == expr.Require || e.Func != nil && e.Func.Volatility == expr.Volatile
	}
	if value.Contains(varies) {
		return s.rewrite(table, map[int16]*expr.Expr{column.Number: value})
	}
	missing, err := eval.Constant(s.Functions, value)
	if err != nil {
		return err
	}
	if !missing.IsNull(0) {
		column.Missing = missing.Owned(0, 1)
		if err := s.refuseIfStored(table); err != nil {
			return err
		}
	}
	return s.store(table)
}

func (s *statement) dropColumn(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	column, err := columnOf(relation, cmd.Name)
	if err != nil {
		return s.absent(undefinedColumn(relation, cmd.Name), cmd.MissingOk)
	}
	return s.dropParts(cmd.Behavior, s.partOf(relation, columnRef(relation, column.Number)))
}

func (s *statement) alterDefault(relation catalog.Object, cmd *pg.AlterTableCmd) error {
	return modify(s, relation, func(private catalog.Object) error {
		column, err := columnOf(private, cmd.Name)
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
		return s.setDefault(column, cmd.Def)
	})
}

func (s *statement) alterNotNull(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if cmd.Subtype == pg.AlterTableType_AT_DropNotNull {
		return dropNotNull(table, column)
	}
	return s.setNotNull(table, column, "")
}

func (s *statement) setExpression(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if !column.Generated {
		return unfitColumn(table, column, "is not a generated column")
	}
	if column.Virtual && len(table.Checks) > 0 {
		return cannotAlterVirtual(table, column, "SET EXPRESSION", " in tables with check constraints")
	}
	if err := s.setGeneration(table, column, cmd.Def); err != nil {
		return err
	}
	return s.rewrite(table, map[int16]*expr.Expr{column.Number: column.Default})
}

func (s *statement) dropExpression(table *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) error {
	if !column.Generated {
		return s.absent(unfitColumn(table, column, "is not a generated column"), cmd.MissingOk)
	}
	if column.Virtual {
		return cannotAlterVirtual(table, column, "DROP EXPRESSION", "")
	}
	column.Generated = false
	return s.setDefault(column, nil)
}

// tuneColumn sets a property that is only kept.
func (s *statement) tuneColumn(_ *catalog.Table, column *catalog.Column, cmd *pg.AlterTableCmd) (err error) {
	const highestTarget = 10000
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetStorage:
		return setStorageMode(column, word(cmd.Def))
	case pg.AlterTableType_AT_SetCompression:
		return setCompression(column, word(cmd.Def))
	case pg.AlterTableType_AT_SetOptions:
		column.Options, err = columnParameters.with(column.Options, cmd.Def.GetList().Items)
		return err
	case pg.AlterTableType_AT_ResetOptions:
		column.Options = withoutOptions(column.Options, cmd.Def.GetList().Items)
		return nil
	}
	switch target := cmd.Def.GetInteger().GetIval(); {
	case cmd.Def == nil || target == -1:
		column.Statistics = nil
	case target < 0:
		return pgerr.New(pgerr.InvalidParameterValue, "statistics target %d is too low", target)
	default:
		if column.Statistics = new(min(target, highestTarget)); target > highestTarget {
			s.notify(pgerr.Warning(pgerr.InvalidParameterValue, "lowering statistics target to %d", highestTarget))
		}
	}
	return nil
}
