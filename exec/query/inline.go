package query

import (
	"slices"

	"github.com/pgflat/pgflat/exec/scope"
	"github.com/pgflat/pgflat/exec/statement"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/lock"
)

// inlineBody is plan.Env.Body for the plan of caller, which takes over the query's locks. A function
// that the user may not run, or that is at fault, is left for its call to report.
func (r *Runner) inlineBody(caller *statement.Binding, call *expr.Expr, snapshot *storage.Snapshot) (*expr.Query, error) {
	f, ok := caller.Catalog.ByOID(call.Func.OID).(*catalog.Function)
	hasType := func(arg *expr.Expr, t *types.Type) bool { return arg.Type.Is(t) }
	if !ok || !IsPlainSQL(f) || f.Routine.Strict || f.Routine.Volatility == expr.Volatile ||
		!slices.EqualFunc(call.Args, f.Routine.Args, hasType) || catalog.Require(caller.User, acl.Execute, f) != nil {
		return nil, nil
	}
	body, err := r.bindSoleQuery(f)
	if body == nil || body.Catalog != caller.Catalog || body.User != caller.User || body.ReadsClock ||
		!slices.Equal(body.SearchPath, caller.SearchPath) || access.Check(body.User, body.Catalog, body.Demands) != nil {
		return nil, err
	}
	doesMoreThanRead := func(intent bind.Intent) bool {
		return intent.Mode != lock.AccessShare || snapshot.CheckReadable(intent.OID) != nil
	}
	if slices.ContainsFunc(body.Intents, doesMoreThanRead) {
		return nil, nil
	}
	for _, intent := range body.Intents {
		if !slices.Contains(caller.Intents, intent) {
			caller.Intents = append(slices.Clip(caller.Intents), intent)
		}
	}
	return body.Query, nil
}

// IsPlainSQL reports whether the body of f is SQL that runs under its caller's user and settings.
func IsPlainSQL(f *catalog.Function) bool {
	return f.Language == catalog.SQL && f.Settings == nil && !f.SecurityDefiner
}

// bindSoleQuery binds and locks the body of a SQL function, if that is one sound SELECT. It fails only
// for want of a lock.
func (r *Runner) bindSoleQuery(f *catalog.Function) (*statement.Binding, error) {
	program, err := r.Routines.Program(f.OID)
	if err != nil {
		return nil, nil //nolint:nilerr // the call reports it
	}
	nodes, variables := program.Statements(f.Routine.Args)
	if len(nodes) != 1 || nodes[0].GetSelectStmt() == nil || statement.QueryIn(nodes[0]) != nodes[0] {
		return nil, nil
	}
	defer func(outer scope.Body) { r.scope.Body = outer }(r.scope.Body)
	r.scope.Body = scope.Body{Variables: variables, Settled: f.Inline != nil}
	b, err := r.Bind(nil, func(binder *bind.Binder) (*expr.Query, error) { return binder.Query(nodes[0]) })
	if b != nil && err != nil {
		return nil, nil
	}
	return b, err
}
