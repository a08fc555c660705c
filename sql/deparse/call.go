package deparse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func isCast(call *expr.Expr) bool {
	return call.Written == expr.Plainly && builtin.Of(call.Func).CastContext != 0
}

// keyword prints CURRENT_DATE and its kin.
func (p *Printer) keyword(e *expr.Expr) string {
	if e.Kind == expr.Fit {
		return fmt.Sprintf("%s(%d)", p.keyword(e.Args[0]), e.Typmod)
	}
	return strings.ToUpper(e.Func.Name)
}

// userFunction returns the present definition of a function that a user has defined, or nil.
func (p *Printer) userFunction(routine *expr.Routine) *catalog.Function {
	if p.Env.Catalog == nil {
		return nil
	}
	f, _ := p.Env.Catalog.ByOID(routine.OID).(*catalog.Function)
	return f
}

func (p *Printer) functionName(routine *expr.Routine) string {
	if f := p.userFunction(routine); f != nil {
		return p.prefix(f.Name.Schema) + ident.Quote(f.Name.Name)
	}
	f := builtin.Of(routine)
	return p.extensionPrefix(f.Extension) + when(f.Schema != "", p.prefix(f.Schema)) + ident.Quote(routine.Name)
}

func (p *Printer) call(e *expr.Expr) string {
	if e.Written == expr.AsSQLSyntax {
		bare := lists.Map(e.Args, func(arg *expr.Expr) string { return p.expr(p.unconverted(arg)) })
		if text := sqlSyntax(e, bare); text != "" {
			return text
		}
	}
	f, args := p.userFunction(e.Func), lists.Map(e.Args, p.expr)
	if e.Spread || f != nil && slices.ContainsFunc(f.Params, func(param catalog.Param) bool { return param.Mode == catalog.Variadic }) {
		args[len(args)-1] = "VARIADIC " + args[len(args)-1]
	}
	return p.functionName(e.Func) + "(" + strings.Join(args, ", ") + ")"
}

// sqlSyntax spells a call that was written with keywords, or returns "" if it may be an ordinary one.
func sqlSyntax(e *expr.Expr, args []string) string {
	last := len(args) - 1
	switch name := e.Func.Name; {
	case name == "extract" && e.Args[0].Kind == expr.Const:
		return "EXTRACT(" + ident.Quote(types.Values[string](e.Args[0].Value)[0]) + " FROM " + args[1] + ")"
	case name == "timezone" && last == 1 && !isOperation(e.Args[0]) && !isOperation(e.Args[1]):
		return "(" + args[1] + " AT TIME ZONE " + args[0] + ")"
	case name == "position":
		return "POSITION((" + args[1] + ") IN (" + args[0] + "))"
	case name == "substring" && e.Args[1].Type.Is(types.Int4):
		return "SUBSTRING(" + args[0] + " FROM " + args[1] + when(last == 2, " FOR "+args[last]) + ")"
	case name == "overlay":
		return "OVERLAY(" + args[0] + " PLACING " + args[1] + " FROM " + args[2] + when(last == 3, " FOR "+args[last]) + ")"
	case name == "overlaps":
		return "((" + args[0] + ", " + args[1] + ") OVERLAPS (" + args[2] + ", " + args[3] + "))"
	case strings.HasSuffix(name, "trim"):
		side := map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}[name]
		return "TRIM(" + side + when(last == 1, " "+args[last]) + " FROM " + args[0] + ")"
	}
	return ""
}

func (p *Printer) sortKeys(keys []expr.SortKey) string {
	return commas(keys, func(key expr.SortKey) string { return p.term(key.Expr) + direction(key.Descending, key.NullsFirst) })
}

// term prints a key of ORDER BY, GROUP BY or DISTINCT ON, where a bare number would be a position.
func (p *Printer) term(e *expr.Expr) string {
	text := p.expr(e)
	switch e = p.resolve(e); {
	case e.Kind == expr.Const && !strings.Contains(text, "::"):
		return text + "::" + p.exactType(e.Type, types.NoTypmod)
	case e.Kind == expr.Const, e.Kind == expr.Var && !strings.HasSuffix(text, ")"):
		return text
	case p.Pretty, e.Kind == expr.Var, e.Kind == expr.Call && !isOperator(e):
		return "(" + text + ")"
	}
	return text
}

func (p *Printer) filter(condition *expr.Expr) string {
	if condition == nil {
		return ""
	}
	return " FILTER (WHERE " + p.expr(condition) + ")"
}

func (p *Printer) aggregate(call *expr.AggregateCall) string {
	name := p.functionName(call.Func)
	if call.Func.Class == expr.OrderedSet {
		direct := call.Args[:len(call.Args)-len(call.OrderBy)]
		return name + "(" + p.list(direct) + ") WITHIN GROUP (ORDER BY " + p.sortKeys(call.OrderBy) + ")" + p.filter(call.Filter)
	}
	inside := when(call.Distinct, "DISTINCT ") + when(len(call.Args) == 0, "*") + p.list(call.Args)
	return name + "(" + inside + when(len(call.OrderBy) > 0, " ORDER BY "+p.sortKeys(call.OrderBy)) + ")" + p.filter(call.Filter)
}

func (p *Printer) window(call *expr.WindowCall) string {
	clauses := []string{
		when(len(call.PartitionBy) > 0, "PARTITION BY "+commas(call.PartitionBy, p.term)),
		when(len(call.OrderBy) > 0, "ORDER BY "+p.sortKeys(call.OrderBy)),
		p.frame(call.Frame),
	}
	inside := when(len(call.Args) == 0 && call.Func.Class == expr.Aggregate, "*") + p.list(call.Args)
	return p.functionName(call.Func) + "(" + inside + ")" + p.filter(call.Filter) +
		" OVER (" + strings.Join(slices.DeleteFunc(clauses, func(c string) bool { return c == "" }), " ") + ")"
}

func (p *Printer) frame(f expr.Frame) string {
	if f.Mode == expr.RangeFrame && f.Start.Kind == expr.Unbounded && f.End.Kind == expr.CurrentRow && f.Exclude == expr.ExcludeNone {
		return ""
	}
	bound := func(b expr.FrameBound, side string) string {
		switch b.Kind {
		case expr.Unbounded:
			return "UNBOUNDED " + side
		case expr.Preceding:
			return p.Stored(b.Offset) + " PRECEDING"
		case expr.Following:
			return p.Stored(b.Offset) + " FOLLOWING"
		default:
			return "CURRENT ROW"
		}
	}
	return [...]string{"RANGE", "ROWS", "GROUPS"}[f.Mode] + " BETWEEN " + bound(f.Start, "PRECEDING") + " AND " + bound(f.End, "FOLLOWING") +
		[...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[f.Exclude]
}
