package trigger

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/after"
	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Before fires the BEFORE ROW or INSTEAD OF triggers for each row of a change in turn.
func (t *Statement) Before(change after.Change, admit func(k int, replacement types.Row)) (fired bool, err error) {
	firings := t.matching(change.Table, change.Kind, catalog.Before|catalog.ForEachRow)
	if firings == nil {
		return false, nil
	}
	all := changedRows(change)
	for i, column := range change.Table.Columns {
		if column.Generated && change.Kind == expr.Update { // it is computed after the triggers
			types.Values[types.Row](all[bind.NewRow])[0].Columns[i].Fill(all[bind.NewRow].Len(), column.Type.Null(), 0)
		}
	}
	views, rows := [2]*types.Column{all[0].Slice(0, 0), all[1].Slice(0, 0)}, make([]*types.Column, 2)
	for k := range all[bind.NewRow].Len() {
		for side, view := range views {
			view.View(all[side], k, k+1)
			rows[side] = view
		}
		switch admitted, err := t.fireInTurn(firings, rows); {
		case err != nil:
			return true, err
		case admitted && change.Kind == expr.Delete:
			admit(k, types.Row{})
		case admitted:
			admit(k, types.Values[types.Row](rows[bind.NewRow])[0])
		}
	}
	return true, nil
}

// fireInTurn gives each trigger the row that the one before has returned, and leaves the last in rows.
func (t *Statement) fireInTurn(firings []firing, rows []*types.Column) (admitted bool, err error) {
	for _, f := range firings {
		f.rows = rows
		if holds, err := t.holds(f); err != nil {
			return false, err
		} else if !holds {
			continue
		}
		result, err := t.fire(f)
		if err != nil || result.IsNull(0) {
			return false, err
		}
		if f.kind != expr.Delete {
			rows[bind.NewRow] = result
		}
	}
	return true, t.Session.Env().Interrupted()
}

// triggerUse is a trigger under one catalog.
type triggerUse struct {
	catalog *catalog.Catalog
	trigger *catalog.Trigger
}

// Watches reports whether a BEFORE ROW trigger could tell which rows have been written when it fires.
func (t *Statement) Watches(table *catalog.Table, kind expr.WriteKind) bool {
	for i := range table.Triggers { // enabled or not, as the answer must outlast a change of session_replication_role
		trigger := &table.Triggers[i]
		if trigger.Type.Stage() != catalog.Before|catalog.ForEachRow || trigger.Type&catalog.On(kind) == 0 {
			continue
		}
		blind, _ := t.Cache.blind.Get(triggerUse{t.Session.Catalog(), trigger}, func() (bool, error) {
			return t.isBlind(firing{Trigger: trigger, table: table, kind: kind})
		})
		if !blind { // also after an error, which firing will report
			return true
		}
	}
	return false
}

func (t *Statement) isBlind(f firing) (bool, error) {
	if f.When != "" {
		if condition, err := t.condition(f); err != nil || condition.Expr.Contains(isUnforeseeable) {
			return false, err
		}
	}
	if f.Builtin != "" {
		return true, nil
	}
	program, err := t.Session.Program(f.Function)
	mayRead := func(name *pg.RangeVar) bool { return t.isOtherTable(name, f.table) }
	if function, ok := t.Session.Catalog().ByOID(f.Function).(*catalog.Function); ok && function.Settings != nil {
		mayRead = func(*pg.RangeVar) bool { return false } // under another search path
	}
	return err == nil && program.OnlyReads(t.isHarmless, mayRead), err
}

func isUnforeseeable(e *expr.Expr) bool {
	return e.Func != nil && (e.Func.OID != 0 || e.Func.Volatility == expr.Volatile)
}

// isHarmless reports whether a call can only be of a built-in that neither has nor sees effects.
func (t *Statement) isHarmless(call *pg.FuncCall) bool {
	name := call.Funcname[len(call.Funcname)-1].GetString_().GetSval()
	isDefinedIn := func(schema string) bool {
		return t.Session.Catalog().Functions(catalog.Name{Schema: schema, Name: name}) != nil
	}
	isVolatile := func(b *functions.Builtin) bool { return b.Volatility == expr.Volatile && !b.SelfContained }
	overloads := builtin.Functions(name)
	return overloads != nil && !slices.ContainsFunc(overloads, isVolatile) &&
		!isDefinedIn(call.Funcname[0].GetString_().GetSval()) && !slices.ContainsFunc(t.Session.BindEnv().SearchPath, isDefinedIn)
}

// isOtherTable reports whether a name can only be that of a table other than target, which runs no policy.
func (t *Statement) isOtherTable(name *pg.RangeVar, target *catalog.Table) (found bool) {
	env := t.Session.BindEnv()
	for _, schema := range append([]string{name.Schemaname, env.TemporarySchema}, env.SearchPath...) {
		if object := env.Catalog.ByName(catalog.Name{Schema: schema, Name: name.Relname}); object != nil {
			table, isTable := object.(*catalog.Table)
			if found = isTable && name.Relname != target.Name.Name && table.Security.Policies == nil; !found {
				break
			}
		}
	}
	return found
}
