// Package triggers defines the triggers of tables and views. exec/trigger fires them.
//
// Invariants:
//   - A relation's triggers have distinct names and are kept in their order, which is the order of firing.
//   - A transition table belongs to an AFTER trigger with one event.
package triggers

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/routines"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Dispatch recognises the statements on triggers.
func Dispatch(node *pg.Node) (tag string, run func(*edit.Editor) error) {
	const trigger = pg.ObjectType_OBJECT_TRIGGER
	switch drop, rename, comment := node.GetDropStmt(), node.GetRenameStmt(), node.GetCommentStmt(); {
	case node.GetCreateTrigStmt() != nil:
		return edit.Handler("CREATE TRIGGER", createTrigger, node.GetCreateTrigStmt())
	case drop.GetRemoveType() == trigger:
		return edit.Handler("DROP TRIGGER", dropTrigger, drop)
	case rename.GetRenameType() == trigger:
		return edit.Handler("ALTER TRIGGER", renameTrigger, rename)
	case comment.GetObjtype() == trigger:
		table, name := edit.PartName(comment.Object)
		return "COMMENT", func(ed *edit.Editor) error {
			return alterTrigger(ed, table, name, ed.MustOwnRelation, func(_ *catalog.Table, t *catalog.Trigger) error {
				t.Comment = comment.Comment
				return nil
			})
		}
	}
	return "", nil
}

func triggerIndex(table *catalog.Table, name string) int {
	return slices.IndexFunc(table.Triggers, func(t catalog.Trigger) bool { return t.Name == name })
}

func noSuchTrigger(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, table.Name.Name)
}

func duplicateTrigger(table *catalog.Table, name string) error {
	return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, name, table.Name.Name)
}

// withTriggers stores a change to the triggers of a table, or of a view as a table, if may allows it.
func withTriggers(ed *edit.Editor, name *pg.RangeVar, may func(catalog.Object) error, change func(*catalog.Table) error) error {
	object, err := ed.FindAnyones(catalog.TableKind, name, false)
	if err == nil {
		err = may(object)
	}
	switch kind := catalog.KindOf(object); {
	case err != nil:
		return err
	case kind != catalog.TableKind && kind != catalog.ViewKind:
		return edit.NotFor(pgerr.New(pgerr.WrongObjectType, `relation "%s" cannot have triggers`, name.Relname), object)
	}
	return edit.Modify(ed, object, func(private catalog.Object) error {
		table := catalog.Triggered(private)
		err := change(table)
		slices.SortFunc(table.Triggers, func(a, b catalog.Trigger) int { return cmp.Compare(a.Name, b.Name) })
		*catalog.TriggersOf(private) = table.Triggers
		return err
	})
}

func alterTrigger(ed *edit.Editor, table *pg.RangeVar, name string, may func(catalog.Object) error, change func(*catalog.Table, *catalog.Trigger) error) error {
	return withTriggers(ed, table, may, func(table *catalog.Table) error {
		i := triggerIndex(table, name)
		if i < 0 {
			return noSuchTrigger(table, name)
		}
		return change(table, &table.Triggers[i])
	})
}

func renameTrigger(ed *edit.Editor, n *pg.RenameStmt) error {
	return alterTrigger(ed, n.Relation, n.Subname, ed.MustOwn, func(table *catalog.Table, t *catalog.Trigger) error {
		if t.Name != n.Newname && triggerIndex(table, n.Newname) >= 0 {
			return duplicateTrigger(table, n.Newname)
		}
		t.Name = n.Newname
		return nil
	})
}

func dropTrigger(ed *edit.Editor, n *pg.DropStmt) error {
	name, trigger := edit.PartName(n.Objects[0])
	if _, missing, _ := ed.LookUp(catalog.TableKind, name); missing != nil {
		return ed.Absent(missing, n.MissingOk)
	}
	return withTriggers(ed, name, ed.MustOwnRelation, func(table *catalog.Table) error {
		switch i := triggerIndex(table, trigger); {
		case i >= 0:
			table.Triggers = slices.Delete(table.Triggers, i, i+1)
		case !n.MissingOk:
			return noSuchTrigger(table, trigger)
		default:
			ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `trigger "%s" for relation "%s" does not exist, skipping`, trigger, edit.Written(name)))
		}
		return nil
	})
}

func SetEnabled(table *catalog.Table, name string, to catalog.Enabling) error {
	if name != "" && triggerIndex(table, name) < 0 {
		return noSuchTrigger(table, name)
	}
	for i, trigger := range table.Triggers {
		if name == "" || name == trigger.Name {
			table.Triggers[i].Enabled = to
		}
	}
	return nil
}

func createTrigger(ed *edit.Editor, n *pg.CreateTrigStmt) error {
	t := catalog.Trigger{OID: ed.Tx.NewOID(), Name: n.Trigname, Type: catalog.TriggerType(n.Timing | n.Events)}
	if n.Row {
		t.Type |= catalog.ForEachRow
	}
	for _, arg := range n.Args {
		t.Arguments = append(t.Arguments, parse.Word(arg))
	}
	may := func(table catalog.Object) error { return catalog.Require(ed.Bind.User, acl.Trigger, table) }
	return withTriggers(ed, n.Relation, may, func(table *catalog.Table) error {
		if err := defineTrigger(ed, table, &t, n); err != nil {
			return err
		}
		switch i := triggerIndex(table, t.Name); {
		case i < 0:
			table.Triggers = append(table.Triggers, t)
		case n.Replace && table.Triggers[i].Constraint.OID != 0:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, t.Name, table.Name.Name)
		case n.Replace:
			t.OID, table.Triggers[i] = table.Triggers[i].OID, t
		default:
			return duplicateTrigger(table, t.Name)
		}
		return nil
	})
}

