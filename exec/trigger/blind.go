package trigger

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// triggerUse is a trigger under one catalog and search path.
type triggerUse struct {
	catalog *catalog.Catalog
	trigger *catalog.Trigger
	path    string
}

// Watches reports whether a BEFORE ROW trigger could tell which rows have been written when it fires.
func (t *Statement) Watches(table *catalog.Table, kind expr.WriteKind) bool {
	for i := range table.Triggers { // enabled or not, as the answer must outlast a change of session_replication_role
		trigger := &table.Triggers[i]
		if trigger.Type.Stage() != catalog.Before|catalog.ForEachRow || trigger.Type&catalog.On(kind) == 0 {
			continue
		}
		use := triggerUse{t.Session.Catalog(), trigger, strings.Join(t.Session.BindEnv().SearchPath, "\x00")}
		blind, _ := t.Cache.blind.Get(use, func() (bool, error) {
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
	if err != nil {
		return false, err
	}
	function := t.Session.Catalog().ByOID(f.Function).(*catalog.Function)
	hasOwnPath := function.Settings != nil || function.SecurityDefiner
	mayBeTarget := func(name *pg.RangeVar) bool { return hasOwnPath || !t.isOtherTable(name, f.table) }
	return program.OnlyReads(func(u parse.Usage) bool {
		return slices.ContainsFunc(u.Calls, t.mayAct) || slices.ContainsFunc(u.Fields, t.isUserFunction) ||
			slices.ContainsFunc(u.Relations, mayBeTarget)
	}), nil
}

func isUnforeseeable(e *expr.Expr) bool {
	return e.Func != nil && (e.Func.OID != 0 || e.Func.Volatility == expr.Volatile)
}

// mayAct reports whether a call can be of anything but a built-in that neither has nor sees effects.
func (t *Statement) mayAct(call *pg.FuncCall) bool {
	name := call.Funcname[len(call.Funcname)-1].GetString_().GetSval()
	qualified := catalog.Name{Schema: call.Funcname[0].GetString_().GetSval(), Name: name}
	isVolatile := func(b *functions.Builtin) bool { return b.Volatility == expr.Volatile && !b.SelfContained }
	overloads := builtin.Functions(name)
	return overloads == nil || slices.ContainsFunc(overloads, isVolatile) ||
		t.Session.Catalog().Functions(qualified) != nil || t.isUserFunction(name)
}

func (t *Statement) isUserFunction(name string) bool {
	return slices.ContainsFunc(t.Session.BindEnv().SearchPath, func(schema string) bool {
		return t.Session.Catalog().Functions(catalog.Name{Schema: schema, Name: name}) != nil
	})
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
