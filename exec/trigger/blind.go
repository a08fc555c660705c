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
	function := t.Session.Catalog().ByOID(f.Function).(*catalog.Function)
	seen := map[*catalog.Function]bool{}
	return t.ignores(function, f.table, seen) && t.domainsIgnore(f.table, seen), nil
}

// domainsIgnore is ignores for the constraints of all domains, as any assignment may test one.
func (t *Statement) domainsIgnore(target *catalog.Table, seen map[*catalog.Function]bool) bool {
	callsSuspect := func(e *expr.Expr) bool {
		return e.Func != nil && e.Func.OID != 0 && !t.ignores(t.Session.Catalog().ByOID(e.Func.OID).(*catalog.Function), target, seen)
	}
	return !slices.ContainsFunc(t.Session.Catalog().OfKind(catalog.DomainKind), func(domain catalog.Object) bool {
		return slices.ContainsFunc(domain.(*catalog.Type).Checks, func(check catalog.Check) bool { return check.Condition.Contains(callsSuspect) })
	})
}

// ignores reports whether a function, with those that it calls, has no effect and cannot read target.
func (t *Statement) ignores(function *catalog.Function, target *catalog.Table, seen map[*catalog.Function]bool) bool {
	const mostFunctions = 64
	if seen[function] {
		return true
	}
	seen[function] = true
	program, err := t.Session.Program(function.OID)
	if err != nil || len(seen) > mostFunctions || slices.ContainsFunc(function.Params, func(p catalog.Param) bool { return p.Default.Contains(isUnforeseeable) }) {
		return false
	}
	hasOwnPath := function.Settings != nil || function.SecurityDefiner
	mayBeTarget := func(name *pg.RangeVar) bool { return hasOwnPath || !t.isOtherTable(name, target) }
	isSuspect := func(callee *catalog.Function) bool { return hasOwnPath || !t.ignores(callee, target, seen) }
	mayAct := func(call *pg.FuncCall) bool {
		name := parse.Word(call.Funcname[len(call.Funcname)-1])
		builtins, users := builtin.Functions(name), t.userFunctions(parse.Word(call.Funcname[max(len(call.Funcname)-2, 0)]), name)
		return builtins == nil && users == nil || slices.ContainsFunc(builtins, hasOrSeesEffects) || slices.ContainsFunc(users, isSuspect)
	}
	mayBeCall := func(field string) bool { return slices.ContainsFunc(t.userFunctions("", field), isSuspect) }
	return program.OnlyReads(func(u parse.Usage) bool {
		return slices.ContainsFunc(u.Calls, mayAct) || slices.ContainsFunc(u.Fields, mayBeCall) || slices.ContainsFunc(u.Relations, mayBeTarget)
	})
}

func isUnforeseeable(e *expr.Expr) bool {
	return e.Func != nil && (e.Func.OID != 0 || e.Func.Volatility == expr.Volatile)
}

func hasOrSeesEffects(b *functions.Builtin) bool {
	return b.Volatility == expr.Volatile && !b.SelfContained
}

// schemasFor returns all in which a name may lie, given the schema that qualifies it, or "".
func (t *Statement) schemasFor(qualifier string) []string {
	env := t.Session.BindEnv()
	return append([]string{qualifier, env.TemporarySchema}, env.SearchPath...)
}

// userFunctions returns all that a name may stand for.
func (t *Statement) userFunctions(qualifier, name string) (found []*catalog.Function) {
	for _, schema := range t.schemasFor(qualifier) {
		found = append(found, t.Session.Catalog().Functions(catalog.Name{Schema: schema, Name: name})...)
	}
	return found
}

// isOtherTable reports whether a name can only be that of a table other than target, which runs no policy.
func (t *Statement) isOtherTable(name *pg.RangeVar, target *catalog.Table) (found bool) {
	for _, schema := range t.schemasFor(name.Schemaname) {
		if object := t.Session.BindEnv().Catalog.ByName(catalog.Name{Schema: schema, Name: name.Relname}); object != nil {
			table, isTable := object.(*catalog.Table)
			if found = isTable && name.Relname != target.Name.Name && table.Security.Policies == nil; !found {
				break
			}
		}
	}
	return found
}
