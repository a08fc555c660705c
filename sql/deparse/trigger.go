package deparse

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Trigger returns the statement that creates a trigger.
func (p *Printer) Trigger(oid types.OID) (string, error) {
	owner := p.Env.Catalog.OwnerOfPart(oid)
	table := catalog.Triggered(owner)
	if table == nil {
		return "", nil
	}
	i := slices.IndexFunc(table.Triggers, func(t catalog.Trigger) bool { return t.OID == oid })
	if i < 0 {
		return "", nil
	}
	t, name, condition := table.Triggers[i], p.qualified(table.Name), ""
	if p.Pretty {
		name = p.relationName(owner)
	}
	if t.When != "" {
		env := p.Env
		env.Settled = true
		e, err := bind.New(env, nil).TriggerCondition(t.When, table.RowType)
		if err != nil {
			return "", err
		}
		condition = " WHEN (" + p.Stored(e) + ")"
	}
	events := when(t.Type&catalog.OnInsert != 0, " OR INSERT") + when(t.Type&catalog.OnDelete != 0, " OR DELETE") +
		when(t.Type&catalog.OnUpdate != 0, " OR UPDATE") + when(t.UpdateOf != nil, " OF "+columnNames(table, t.UpdateOf)) +
		when(t.Type&catalog.OnTruncate != 0, " OR TRUNCATE")
	if older, newer := t.Tables[bind.OldRow], t.Tables[bind.NewRow]; t.HasTables() {
		name += " REFERENCING" + when(older != "", " OLD TABLE AS "+ident.Quote(older)) + when(newer != "", " NEW TABLE AS "+ident.Quote(newer))
	}
	isConstraint := t.Constraint.OID != 0
	if isConstraint {
		name += when(!t.Deferrable, " NOT") + " DEFERRABLE INITIALLY " + when(t.InitiallyDeferred, "DEFERRED") + when(!t.InitiallyDeferred, "IMMEDIATE")
	}
	function := t.Builtin
	if f, ok := p.Env.Catalog.ByOID(t.Function).(*catalog.Function); ok {
		function = p.functionName(f.Routine)
	}
	return "CREATE " + when(isConstraint, "CONSTRAINT ") + "TRIGGER " + ident.Quote(t.Name) + " " + t.Type.Timing() +
		strings.TrimPrefix(events, " OR") + " ON " + name +
		" FOR EACH " + t.Type.Level() + condition + " EXECUTE FUNCTION " + function + "(" + commas(t.Arguments, literal) + ")", nil
}
