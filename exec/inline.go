package exec

import (
	"slices"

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
func (s *Session) inlineBody(caller *binding, call *expr.Expr, snapshot *storage.Snapshot) (*expr.Query, error) {
	f, ok := caller.catalog.ByOID(call.Func.OID).(*catalog.Function)
	hasType := func(arg *expr.Expr, t *types.Type) bool { return arg.Type.Is(t) }
	if !ok || !isPlainSQL(f) || f.Routine.Strict || f.Routine.Volatility == expr.Volatile ||
		!slices.EqualFunc(call.Args, f.Routine.Args, hasType) || catalog.Require(caller.user, acl.Execute, f) != nil {
		return nil, nil
	}
	body, err := s.bindSoleQuery(f)
	if body == nil || body.catalog != caller.catalog || body.user != caller.user || body.readsClock ||
		!slices.Equal(body.searchPath, caller.searchPath) || access.Check(body.user, body.catalog, body.demands) != nil {
		return nil, err
	}
	doesMoreThanRead := func(intent bind.Intent) bool {
		return intent.Mode != lock.AccessShare || snapshot.CheckReadable(intent.OID) != nil
	}
	if slices.ContainsFunc(body.intents, doesMoreThanRead) {
		return nil, nil
	}
	for _, intent := range body.intents {
		if !slices.Contains(caller.intents, intent) {
			caller.intents = append(slices.Clip(caller.intents), intent)
		}
	}
	return body.query, nil
}

// isPlainSQL reports whether the body of f is SQL that runs under its caller's user and settings.
func isPlainSQL(f *catalog.Function) bool {
	return f.Language == catalog.SQL && f.Settings == nil && !f.SecurityDefiner
}

// bindSoleQuery binds and locks the body of a SQL function, if that is one sound SELECT. It fails only
// for want of a lock.
func (s *Session) bindSoleQuery(f *catalog.Function) (*binding, error) {
	program, err := s.program(f)
	if err != nil {
		return nil, nil //nolint:nilerr // the call reports it
	}
	nodes, variables := program.Statements(f.Routine.Args)
	if len(nodes) != 1 || nodes[0].GetSelectStmt() == nil || queryIn(nodes[0]) != nodes[0] {
		return nil, nil
	}
	defer func(outer frame) { s.calls.frame = outer }(s.calls.frame)
	s.calls.variables, s.calls.settled = variables, f.Inline != nil
	b, err := s.bind(nil, func(binder *bind.Binder) (*expr.Query, error) { return binder.Query(nodes[0]) })
	if b != nil && err != nil {
		return nil, nil
	}
	return b, err
}