func defineTrigger(ed *edit.Editor, table *catalog.Table, t *catalog.Trigger, n *pg.CreateTrigStmt) error {
	if err := checkTriggerKind(ed.Bind.Catalog.ByOID(table.OID), t, n); err != nil {
		return err
	}
	for _, node := range n.TransitionRels {
		if err := defineTransition(t, node.GetTriggerTransition(), n); err != nil {
			return err
		}
	}
	if n.WhenClause != nil {
		if err := defineCondition(ed, table, t, n.WhenClause); err != nil {
			return err
		}
	}
	if err := chooseTriggerFunction(ed, t, n.Funcname); err != nil {
		return err
	}
	for _, name := range n.Columns {
		column, err := depend.ColumnOf(table, parse.Word(name))
		if err != nil {
			return err
		}
		if slices.Contains(t.UpdateOf, column.Number) {
			return pgerr.RepeatedColumn(column.Name)
		}
		t.UpdateOf = append(t.UpdateOf, column.Number)
	}
	if n.Isconstraint && triggerIndex(table, t.Name) < 0 {
		return makeConstraint(ed, table, t, n)
	}
	return nil
}

func defineTransition(t *catalog.Trigger, table *pg.TriggerTransition, n *pg.CreateTrigStmt) error {
	side, word, event, kind := bind.OldRow, "OLD", catalog.OnDelete, "a DELETE"
	if table.IsNew {
		side, word, event, kind = bind.NewRow, "NEW", catalog.OnInsert, "an INSERT"
	}
	switch {
	case !table.IsTable:
		return pgerr.New(pgerr.FeatureNotSupported, "ROW variable naming in the REFERENCING clause is not supported").
			WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
	case t.Type&catalog.Before != 0:
		return pgerr.New(pgerr.InvalidObjectDefinition, "transition table name can only be specified for an AFTER trigger")
	case t.Type&catalog.OnTruncate != 0:
		return pgerr.New(pgerr.FeatureNotSupported, "TRUNCATE triggers with transition tables are not supported")
	case n.Events&(n.Events-1) != 0:
		return pgerr.New(pgerr.FeatureNotSupported, "transition tables cannot be specified for triggers with more than one event")
	case n.Columns != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "transition tables cannot be specified for triggers with column lists")
	case t.Type&(event|catalog.OnUpdate) == 0:
		return pgerr.New(pgerr.InvalidObjectDefinition, "%s TABLE can only be specified for %s or UPDATE trigger", word, kind)
	case t.Tables[side] != "":
		return pgerr.New(pgerr.InvalidObjectDefinition, "%s TABLE cannot be specified multiple times", word)
	case slices.Contains(t.Tables[:], table.Name):
		return pgerr.New(pgerr.InvalidObjectDefinition, "OLD TABLE name and NEW TABLE name cannot be the same")
	}
	t.Tables[side] = table.Name
	return nil
}

func chooseTriggerFunction(ed *edit.Editor, t *catalog.Trigger, parts []*pg.Node) error {
	name := edit.RangeVar(parts)
	if rows := builtin.Functions(name.Relname); len(rows) > 0 && rows[0].Fire != nil && cmp.Or(name.Schemaname, catalog.SystemSchema) == catalog.SystemSchema {
		t.Builtin = name.Relname
		return nil
	}
	f, missing, err := routines.Find(ed, "function", &pg.ObjectWithArgs{Objname: parts})
	switch {
	case err != nil:
		return err
	case missing != nil:
		return missing
	case !f.Routine.Result.Is(types.Trigger):
		return pgerr.New(pgerr.InvalidObjectDefinition, "function %s must return type trigger", edit.Written(name))
	}
	t.Function = f.OID
	return catalog.Require(ed.Bind.User, acl.Execute, f)
}

func defineCondition(ed *edit.Editor, table *catalog.Table, t *catalog.Trigger, node *pg.Node) (err error) {
	if t.When, err = parse.Text(routines.Selecting(node)); err != nil {
		return err
	}
	condition, err := bind.New(ed.Bind, nil).TriggerCondition(t.When, table.RowType)
	if err != nil {
		return edit.WithoutPosition(err)
	}
	t.When = "SELECT " + deparse.Qualifying(ed.Bind).Stored(condition)
	condition.Contains(func(e *expr.Expr) bool {
		switch {
		case e.Kind == expr.Field && e.Args[0].Kind == expr.Param:
			t.WhenColumns = append(t.WhenColumns, table.Columns[e.Index].Number)
		case e.Kind != expr.Param:
		case t.Type&catalog.ForEachRow == 0:
			err = pgerr.New(pgerr.InvalidObjectDefinition, "statement trigger's WHEN condition cannot reference column values")
		case e.Index == bind.OldRow && t.Type&catalog.OnInsert != 0:
			err = pgerr.New(pgerr.InvalidObjectDefinition, "INSERT trigger's WHEN condition cannot reference OLD values")
		case e.Index == bind.NewRow && t.Type&catalog.OnDelete != 0:
			err = pgerr.New(pgerr.InvalidObjectDefinition, "DELETE trigger's WHEN condition cannot reference NEW values")
		}
		return err != nil
	})
	return err
}

// FollowRename changes the name of a column in the conditions of triggers.
func FollowRename(triggers []catalog.Trigger, from, to string) {
	for i, t := range triggers {
		tokens, _ := parse.Tokens(t.When) // it has been parsed before
		for k := len(tokens) - 1; k > 1; k-- {
			if column, row := tokens[k], tokens[k-2].Name; column.Name == from && tokens[k-1].Is(".") && (row == "new" || row == "old") {
				triggers[i].When = triggers[i].When[:column.Start] + ident.Quote(to) + triggers[i].When[column.End():]
			}
		}
	}
}
