package tables

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/exec/ddl/cascade"
	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/exec/ddl/triggers"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Constraint is a clause that the grammar counts as a constraint, as it does defaults. A DEFAULT
// without an expression stands for that of a serial column.
type Constraint struct {
	*pg.Constraint
	column string // with which it was written, or ""
	holds  bool   // it is known to be true of the rows, so none need be read
}

func (c Constraint) drawsOnSequence() bool {
	return c.Contype == pg.ConstrType_CONSTR_IDENTITY || c.Contype == pg.ConstrType_CONSTR_DEFAULT && c.RawExpr == nil
}

func (c Constraint) IsKey() bool {
	return c.Contype == pg.ConstrType_CONSTR_PRIMARY || c.Contype == pg.ConstrType_CONSTR_UNIQUE
}

var timingClauses = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_ATTR_DEFERRABLE: "DEFERRABLE", pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: "NOT DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_DEFERRED: "INITIALLY DEFERRED", pg.ConstrType_CONSTR_ATTR_IMMEDIATE: "INITIALLY IMMEDIATE",
}

// columnClauses returns the constraints of a column in the form that they have on a table.
func columnClauses(def *pg.ColumnDef) (clauses []Constraint, err error) {
	var undeferrable bool // whether the last was declared so
	for _, node := range def.Constraints {
		c := Constraint{Constraint: node.GetConstraint(), column: def.Colname}
		timing, isTiming := timingClauses[c.Contype]
		if !isTiming {
			if undeferrable = false; c.IsKey() {
				c.Constraint = proto.CloneOf(c.Constraint)
				c.Keys = []*pg.Node{pg.MakeStrNode(def.Colname)}
			} else if c.Contype == pg.ConstrType_CONSTR_FOREIGN {
				c.Constraint = proto.CloneOf(c.Constraint)
				c.FkAttrs = []*pg.Node{pg.MakeStrNode(def.Colname)}
			}
			clauses = append(clauses, c)
			continue
		}
		if len(clauses) == 0 || !clauses[len(clauses)-1].IsKey() && clauses[len(clauses)-1].FkAttrs == nil {
			return nil, pgerr.New(pgerr.SyntaxError, "misplaced %s clause", timing).At(c.Location)
		}
		last := clauses[len(clauses)-1]
		undeferrable = undeferrable || c.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE
		last.Initdeferred = last.Initdeferred || c.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRED
		last.Deferrable = last.Deferrable || last.Initdeferred || c.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE
		if undeferrable && last.Initdeferred {
			return nil, pgerr.New(pgerr.SyntaxError, "constraint declared INITIALLY DEFERRED must be DEFERRABLE").At(c.Location)
		}
	}
	return clauses, nil
}

// clashes lists the clauses that one column cannot have together.
var clashes = []struct {
	a, b  pg.ConstrType
	fault string
}{
	{pg.ConstrType_CONSTR_NULL, pg.ConstrType_CONSTR_NOTNULL, "conflicting NULL/NOT NULL declarations"},
	{pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_DEFAULT, "multiple default values specified"},
	{pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_IDENTITY, "multiple identity specifications"},
	{pg.ConstrType_CONSTR_GENERATED, pg.ConstrType_CONSTR_GENERATED, "multiple generation clauses specified"},
	{pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_IDENTITY, "both default and identity specified"},
	{pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_GENERATED, "both default and generation expression specified"},
	{pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_GENERATED, "both identity and generation expression specified"},
}

func checkClauses(table *catalog.Table, clauses []Constraint) error {
	seen := map[pg.ConstrType]bool{}
	for _, c := range clauses {
		for _, clash := range clashes {
			if c.Contype == clash.a && seen[clash.b] || c.Contype == clash.b && seen[clash.a] {
				return pgerr.New(pgerr.SyntaxError, `%s for column "%s" of table "%s"`, clash.fault, c.column, table.Name.Name).At(c.Location)
			}
		}
		seen[c.Contype] = true
	}
	return nil
}

// Constrain adds constraints to a private table whose columns are stored, stores it, and checks its
// rows. Foreign keys come last, as they may refer to the other keys.
func Constrain(ed *edit.Editor, table *catalog.Table, clauses []Constraint, isNew bool) (err error) {
	old := ed.Table(table.OID)
	var keys []*pg.Constraint
	var foreign []Constraint
	for _, c := range clauses {
		switch {
		case c.Contype == pg.ConstrType_CONSTR_NOTNULL:
			position := catalog.ColumnNamed(table.Columns, c.column)
			if err = setNotNull(ed, table, &table.Columns[position], c.Conname); c.holds {
				old = tree.Shell(old)
				old.Columns[position].NotNull = true
			}
		case c.Contype == pg.ConstrType_CONSTR_CHECK:
			err = addCheck(ed, table, c.Constraint, isNew)
		case c.Contype == pg.ConstrType_CONSTR_EXCLUSION:
			err = pgerr.Unsupported("EXCLUDE").At(c.Location)
		case c.Contype == pg.ConstrType_CONSTR_FOREIGN:
			foreign = append(foreign, c)
		case c.IsKey() && isNew:
			keys = append(keys, c.Constraint)
		case c.IsKey():
			err = indexes.AddKey(ed, table, c.Constraint)
		}
		if err != nil {
			return err
		}
	}
	if err := indexes.AddKeys(ed, table, keys); err != nil {
		return err
	}
	if err := StoreChecked(ed, table, old); err != nil || foreign == nil {
		return err
	}
	for _, c := range foreign {
		if err := addForeignKey(ed, table, c); err != nil {
			return err
		}
		key := &table.ForeignKeys[len(table.ForeignKeys)-1]
		key.NotValid = key.NotValid && !isNew
	}
	return ed.Store(table)
}

