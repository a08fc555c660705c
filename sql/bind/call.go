package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
)

func (b *exprBinder) callOf(n *pg.FuncCall) typing.Call {
	c := typing.Call{Name: b.names.Qualify(n.Funcname, n.Location), Spread: n.FuncVariadic, At: n.Location}
	for _, node := range n.Args {
		c.Add(b.expr(cmp.Or(node.GetNamedArgExpr().GetArg(), node)), node.GetNamedArgExpr())
	}
	if n.AggWithinGroup {
		for _, node := range n.AggOrder {
			c.Add(b.expr(node.GetSortBy().Node), nil)
		}
	}
	return c
}

func (b *exprBinder) funcCall(n *pg.FuncCall) *expr.Expr {
	start := b.mark()
	c := b.callOf(n)
	best := b.calls.Overloads(c)
	if len(c.Args) == 1 && c.Names == nil && !c.Spread && aggregateSyntax(n) == "" && n.Over == nil {
		if e := b.castOrField(c, best); e != nil {
			return e.At(c.At)
		}
	}
	if len(best) != 1 {
		panic(b.calls.Unresolved(c, len(best) > 1, len(n.AggOrder) > 1 && !n.AggWithinGroup))
	}
	f := best[0].Builtin
	b.calls.CheckNotProcedure(c, best[0])
	checkCallSyntax(n, c.Name, f)
	e := b.calls.Complete(c, best[0])
	if e.Written = expr.AsFunction; n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		e.Written = expr.AsSQLSyntax
	}
	if e.Kind == expr.Call && (c.Names != nil || len(c.Args) < len(e.Args)) {
		e.Syntax = c.Syntax(e, best[0])
	}
	switch {
	case n.Over != nil:
		return b.windowCall(n, e, start)
	case f.Class == expr.Aggregate || f.Class == expr.OrderedSet:
		return b.aggregateCall(n, e, start)
	case f.Class == expr.SetReturning:
		if !b.scope.Clause.Sets {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.scope.Clause.Name).At(c.At))
		}
		b.scope.lastSet = e
	}
	return b.checkPopulated(e)
}

// castOrField reads name(value) as a cast to the type of that name or as value.name, unless a
// function has a better claim, in which case it returns nil.
func (b *exprBinder) castOrField(c typing.Call, best []coerce.Candidate) *expr.Expr {
	arg := c.Args[0]
	if len(best) == 1 && best[0].Params[0].Is(arg.Type) {
		return nil
	}
	if t := b.names.FindType(c.Name); t != nil && t.Category != types.CompositeCategory && !coerce.IsRow(arg.Type) {
		if arg.Kind == expr.Param && typing.IsUnknown(arg) && len(best) > 0 && t.Category != types.StringCategory {
			return nil
		}
		if e := b.casts.Convert(arg, t, types.NoTypmod, functions.Explicit); e != nil {
			return e
		}
	}
	if i := build.FieldIndex(arg.Type, c.Name.Name); i >= 0 && len(best) == 0 && c.Name.Schema == "" {
		return b.scopes.Field(arg, i)
	}
	return nil
}

// Call binds CALL as a query whose one output is the call of the procedure.
func (b *Binder) Call(stmt *pg.CallStmt) (q *expr.Query, err error) {
	defer pgerr.Catch(&err)
	defer b.leave(b.enter())
	b.scope.Clause = &scope.Clause{Name: "CALL arguments", WithoutSubqueries: "CALL argument"}
	c := b.callOf(stmt.Funccall)
	switch best := b.calls.Overloads(c); {
	case len(best) > 1:
		return nil, pgerr.New(pgerr.AmbiguousFunction, "procedure %s is not unique", c.Signature()).At(c.At).
			WithHint("Could not choose a best candidate procedure. You might need to add explicit type casts.")
	case len(best) == 0:
		return nil, pgerr.New(pgerr.UndefinedFunction, "procedure %s does not exist", c.Signature()).At(c.At).
			WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
	case best[0].User == nil || !best[0].User.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", c.Signature()).At(c.At).WithHint("To call a function, use SELECT.")
	default:
		return &expr.Query{Outputs: []expr.Output{{Expr: b.calls.Complete(c, best[0])}}}, nil
	}
}
