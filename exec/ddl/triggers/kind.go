package triggers

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/storage/catalog"
)

// checkTriggerKind fails unless a table or view can have a trigger such as t.
func checkTriggerKind(owner catalog.Object, t *catalog.Trigger, n *pg.CreateTrigStmt) error {
	_, isView := owner.(*catalog.View)
	instead := t.Type&catalog.InsteadOf != 0
	wrongOwner := pgerr.New(pgerr.WrongObjectType, `"%s" is a %s`, owner.Identity().Name.Name, catalog.KindOf(owner))
	refuse := func(message string) error { return pgerr.New(pgerr.FeatureNotSupported, "%s", message) }
	switch {
	case instead && !isView:
		return wrongOwner.WithDetail("Tables cannot have INSTEAD OF triggers.")
	case isView && !instead && n.Row:
		return wrongOwner.WithDetail("Views cannot have row-level BEFORE or AFTER triggers.")
	case isView && t.Type&catalog.OnTruncate != 0:
		return wrongOwner.WithDetail("Views cannot have TRUNCATE triggers.")
	case n.Row && t.Type&catalog.OnTruncate != 0:
		return refuse("TRUNCATE FOR EACH ROW triggers are not supported")
	case instead && !n.Row:
		return refuse("INSTEAD OF triggers must be FOR EACH ROW")
	case instead && n.WhenClause != nil:
		return refuse("INSTEAD OF triggers cannot have WHEN conditions")
	case instead && n.Columns != nil:
		return refuse("INSTEAD OF triggers cannot have column lists")
	case isView && n.TransitionRels != nil:
		return wrongOwner.WithDetail("Triggers on views cannot have transition tables.")
	case n.Constrrel != nil:
		return pgerr.Unsupported("a constraint trigger with FROM")
	}
	return nil
}

// makeConstraint makes a new trigger a constraint, under the same name.
func makeConstraint(ed *edit.Editor, table *catalog.Table, t *catalog.Trigger, n *pg.CreateTrigStmt) error {
	if slices.Contains(catalog.ConstraintNames(table), t.Name) {
		return edit.DuplicateConstraint(table, t.Name)
	}
	t.Constraint, t.Deferrable, t.InitiallyDeferred = catalog.Constraint{OID: ed.Tx.NewOID(), Name: t.Name}, n.Deferrable, n.Initdeferred
	return nil
}

// CheckNotOfTrigger fails for the constraint of a trigger, which goes only with the trigger.
func CheckNotOfTrigger(ed *edit.Editor, table *catalog.Table, c *catalog.Constraint) error {
	i := slices.IndexFunc(table.Triggers, func(t catalog.Trigger) bool { return t.Constraint.OID == c.OID })
	if i < 0 {
		return nil
	}
	trigger := "trigger " + table.Triggers[i].Name + " on " + ed.Describe(table)
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", ed.DescribesConstraint(table, c.Name)(), trigger).
		WithHint("You can drop %s instead.", trigger)
}