// StoreChecked stores a private table, and checks its rows against each index, NOT NULL and CHECK
// that holds for them now and did not in old.
func StoreChecked(ed *edit.Editor, table, old *catalog.Table) error {
	if err := ed.Store(table); err != nil {
		return err
	}
	if err := indexes.Check(ed, table, old); err != nil {
		return err
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		if was := old.Position(column.Number); column.NotNull && (was < 0 || !old.Columns[was].NotNull) && !isProvedNotNull(old, column) {
			if err := validateNotNull(ed, table, column); err != nil {
				return err
			}
		}
	}
	for _, check := range NewlyValid(table.Checks, old.Checks) {
		if err := validateCheck(ed, table, check); err != nil {
			return err
		}
	}
	return nil
}

// NewlyValid returns the checks that are to hold for every row, and were not in old.
func NewlyValid(checks, old []catalog.Check) []catalog.Check {
	same := func(a, b *catalog.Check) bool { return a.OID == b.OID && a.NotValid == b.NotValid }
	checks, old = lists.Changed(checks, old, same), lists.Changed(old, checks, same)
	return slices.DeleteFunc(slices.Clone(checks), func(check catalog.Check) bool {
		return check.NotValid || slices.ContainsFunc(old, func(was catalog.Check) bool { return same(&was, &check) })
	})
}

func setNotNull(ed *edit.Editor, table *catalog.Table, column *catalog.Column, name string) (err error) {
	if !column.NotNull {
		column.NotNullConstraint, err = ed.NewConstraint(table, name, column.Name, "not_null")
		column.NotNull = true
	}
	return err
}

func addCheck(ed *edit.Editor, table *catalog.Table, c *pg.Constraint, isNew bool) (err error) {
	var check catalog.Check
	if check.Condition, err = ed.Binder.TableCheck(c.RawExpr, table); err != nil {
		return err
	}
	var used []string
	check.Condition.FreeVars(func(v *expr.Expr) { used = append(used, v.Name) })
	if used = slices.Compact(used); len(used) > 1 {
		used = nil
	}
	if isNew && slices.ContainsFunc(table.Checks, func(other catalog.Check) bool { return other.Name == c.Conname }) {
		return pgerr.New(pgerr.DuplicateObject, `check constraint "%s" already exists`, c.Conname)
	}
	check.Constraint, err = ed.NewConstraint(table, c.Conname, strings.Join(used, ""), "check")
	check.NotValid = c.SkipValidation && !isNew
	table.Checks = SortedChecks(append(table.Checks, check))
	return err
}

func SortedChecks(checks []catalog.Check) []catalog.Check {
	slices.SortFunc(checks, func(a, b catalog.Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks
}

// ConstraintNamed finds a constraint of a table or domain. It returns either that or its index, or neither.
func ConstraintNamed(owner catalog.Object, name string) (*catalog.Constraint, *catalog.Index) {
	for _, c := range catalog.Constraints(owner) {
		if c.Name == name {
			return c, nil
		}
	}
	if table, ok := owner.(*catalog.Table); ok {
		for _, index := range table.Indexes {
			if index.Constraint != 0 && index.Name.Name == name {
				return nil, index
			}
		}
	}
	return nil, nil
}

func UndefinedConstraint(owner catalog.Object, name string) *pgerr.Error {
	noun := "relation"
	if catalog.KindOf(owner) == catalog.DomainKind {
		noun = "domain"
	}
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of %s "%s" does not exist`, name, noun, owner.Identity().Name.Name)
}

func DropConstraint(ed *edit.Editor, relation catalog.Object, cmd *pg.AlterTableCmd) error {
	table := relation.(*catalog.Table)
	c, index := ConstraintNamed(table, cmd.Name)
	switch {
	case index != nil:
		return cascade.Drop(ed, cmd.Behavior, ed.Dropped(index))
	case c == nil:
		return ed.Absent(UndefinedConstraint(table, cmd.Name), cmd.MissingOk)
	}
	if i := slices.IndexFunc(table.Columns, func(column catalog.Column) bool { return column.NotNullConstraint.OID == c.OID }); i >= 0 {
		return edit.Modify(ed, table, func(private *catalog.Table) error { return dropNotNull(private, &private.Columns[i]) })
	}
	if err := triggers.CheckNotOfTrigger(ed, table, c); err != nil {
		return err
	}
	return cascade.Drop(ed, cmd.Behavior, ed.PartOf(table, catalog.Ref{OID: c.OID}))
}

func dropNotNull(table *catalog.Table, column *catalog.Column) error {
	if column.Identity != catalog.NoIdentity {
		return columnIs(table, column, "an identity column")
	}
	if key := table.PrimaryKey(); key != nil && slices.Contains(key.Columns(), column.Number) {
		return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
	}
	column.NotNull, column.NotNullConstraint = false, catalog.Constraint{}
	return nil
}

func ValidateConstraint(ed *edit.Editor, table *catalog.Table, cmd *pg.AlterTableCmd) error {
	c, index := ConstraintNamed(table, cmd.Name)
	switch {
	case index != nil:
		return pgerr.New(pgerr.WrongObjectType, `cannot validate constraint "%s" of relation "%s"`, cmd.Name, table.Name.Name).
			WithDetail("This operation is not supported for this type of constraint.")
	case c == nil:
		return UndefinedConstraint(table, cmd.Name)
	case !c.NotValid:
		return nil
	}
	c.NotValid = false
	if i := slices.IndexFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == c.OID }); i >= 0 {
		return validateForeignKey(ed, table, &table.ForeignKeys[i], false)
	}
	return nil
}
